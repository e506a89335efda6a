package grammar

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// symbol numbers a word, a kind of atom or a rule's name. Zero is a word that no rule has.
type symbol int32

// The symbols that the lexer gives.
const (
	symEdge symbol = iota + 1
	symInt
	symD1
	symD2
	symD3
	symD4
	symDigits
	symPadded
	symDecimal
	symEmail
	symURL
	symWord
)

var lexerSymbols = [...]string{
	"", "EDGE", "INT", "D1", "D2", "D3", "D4", "DIGITS", "PADDED", "DECIMAL", "EMAIL", "URL", "WORD",
}

// Grammar is a locale's rules, compiled. It is safe for concurrent use.
type Grammar struct {
	words map[string]symbol
	// tight gives, for a word, the symbol that it also has when no space follows it.
	tight []symbol
	// first gives the node that a rule reaches by starting with a symbol; the rules form a trie.
	first []*node
	// goal gives one more than a symbol's index among the goals, or 0.
	goal []uint8
	// wanted is set for a symbol whose items are of use: a section may serve only to look ahead.
	wanted []bool
	// units holds the words that may follow digits without making a code of them, as in "5kg".
	units []symbol
	// stems holds, by their first byte and longest first, the words that may be written as one.
	stems [256][]string
	names []string
	// decimal is the decimal mark, a point or a comma.
	decimal string
}

type node struct {
	// filter has a bit for each symbol of next, modulo 64, to refuse most of the others at once.
	filter  uint64
	symbols []symbol
	next    []*node
	rules   []*rule
}

func (n *node) follow(s symbol) *node {
	if n.filter>>(s&63)&1 != 0 {
		if i := slices.Index(n.symbols, s); i >= 0 {
			return n.next[i]
		}
	}
	return nil
}

// rule is a line of a locale, with each of its optional parts either in or out.
type rule struct {
	makes symbol
	// order is the line's place in the locale. Of two readings, the earlier is preferred.
	order int32
	steps []*step
	// plain is set if the rule does nothing but gather what its parts say.
	plain bool
	// doubtful is set if it has the step +doubt.
	doubtful bool
}

// Locale says which rules to compile.
type Locale struct {
	// Folder holds the files *.rules. They name any other folders that they need.
	Folder string
	// Traits are what a heading's "only" and "except" look for, such as the region "GB".
	Traits []string
	// Decimal is the decimal mark, a point or a comma.
	Decimal string
	// Rules are more rules, which come after those of the files.
	Rules string
}

type compiler struct {
	*Grammar
	traits  []string
	folders []string
	symbols map[string]symbol
	defined map[symbol]bool
	// aliases renames sections, in a file that starts with @each.
	aliases map[string]string
	section symbol
	// skip is set in a section that does not apply, and blank in one whose matches say nothing.
	skip, blank bool
	order       int32
	// The rules are compiled at every start, so their thousands of small parts are allocated in bulk.
	nodes     slab[node]
	rules     slab[rule]
	steps     slab[step]
	stepLists slab[*step]
	ruleLists slab[*rule]
	nodeLists slab[*node]
	lists     slab[symbol]
}

// usualSymbols is room enough for the words and sections of most locales.
const usualSymbols = 1700

