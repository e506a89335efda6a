package rules

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unicodeClasses gives Python's meaning of \w, \d and \s, which in Go cover only ASCII.
// Marks count as word characters, so that \w+ takes whole words in Hindi or with decomposed accents.
var unicodeClasses = map[rune]string{'w': `\pL\pM\pN_`, 'd': `\p{Nd}`, 's': `\s\v\pZ\x1c-\x1f\x85`}

func isWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' || r >= utf8.RuneSelf && unicode.IsMark(r)
}

// parsePython parses a pattern written for Python's re module.
func parsePython(pattern string, caseSensitive bool) (*syntax.Regexp, error) {
	flags := syntax.Perl
	if !caseSensitive {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse(translate(pattern), flags)
	var bad *syntax.Error
	if !errors.As(err, &bad) {
		return tree, err
	}
	switch {
	case hasAnyPrefix(bad.Expr, "(?=", "(?!", "(?<=", "(?<!"):
		return nil, errors.New(`lookahead and lookbehind are not supported; use \b, or match the context too`)
	case hasAnyPrefix(bad.Expr, "(?P=", `\1`, `\2`, `\3`, `\4`, `\5`, `\6`, `\7`, `\8`, `\9`), bad.Expr == "(?P":
		return nil, errors.New("backreferences are not supported; write out the alternatives")
	case strings.Contains(pattern, bad.Expr):
		return nil, fmt.Errorf("%s in `%.60s`", bad.Code, bad.Expr)
	}
	return nil, errors.New(bad.Code.String()) // the user never wrote what the translation has here
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// translate respells what Go lacks or reads differently. \b is left to the matcher.
func translate(rest string) string {
	var out strings.Builder
	inClass := false
	for rest != "" {
		text, size := rest[:1], 1
		switch {
		case rest[0] == '\\' && len(rest) > 1:
			text, size = translateEscape(rest, inClass)
		case inClass && rest[0] == '[':
			text = `\[` // Python has no [:alpha:]
		case inClass:
			inClass = rest[0] != ']'
		case rest[0] == '[':
			// A bracket that comes first, or after ^, is a member.
			size = len(rest) - len(strings.TrimPrefix(strings.TrimPrefix(rest[1:], "^"), "]"))
			text, inClass = rest[:size], true
		case strings.HasPrefix(rest, "{,") && strings.HasPrefix(strings.TrimLeft(rest[2:], "0123456789"), "}"):
			text = "{0"
		case strings.HasPrefix(rest, "(?u)"), strings.HasPrefix(rest, "(?#") && strings.Contains(rest, ")"):
			text, size = "", strings.IndexByte(rest, ')')+1
		}
		out.WriteString(text)
		rest = rest[size:]
	}
	return out.String()
}

// translateEscape returns Go's spelling of the escape that begins s, and that escape's length.
func translateEscape(s string, inClass bool) (string, int) {
	r, size := utf8.DecodeRuneInString(s[1:])
	members, isClass := unicodeClasses[r|0x20]
	switch negated := r < 'a'; {
	case isClass && inClass && negated:
		return complement(members), 2
	case isClass && inClass:
		return members, 2
	case isClass && negated:
		return "[^" + members + "]", 2
	case isClass:
		return "[" + members + "]", 2
	case r == 'b' && inClass:
		return `\x08`, 2
	case r == 'Z':
		return `\z`, 2
	case r == 'u' && len(s) >= 6:
		return `\x{` + s[2:6] + "}", 6
	case r == 'U' && len(s) >= 10:
		return `\x{` + s[2:10] + "}", 10
	case r >= utf8.RuneSelf:
		return string(r), 1 + size
	}
	return s[:2], 2
}

// complement lists the ranges outside a class, since Go cannot negate part of one, as in [^\W\d].
func complement(members string) string {
	class, _ := syntax.Parse("[^"+members+"]", syntax.Perl) // members is one of unicodeClasses
	var out strings.Builder
	for i := 0; i < len(class.Rune); i += 2 {
		fmt.Fprintf(&out, `\x{%x}-\x{%x}`, class.Rune[i], class.Rune[i+1])
	}
	return out.String()
}
