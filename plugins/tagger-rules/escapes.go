package rules

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/runenames"
)

// classMembers gives Python's meaning of \w, \d and \s, with and without its a flag.
// Marks count as word characters, so that \w+ takes whole words in Hindi or with decomposed accents.
var classMembers = map[string]struct{ all, ascii string }{
	"w": {`\pL\pM\pN_`, `\w`}, "d": {`\p{Nd}`, `\d`}, "s": {`\s\v\pZ\x1c-\x1f\x85`, `\v\s`},
}

func isWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' || r >= utf8.RuneSelf && unicode.IsMark(r)
}

var (
	hexForm       = form(`u([[:xdigit:]]{4})|U([[:xdigit:]]{8})`)
	octalForm     = form(`[0-7]{3}|0[0-7]?`)
	classOctal    = form(`[0-7]{1,3}`)
	referenceForm = form(`[1-9]\d?`)
	// goForm is the escapes of several characters that Go reads by itself.
	goForm = form(`[xpP]\{[^}]*\}|x[[:xdigit:]]{2}|[pP]\w`)
)

// class translates a character class, after its opening bracket.
func (t *translator) class() string {
	var out strings.Builder
	out.WriteString("[")
	// A bracket that comes first, or after ^, is a member.
	for _, first := range []string{"^", "]"} {
		if t.take(first) {
			out.WriteString(first)
		}
	}
	for !t.take("]") {
		switch {
		case t.rest == "":
			return t.fail("missing closing ]")
		case t.take("["):
			out.WriteString(`\[`) // Python has no [:alpha:]
		case t.take(`\`):
			out.WriteString(t.escape(true))
		default:
			out.WriteString(t.character())
		}
	}
	return out.String() + "]"
}

// escape translates what follows a backslash. Unicode's \b is left to the machine.
func (t *translator) escape(inClass bool) string {
	if text, found := t.longEscape(inClass); found {
		return text
	}
	letter := t.character()
	switch {
	case letter == "":
		return t.fail("the pattern ends in a backslash")
	case len(letter) > 1:
		return letter
	case strings.Contains("wdsWDS", letter):
		return t.classEscape(letter, inClass)
	case inClass && letter == "b":
		return `\x08`
	case inClass:
	case letter == "Z" && t.format1:
		return `\z`
	case letter == "Z":
		return mark(markNotAhead, `(?s:.)`)
	case t.has("a") && (letter == "b" || letter == "B"):
		const word = `(?-i:\w)`
		edge := mark(markBehind, word) + mark(markNotAhead, word) + "|" + mark(markNotBehind, word) + mark(markAhead, word)
		if letter == "B" {
			return mark(markNotAhead, edge)
		}
		return "(?:" + edge + ")"
	}
	return `\` + letter
}

func (t *translator) longEscape(inClass bool) (text string, found bool) {
	if t.rest == "" || !strings.Contains("NQuUxpP0123456789", t.rest[:1]) {
		return "", false
	}
	if t.take("N{") {
		return t.named(t.until("}")), true
	}
	if !inClass && t.take("Q") {
		text, t.rest, _ = strings.Cut(t.rest, `\E`)
		return "(?:" + regexp.QuoteMeta(text) + ")", true
	}
	if hex := t.read(hexForm); hex != nil {
		return `\x{` + hex[1] + hex[2] + "}", true
	}
	if same := t.read(goForm); same != nil {
		return `\` + same[0], true
	}
	octal := octalForm
	if inClass || t.format1 {
		octal = classOctal
	}
	if digits := t.read(octal); digits != nil {
		code, _ := strconv.ParseInt(digits[0], 8, 32) // three octal digits at most
		return fmt.Sprintf(`\x{%x}`, code), true
	}
	if inClass {
		return "", false
	}
	if group := t.read(referenceForm); group != nil {
		return t.backreference(group[0]), true
	}
	return "", false
}

func (t *translator) named(name string) string {
	// No name is given to a character between the emoji and the tags.
	upper := strings.ToUpper(name)
	for _, block := range [][2]rune{{0, 0x20000}, {0xe0000, 0xe0200}} {
		for r := block[0]; r < block[1]; r++ {
			if runenames.Name(r) == upper && upper != "" {
				return fmt.Sprintf(`\x{%x}`, r)
			}
		}
	}
	return t.fail("no character has the name %.60q; write the character itself", name)
}

func (t *translator) classEscape(letter string, inClass bool) string {
	class := classMembers[strings.ToLower(letter)]
	members := class.all
	if t.has("a") {
		members = class.ascii
	}
	switch negated := letter < "a"; {
	case inClass && negated:
		return complement(members)
	case inClass:
		return members
	case negated:
		return "[^" + members + "]"
	}
	return "[" + members + "]"
}

// complement lists the ranges outside a class, since Go cannot negate part of one, as in [^\W\d].
func complement(members string) string {
	class, _ := syntax.Parse("[^"+members+"]", syntax.Perl) // members is one of classMembers
	var out strings.Builder
	for i := 0; i < len(class.Rune); i += 2 {
		fmt.Fprintf(&out, `\x{%x}-\x{%x}`, class.Rune[i], class.Rune[i+1])
	}
	return out.String()
}
