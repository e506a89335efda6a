package rules

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// dialect says how a pattern is read.
type dialect struct {
	caseSensitive bool
	// format1 reads as stored state of that format expects: \Z is $, and a loop skips empty rounds.
	format1 bool
}

// What regexp/syntax lacks passes through it as a group with one of these names. Numbers follow after _.
const (
	markGroup     = "group" // its number
	markAhead     = "ahead"
	markNotAhead  = "notahead"
	markBehind    = "behind"
	markNotBehind = "notbehind"
	markAtomic    = "atomic"
	markRepeat    = "repeat" // the least count, 1 if lazy, and the greatest count if there is one
	markSame      = "same"   // a backreference: the group, and 1 if case is ignored
	markSet       = "set"    // holds if the group has matched
	markUnset     = "unset"
	markRound     = "round" // a round of a loop that may consume nothing
)

func mark(name, body string, numbers ...int) string {
	for _, n := range numbers {
		name += "_" + strconv.Itoa(n)
	}
	return "(?P<" + name + ">" + body + ")"
}

func readMark(re *syntax.Regexp) (name string, numbers []int) {
	fields := strings.Split(re.Name, "_")
	for _, field := range fields[1:] {
		n, _ := strconv.Atoi(field) // mark wrote it
		numbers = append(numbers, n)
	}
	return fields[0], numbers
}

// parsePython parses a pattern written for Python's re module.
func parsePython(source string, d dialect) (*syntax.Regexp, error) {
	t := translator{dialect: d, rest: source, names: map[string]int{}}
	flags := syntax.Perl
	if !d.caseSensitive {
		flags, t.flags = flags|syntax.FoldCase, "i"
	}
	translated := strings.Join(t.branches(0), "|")
	if t.rest != "" {
		t.fail("unexpected )")
	}
	if t.err != nil {
		return nil, t.err
	}
	tree, err := syntax.Parse(translated, flags)
	var bad *syntax.Error
	switch {
	case !errors.As(err, &bad):
		return tree, err
	case strings.Contains(source, bad.Expr):
		return nil, fmt.Errorf("%s in `%.60s`", bad.Code, bad.Expr)
	}
	return nil, errors.New(bad.Code.String()) // the user never wrote what the translation has here
}

// translator respells what Go lacks or reads differently.
type translator struct {
	dialect
	rest string
	// flags holds the letters of the flags in force.
	flags string
	// closed tells, for each capturing group so far, whether its ) has been read.
	closed []bool
	names  map[string]int
	err    error
}

// fail keeps the first error and ends the reading.
func (t *translator) fail(format string, args ...any) string {
	t.rest, t.err = "", cmp.Or(t.err, fmt.Errorf(format, args...))
	return ""
}

func (t *translator) has(flag string) bool { return strings.Contains(t.flags, flag) }

func (t *translator) take(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) until(end string) string {
	text, rest, found := strings.Cut(t.rest, end)
	t.rest = rest
	if !found {
		return t.fail("missing closing %s", end)
	}
	return text
}

// read consumes what an anchored expression matches, and returns its groups.
func (t *translator) read(form func() *regexp.Regexp) []string {
	found := form().FindStringSubmatch(t.rest)
	if found != nil {
		t.rest = t.rest[len(found[0]):]
	}
	return found
}

func form(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + expression + `)`) })
}

var (
	countForm = form(`\{(\d+)\}|\{(\d*),(\d*)\}`)
	flagsForm = form(`\?([aimsuxU]*)(?:-([imsxU]+))?([:)])`)
)

// branches translates alternatives, up to a closing bracket or the end.
func (t *translator) branches(depth int) []string {
	const maxDepth = 1000
	if depth > maxDepth {
		t.fail("groups nest more than %d deep", maxDepth)
	}
	var branches []string
	var done strings.Builder
	// A quantifier applies to the last item, which is therefore held back.
	last, repeated := "", false
	for t.rest != "" && t.rest[0] != ')' {
		start := t.rest
		if t.skip() {
			continue
		}
		if least, most, found := t.quantifier(); found {
			if last == "" || repeated {
				t.fail("nothing to repeat at `%.60s`", start)
			}
			last, repeated = t.repeat(last, least, most), true
			continue
		}
		done.WriteString(last)
		last, repeated = "", false
		if t.take("|") {
			branches = append(branches, done.String())
			done.Reset()
		} else {
			last = t.item(depth)
		}
	}
	return append(branches, done.String()+last)
}

// skip passes a comment, or white space where the x flag is set.
func (t *translator) skip() bool {
	switch {
	case t.take("(?#"):
		t.until(")")
	case t.has("x") && t.take("#"):
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	case t.has("x") && strings.Contains(" \t\n\r\v\f", t.rest[:1]):
		t.rest = t.rest[1:]
	default:
		return false
	}
	return true
}

