package grammar

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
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
)

var lexerSymbols = [...]string{"", "EDGE", "INT", "D1", "D2", "D3", "D4", "DIGITS", "PADDED", "DECIMAL", "EMAIL", "URL"}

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
	units          []symbol
	names          []string
	decimal, group string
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

type compiler struct {
	*Grammar
	region  string
	symbols map[string]symbol
	defined map[symbol]bool
	section symbol
	skip    bool
	order   int32
}

// Compile reads the files *.rules of a locale, keeping the sections that apply in a region such
// as "GB". Goals names the sections whose items a chart reports.
func Compile(locale fs.FS, region string, goals []string) (*Grammar, error) {
	c := compiler{
		Grammar: &Grammar{words: make(map[string]symbol, 1024), names: []string{""}},
		region:  region, symbols: map[string]symbol{}, defined: map[symbol]bool{},
	}
	for _, name := range lexerSymbols {
		c.defined[c.intern(c.symbols, name)] = true
	}
	for i, name := range goals {
		s := c.intern(c.symbols, name)
		c.goal[s], c.defined[s], c.wanted[s] = uint8(i+1), true, true
	}
	files, err := fs.Glob(locale, "*.rules")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := fs.ReadFile(locale, file)
		if err != nil {
			return nil, err
		}
		for i, line := range strings.Split(string(text), "\n") {
			if err := c.line(strings.Fields(line)); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
			}
		}
	}
	for name, s := range c.symbols {
		if !c.defined[s] {
			return nil, fmt.Errorf("a rule uses %s, but there is no section [%[1]s]", name)
		}
	}
	return c.Grammar, nil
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

// choices reads "a|b|C": words in lower case, and sections by their capital.
func (c *compiler) choices(text string) (symbols []symbol) {
	for name := range strings.SplitSeq(text, "|") {
		word, tight := strings.CutSuffix(name, "~")
		switch initial, _ := utf8.DecodeRuneInString(name); {
		case unicode.IsUpper(initial):
			symbols = append(symbols, c.intern(c.symbols, name))
		case tight && word != "":
			loose, s := c.intern(c.words, nlu.Fold(word)), c.intern(c.words, name)
			c.tight[loose] = s
			symbols = append(symbols, s)
		default:
			symbols = append(symbols, c.intern(c.words, nlu.Fold(name)))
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
	case words[0] == "@marks" && len(words) == 3:
		c.decimal, c.group = words[1], words[2]
		return nil
	case words[0] == "@units":
		c.units = append(c.units, c.choices(strings.Join(words[1:], "|"))...)
		return nil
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

// heading reads "[Name]", "[Name] only US CA" or "[Name] except US CA".
func (c *compiler) heading(words []string) error {
	c.section, c.skip = c.intern(c.symbols, strings.Trim(words[0], "[]")), false
	c.defined[c.section] = true
	if len(words) > 1 {
		if words[1] != "only" && words[1] != "except" {
			return fmt.Errorf(`%q follows a heading; write "only" or "except", then regions`, words[1])
		}
		c.skip = slices.Contains(words[2:], c.region) != (words[1] == "only")
	}
	return nil
}

func (c *compiler) rule(words []string) error {
	steps := make([]*step, len(words))
	begun, required := false, false
	for i, word := range words {
		s, err := c.step(word)
		if err != nil {
			return fmt.Errorf("%s: %w", word, err)
		}
		s.after = begun
		begun = begun || s.consumes
		required = required || s.consumes && !s.optional
		steps[i] = s
		for _, symbol := range s.symbols {
			c.wanted[symbol] = c.wanted[symbol] || s.consumes || !s.after
		}
	}
	if !required {
		return errors.New("a rule must match at least one word")
	}
	c.order++
	c.expand(steps, make([]*step, 0, len(steps)))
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
	r := &rule{makes: c.section, order: c.order, steps: slices.Clone(taken)}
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
		at.rules = append(at.rules, r)
		return
	}
	for _, s := range steps[0].symbols {
		c.insert(c.child(at, s), r, steps[1:])
	}
}

func (c *compiler) child(at *node, s symbol) *node {
	if at == nil {
		if c.first[s] == nil {
			c.first[s] = new(node)
		}
		return c.first[s]
	}
	next := at.follow(s)
	if next == nil {
		next = new(node)
		at.filter |= 1 << (s & 63)
		at.symbols, at.next = append(at.symbols, s), append(at.next, next)
	}
	return next
}
