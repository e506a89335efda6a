package grammar

import (
	"net/mail"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// With nothing else to mark it as a URL, a name must end in one of the usual suffixes or a country's.
// Most others are words that follow a full stop typed without its space, and so are some countries'
// codes, where they are not the endings of files.
const (
	usualSuffixes    = " com org net edu gov mil int info biz app dev xyz "
	unlikelySuffixes = " am as at be by do id im in is it me my no pm so st to us cc md pl ps py rs sh "
)

// findAddress looks for an email address or a URL at the start of text. If there is none it
// returns no symbol, and the length of a stretch in which none starts.
func findAddress(text string) (symbol, int) {
	end, at := 0, mailboxLength(text)
	for end < len(text) {
		class, size := classAt(text, end)
		if end >= at && (class == space || class == mark && strings.IndexByte("._%+-@", text[end]) < 0) {
			break
		}
		end += size
	}
	name := strings.TrimRight(text[:end], "._%+-@")
	rest := text[len(name):]
	switch {
	case strings.HasPrefix(rest, "://"):
		link := text[:len(name)+tailLength(rest)]
		if Host(link) != "" {
			return symURL, len(link)
		}
		return 0, max(end, len(link))
	case name == "localhost" && len(rest) > 1 && rest[0] == ':' && rest[1]-'0' < 10:
		if link := text[:len(name)+tailLength(rest)]; Host(link) != "" {
			return symURL, len(link)
		}
		return 0, len(name) + tailLength(rest)
	case !strings.Contains(name, "."):
	case strings.Contains(name, "@"):
		_, domain, _ := strings.Cut(name, "@")
		if _, err := mail.ParseAddress(name); err == nil && isDomain(domain) {
			return symEmail, len(name)
		}
	case isDomain(name):
		tail := 0
		if len(rest) > 1 && (rest[0] == '/' || rest[0] == ':' && rest[1]-'0' < 10 || rest[0] == '?') {
			tail = tailLength(rest)
		}
		if link := text[:len(name)+tail]; isSite(strings.ToLower(name), tail > 0) && Host(link) != "" {
			return symURL, len(link)
		}
		return 0, max(end, len(name)+tail)
	}
	return 0, end
}

// mailboxLength measures the name before an @, or returns 0. It may hold marks that would end a domain, as o'neil does.
func mailboxLength(text string) int {
	const longest = 64 // by RFC 5321
	for i := 0; i < min(len(text), longest); {
		class, size := classAt(text, i)
		if text[i] == '@' {
			return i
		}
		if class == space || class == mark && !strings.Contains("._%+-'’&", text[i:i+size]) {
			break
		}
		i += size
	}
	return 0
}

// isDomain reports whether a name has several labels, the last of them made of letters.
func isDomain(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return dot > 0 && len(name)-dot > 2 && !strings.ContainsAny(name[dot:], "0123456789") &&
		!strings.ContainsAny(name, "_%+'") && !strings.Contains(name, "..")
}

func isSite(name string, hasPath bool) bool {
	if strings.HasPrefix(name, "www.") {
		return true
	}
	last := name[strings.LastIndexByte(name, '.')+1:]
	if _, known := publicsuffix.PublicSuffix(last); !known {
		return false
	}
	suffix, _ := publicsuffix.PublicSuffix(name)
	return hasPath || suffix != last || strings.Contains(usualSuffixes, " "+last+" ") ||
		len(last) == 2 && !strings.Contains(unlikelySuffixes, " "+last+" ")
}

// tailLength measures what follows a URL's scheme or host, less the punctuation of the sentence.
func tailLength(text string) int {
	end, open := 0, 0
	for i := 0; i < len(text); {
		class, size := classAt(text, i)
		switch text[i] {
		case '(', '[':
			open++
		case ')', ']':
			open--
		}
		if class == space || open < 0 || class == mark && (size > 1 || strings.IndexByte(`<>"`, text[i]) >= 0) {
			break
		}
		if strings.IndexByte(".,;:!?'", text[i]) < 0 {
			end = i + size
		}
		i += size
	}
	return end
}

// Host returns the host of a URL, which may lack its scheme, in lower case; or "" if it has none.
func Host(link string) string {
	if at := strings.IndexAny(link, ":/?"); at < 0 || !strings.HasPrefix(link[at:], "://") {
		link = "//" + link
	}
	parsed, err := url.Parse(link)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}
