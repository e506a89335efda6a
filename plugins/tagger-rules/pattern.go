package rules

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// runeSet holds ASCII characters exactly; bit 0 stands for NUL and for everything beyond ASCII.
type runeSet [2]uint64

func (s *runeSet) add(r rune) {
	if r >= utf8.RuneSelf {
		r = 0
	}
	s[r>>6&1] |= 1 << (r & 63)
}

func (s *runeSet) has(r rune) bool {
	if r >= utf8.RuneSelf {
		r = 0
	}
	return s[r>>6&1]>>(r&63)&1 != 0
}

// addMatches adds every character that an instruction consumes.
func (s *runeSet) addMatches(inst *syntax.Inst) {
	for r := range rune(utf8.RuneSelf) {
		if inst.MatchRune(r) {
			s.add(r)
		}
	}
	if last := inst.Rune[len(inst.Rune)-1]; last >= utf8.RuneSelf || len(inst.Rune) == 1 && foldsBeyondASCII(last) {
		s.add(0)
	}
}

// foldsBeyondASCII is true of k and s, which match the Kelvin sign and the long s.
func foldsBeyondASCII(r rune) bool { return unicode.SimpleFold(unicode.ToLower(r)) >= utf8.RuneSelf }

// pattern is a compiled regex, with what lets most texts and most places in them be skipped.
type pattern struct {
	tree *syntax.Regexp
	prog *program
	// first holds the characters that can begin a match.
	first runeSet
	// Every match has a character from each of the needed sets.
	needed []runeSet
	lead   *leadingRepeat
}

func compile(source string, d dialect) (*pattern, error) {
	tree, err := parsePython(source, d)
	if err != nil {
		return nil, err
	}
	prog, err := newProgram(tree, source, d)
	if err != nil {
		return nil, err
	}
	p := &pattern{tree: tree, prog: prog, lead: prog.leadingRepeat()}
	p.findFirst(uint32(p.prog.Start), make([]bool, len(p.prog.Inst)))
	p.findNeeded(tree)
	return p, nil
}

func (p *pattern) findFirst(pc uint32, seen []bool) {
	if seen[pc] {
		return
	}
	seen[pc] = true
	switch inst := &p.prog.Inst[pc]; inst.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		p.findFirst(inst.Arg, seen)
		fallthrough
	case syntax.InstNop, syntax.InstEmptyWidth:
		p.findFirst(inst.Out, seen)
	case syntax.InstCapture:
		if name := p.prog.marks[inst.Arg/2].name; isLookaround(name) {
			inst = &p.prog.Inst[p.prog.closing[pc]]
		} else if name == markSame {
			p.first = runeSet{^uint64(0), ^uint64(0)}
		}
		p.findFirst(inst.Out, seen)
	default:
		if len(inst.Rune) > 0 {
			p.first.addMatches(inst)
		}
	}
}

func (p *pattern) findNeeded(re *syntax.Regexp) {
	need := func(runes ...rune) {
		var set runeSet
		set.addMatches(&syntax.Inst{Rune: runes, Arg: uint32(re.Flags & syntax.FoldCase)})
		if !slices.Contains(p.needed, set) {
			p.needed = append(p.needed, set)
		}
	}
	switch {
	case re.Op == syntax.OpLiteral:
		for _, r := range re.Rune {
			need(r)
		}
	case re.Op == syntax.OpCharClass && len(re.Rune) > 0:
		need(re.Rune...)
	case needsAll(re):
		for _, sub := range re.Sub {
			p.findNeeded(sub)
		}
	}
}

// needsAll reports whether every match of a tree holds a match of each of its branches.
func needsAll(re *syntax.Regexp) bool {
	return re.Op == syntax.OpConcat || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Min > 0 ||
		re.Op == syntax.OpCapture && !isLookaround(re.Name)
}

// mayMatch is false if a text with these characters cannot hold a match.
func (p *pattern) mayMatch(present runeSet) bool {
	for _, set := range p.needed {
		if set[0]&present[0]|set[1]&present[1] == 0 {
			return false
		}
	}
	return true
}

// isKeyword reports whether the pattern only spells out one phrase.
func (p *pattern) isKeyword() bool {
	if p.tree.Op != syntax.OpConcat {
		return p.tree.Op == syntax.OpLiteral
	}
	return !slices.ContainsFunc(p.tree.Sub, func(sub *syntax.Regexp) bool {
		return sub.Op != syntax.OpLiteral && sub.Op != syntax.OpWordBoundary && sub.Op != syntax.OpAnyCharNotNL
	})
}

// staysInWord reports whether matches never cross tokens: they are all digits, or all letters of
// the scripts that have case, which also put spaces between words.
func (p *pattern) staysInWord() bool {
	if slices.ContainsFunc(p.prog.marks, func(m markInfo) bool { return isLookaround(m.name) }) {
		return false
	}
	hasCase := func(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) }
	return p.consumesOnly(unicode.IsDigit) || p.consumesOnly(hasCase)
}

func (p *pattern) consumesOnly(allowed func(rune) bool) bool {
	for _, inst := range p.prog.Inst {
		if inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg) != syntax.EmptyWordBoundary {
			return false
		}
		for bounds := range slices.Chunk(inst.Rune, 2) {
			for r := bounds[0]; r <= bounds[len(bounds)-1]; r++ {
				if !allowed(r) {
					return false
				}
			}
		}
	}
	return true
}