// quantifier reads the counts of a repetition; most is -1 for no limit.
func (t *translator) quantifier() (least, most int, found bool) {
	switch {
	case t.take("*"):
		return 0, -1, true
	case t.take("+"):
		return 1, -1, true
	case t.take("?"):
		return 0, 1, true
	case t.rest[0] != '{':
		return 0, 0, false
	}
	counts := t.read(countForm)
	if counts == nil {
		return 0, 0, false
	}
	// Atoi gives the greatest int for a longer number, which the limit on size then refuses.
	least, _ = strconv.Atoi(cmp.Or(counts[1], counts[2], "0"))
	most, _ = strconv.Atoi(cmp.Or(counts[1], counts[3], "-1"))
	if most >= 0 && most < least {
		t.fail("the counts in `%s` are the wrong way round", counts[0])
	}
	return least, most, true
}

func (t *translator) repeat(item string, least, most int) string {
	lazy := t.take("?")
	possessive := !lazy && t.take("+")
	if t.format1 {
		counts := strings.Replace(fmt.Sprintf("{%d,%d}", least, most), "-1", "", 1)
		item += cmp.Or(map[string]string{"{0,}": "*", "{1,}": "+", "{0,1}": "?"}[counts], counts)
		return item + strings.Repeat("?", oneIf(lazy))
	}
	// Go's own counts end at 1,000.
	numbers := []int{least, oneIf(lazy != t.has("U"))}
	if most >= 0 {
		numbers = append(numbers, most)
	}
	item = mark(markRepeat, item, numbers...)
	if possessive {
		return mark(markAtomic, item)
	}
	return item
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (t *translator) item(depth int) string {
	switch {
	case t.take("("):
		return t.group(depth + 1)
	case t.take("["):
		return t.class()
	case t.take(`\`):
		return t.escape(false)
	case t.take("{"):
		return `\{`
	}
	return t.character()
}

func (t *translator) character() string {
	_, size := utf8.DecodeRuneInString(t.rest)
	text := t.rest[:size]
	t.rest = t.rest[size:]
	return text
}

// body translates the rest of a group, and ends the flags that were set in it.
func (t *translator) body(depth int, outerFlags string) []string {
	branches := t.branches(depth)
	t.flags = outerFlags
	if !t.take(")") {
		t.fail("missing closing )")
	}
	return branches
}

func (t *translator) group(depth int) string {
	outer := t.flags
	body := func() string { return strings.Join(t.body(depth, outer), "|") }
	for opening, name := range map[string]string{
		"?=": markAhead, "?!": markNotAhead, "?<=": markBehind, "?<!": markNotBehind, "?>": markAtomic,
	} {
		if t.take(opening) {
			return mark(name, body())
		}
	}
	switch {
	case t.take("?P="):
		return t.backreference(t.until(")"))
	case t.take("?("):
		group := t.groupNumber(t.until(")"))
		branches := append(t.body(depth, outer), "")
		if len(branches) > 3 {
			return t.fail("a conditional group has more than two branches")
		}
		return "(?:" + mark(markSet, "", group) + branches[0] + "|" + mark(markUnset, "", group) + branches[1] + ")"
	case t.take("?P<"), t.take("?<"):
		t.names[t.until(">")] = len(t.closed) + 1
	case strings.HasPrefix(t.rest, "?"):
		set := t.read(flagsForm)
		if set == nil {
			return t.fail("unknown kind of group at `(%.20s`", t.rest)
		}
		opening := "(?" + t.setFlags(set[1], set[2])
		if set[3] == ")" {
			return opening + ")"
		}
		return opening + ":" + body() + ")"
	}
	t.closed = append(t.closed, false)
	group := len(t.closed)
	text := mark(markGroup, body(), group)
	t.closed[group-1] = true
	return text
}

// setFlags turns flags on and off, and returns those that Go knows, in its spelling.
func (t *translator) setFlags(on, off string) string {
	without := func(flags, unwanted string) string {
		return string(slices.DeleteFunc([]rune(flags), func(r rune) bool { return strings.ContainsRune(unwanted, r) }))
	}
	if strings.Contains(on, "u") {
		off += "a"
	}
	t.flags = without(without(t.flags, on)+on, off)
	return strings.TrimSuffix(without(on, "aux")+"-"+without(off, "aux"), "-")
}

func (t *translator) groupNumber(name string) int {
	group, err := strconv.Atoi(name)
	if err != nil {
		group = t.names[name]
	}
	if group < 1 || group > len(t.closed) || !t.closed[group-1] {
		t.fail("there is no group %.40q before the reference to it", name)
	}
	return group
}

func (t *translator) backreference(name string) string {
	return mark(markSame, "", t.groupNumber(name), oneIf(t.has("i")))
}