// Compile reads a locale's rules. Goals names the sections whose items a chart reports.
func Compile(files fs.FS, locale Locale, goals []string) (*Grammar, error) {
	c := compiler{
		Grammar: &Grammar{words: make(map[string]symbol, usualSymbols), names: []string{""}, decimal: locale.Decimal},
		traits:  locale.Traits, folders: []string{locale.Folder}, symbols: map[string]symbol{}, defined: map[symbol]bool{},
	}
	c.first, c.tight = make([]*node, 0, usualSymbols), make([]symbol, 0, usualSymbols)
	for _, name := range lexerSymbols {
		c.defined[c.intern(c.symbols, name)] = true
	}
	for i, name := range goals {
		s := c.intern(c.symbols, name)
		c.goal[s], c.defined[s], c.wanted[s] = uint8(i+1), true, true
	}
	for i := 0; i < len(c.folders); i++ {
		names, _ := fs.Glob(files, path.Join(c.folders[i], "*.rules"))
		if len(names) == 0 {
			return nil, fmt.Errorf("there are no rules in the folder %s", c.folders[i])
		}
		for _, name := range names {
			text, err := fs.ReadFile(files, name)
			if err == nil {
				err = c.file(name, string(text))
			}
			if err != nil {
				return nil, err
			}
		}
	}
	if err := c.file("the locale's own rules", locale.Rules); err != nil {
		return nil, err
	}
	for name, s := range c.symbols {
		if !c.defined[s] {
			return nil, fmt.Errorf("a rule uses %s, but there is no section [%[1]s]", name)
		}
	}
	return c.Grammar, nil
}

// file reads a file. One that starts with "@each A,B C,D E,F" is read with C for A and D for B, and again with E and F.
func (c *compiler) file(name, text string) error {
	first, _, _ := strings.Cut(text, "\n")
	lists, each := strings.CutPrefix(first, "@each ")
	if !each {
		return c.lines(name, text)
	}
	defer func() { c.aliases = nil }()
	names, lists, _ := strings.Cut(lists, " ")
	for list := range strings.FieldsSeq(lists) {
		c.aliases = map[string]string{}
		for alias := range strings.SplitSeq(names, ",") {
			c.aliases[alias], list, _ = strings.Cut(list, ",")
		}
		if err := c.lines(name, text[len(first):]); err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) lines(name, text string) error {
	c.section, c.skip = 0, false
	var words []string
	number := 0
	for line := range strings.Lines(text) {
		number++
		words = slices.AppendSeq(words[:0], strings.FieldsSeq(line))
		if err := c.line(words); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	return nil
}

func (c *compiler) named(section string) symbol {
	return c.intern(c.symbols, cmp.Or(c.aliases[section], section))
}

// word returns a word's symbol. A word with an umlaut may also be spelled with an e.
func (c *compiler) word(text string) symbol {
	s := c.intern(c.words, fold(text))
	if utf8.RuneCountInString(text) < len(text) && strings.ContainsAny(text, "äöü") {
		c.words[fold(umlauts.Replace(text))] = s
	}
	return s
}

func (c *compiler) intern(table map[string]symbol, name string) symbol {
	s, ok := table[name]
	if !ok {
		s = symbol(len(c.first))
		table[name] = s
		c.first, c.tight, c.goal = append(c.first, nil), append(c.tight, 0), append(c.goal, 0)
		c.wanted = append(c.wanted, false)
	}
	return s
}

// choices reads "a|b|C": words in lower case, sections by their capital, and ^USD for a word in capitals.
func (c *compiler) choices(text string) (symbols []symbol) {
	symbols = c.lists.take(strings.Count(text, "|") + 1)
	for name := range strings.SplitSeq(text, "|") {
		word, tight := strings.CutSuffix(name, "~")
		switch initial, _ := utf8.DecodeRuneInString(name); {
		case unicode.IsUpper(initial):
			symbols = append(symbols, c.named(name))
		case initial == '^' && len(name) > 1:
			symbols = append(symbols, c.intern(c.words, name[1:]))
		case tight && word != "":
			loose, s := c.word(word), c.intern(c.words, fold(name))
			c.tight[loose] = s
			symbols = append(symbols, s)
		default:
			symbols = append(symbols, c.word(name))
		}
	}
	return symbols
}

func (c *compiler) line(words []string) error {
	switch {
	case len(words) == 0 || words[0] == "#":
		return nil
	case strings.HasPrefix(words[0], "["):
		return c.heading(words)
	case c.skip:
		return nil
	case strings.HasPrefix(words[0], "@") && len(words[0]) > 1 && unicode.IsLower(rune(words[0][1])):
		return c.directive(words[0], words[1:])
	case c.section == 0:
		return errors.New("a rule must stand under a heading such as [Number]")
	}
	for len(words) > 0 {
		end := slices.Index(words, ";")
		if end < 0 {
			end = len(words)
		}
		if err := c.rule(words[:end]); err != nil {
			return err
		}
		words = words[min(end+1, len(words)):]
	}
	return nil
}

func (c *compiler) directive(name string, words []string) error {
	for _, word := range words {
		switch name {
		case "@with":
			c.folders = append(c.folders, word)
		case "@units":
			c.units = append(c.units, c.word(word))
		case "@optional":
			c.defined[c.named(word)] = true
		case "@stems":
			c.word(word)
			c.addStem(fold(word))
			c.addStem(fold(umlauts.Replace(word)))
		default:
			return fmt.Errorf("there is no %s, only @with, @units, @optional, @stems and, on the first line, @each", name)
		}
	}
	return nil
}

// heading reads "[Name]", "[Name] only US CA" or "[Name] except US CA".
func (c *compiler) heading(words []string) error {
	c.section, c.skip, c.blank = c.named(strings.Trim(words[0], "[]")), false, strings.HasSuffix(words[0], "Bond]")
	c.defined[c.section] = true
	if len(words) > 1 {
		if words[1] != "only" && words[1] != "except" {
			return fmt.Errorf(`%q follows a heading; write "only" or "except", then regions`, words[1])
		}
		c.skip = slices.ContainsFunc(words[2:], c.hasTrait) != (words[1] == "only")
	}
	return nil
}

func (c *compiler) hasTrait(name string) bool { return slices.Contains(c.traits, name) }

func (c *compiler) rule(words []string) error {
	var room, taken [16]*step
	steps := room[:0]
	begun, required := false, false
	for _, word := range words {
		s, err := c.step(word)
		if err != nil {
			return fmt.Errorf("%s: %w", word, err)
		}
		if !begun && s.consumes && slices.Contains(s.symbols, symWord) {
			return errors.New("a rule cannot start with WORD")
		}
		s.after = begun
		begun = begun || s.consumes
		required = required || s.consumes && !s.optional
		steps = append(steps, s)
		for _, symbol := range s.symbols {
			c.wanted[symbol] = c.wanted[symbol] || s.consumes || !s.after
		}
	}
	if !required {
		return errors.New("a rule must match at least one word")
	}
	c.order++
	c.expand(steps, taken[:0])
	return nil
}

// expand adds a rule for each way to take or leave the optional steps.
func (c *compiler) expand(steps, taken []*step) {
	if len(steps) > 0 {
		if steps[0].optional {
			c.expand(steps[1:], taken)
		}
		c.expand(steps[1:], append(taken, steps[0]))
		return
	}
	r := c.rules.put(rule{makes: c.section, order: c.order, steps: append(c.stepLists.take(len(taken)), taken...)})
	r.plain = !slices.ContainsFunc(taken, func(s *step) bool { return s.op != opMerge || s.bounded })
	r.doubtful = slices.ContainsFunc(taken, func(s *step) bool { return s.op == opDoubt })
	c.insert(nil, r, r.steps)
}

// insert hangs a rule on every path that its steps spell from a node; nil is the trie's root.
func (c *compiler) insert(at *node, r *rule, steps []*step) {
	for len(steps) > 0 && !steps[0].consumes {
		steps = steps[1:]
	}
	if len(steps) == 0 {
		at.rules = c.ruleLists.add(at.rules, r)
		return
	}
	for _, s := range steps[0].symbols {
		c.insert(c.child(at, s), r, steps[1:])
	}
}

func (c *compiler) child(at *node, s symbol) *node {
	if at == nil {
		if c.first[s] == nil {
			c.first[s] = c.nodes.put(node{})
		}
		return c.first[s]
	}
	next := at.follow(s)
	if next == nil {
		next = c.nodes.put(node{})
		at.filter |= 1 << (s & 63)
		at.symbols, at.next = c.lists.add(at.symbols, s), c.nodeLists.add(at.next, next)
	}
	return next
}
