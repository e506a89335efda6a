package rules

import (
	"errors"
	"fmt"
	"regexp/syntax"
)

const (
	// maxCopies is how many instructions a pattern's counts may add, as a{2000} adds 2,000.
	maxCopies = 20_000
	// maxStates bounds the bits that a search keeps for each character of the text.
	maxStates = 1 << 15
	// endless is the width of what has no greatest width.
	endless = 1 << 30
)

// program is a pattern as the machine runs it.
type program struct {
	*syntax.Prog
	// marks says what each group of the tree stands for, by its number there.
	marks []markInfo
	// closing gives, for the instruction that opens a group, the one that closes it.
	closing []uint32
	// join numbers from 1 the instructions that several lead to, where alone a search can meet its own tracks.
	join  []int32
	joins int
	// rounds is how deep the loops nest whose rounds may be empty.
	rounds int
	// groups counts the capturing groups, and refers is set if the pattern looks back at any.
	groups int
	refers bool
}

type markInfo struct {
	name    string
	numbers []int
	// least and most are the widths of what the group holds.
	least, most int
}

// builder turns the marks of a parsed tree into what the machine needs.
type builder struct {
	program
	// captured holds the capturing groups, by the numbers that the pattern knows them by.
	captured map[int]markInfo
	err      error
}

// extent is the least and greatest width of a tree's matches, its size with counts written out, and
// the depth of its loops with empty rounds.
type extent struct{ least, most, size, rounds int }

// newProgram compiles a tree, in which it replaces the marks of repetitions with the real thing.
func newProgram(tree *syntax.Regexp, source string, d dialect) (*program, error) {
	b := builder{program: program{marks: make([]markInfo, tree.MaxCap()+1)}, captured: map[int]markInfo{}}
	whole := b.resolve(tree)
	if b.err != nil {
		return nil, b.err
	}
	if !d.format1 && whole.size > maxCopies+4*len(source) {
		return nil, fmt.Errorf("the counts add up to more than %d parts; use + or * for a large count", maxCopies)
	}
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	b.Prog, b.rounds = prog, whole.rounds
	b.link()
	if !d.format1 && b.states() > maxStates {
		return nil, errors.New("the pattern has too many optional parts; split it, or make a lookup of it")
	}
	return &b.program, nil
}

func (p *program) states() int { return p.joins * (p.rounds + 1) }

// times and plus stop at endless.
func times(a, b int) int { return int(min(int64(min(a, endless))*int64(min(b, endless)), endless)) }

func plus(a, b int) int { return int(min(int64(a)+int64(b), endless)) }

func (b *builder) resolve(re *syntax.Regexp) extent {
	var e extent
	switch re.Op {
	case syntax.OpLiteral:
		return extent{least: len(re.Rune), most: len(re.Rune), size: len(re.Rune)}
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return extent{least: 1, most: 1, size: 1}
	case syntax.OpCapture:
		return b.resolveMark(re)
	case syntax.OpAlternate:
		e.least = endless
	}
	for _, sub := range re.Sub {
		s := b.resolve(sub)
		if re.Op == syntax.OpAlternate {
			e.least, e.most = min(e.least, s.least), max(e.most, s.most)
		} else {
			e.least, e.most = plus(e.least, s.least), plus(e.most, s.most)
		}
		e.size, e.rounds = plus(e.size, s.size), max(e.rounds, s.rounds)
	}
	e.size = plus(e.size, 1)
	return e
}

func (b *builder) resolveMark(re *syntax.Regexp) extent {
	e := b.resolve(re.Sub[0])
	name, numbers := readMark(re)
	m := markInfo{name, numbers, e.least, e.most}
	b.marks[re.Cap] = m
	switch name {
	case markRepeat:
		return b.resolveRepeat(re, numbers, e)
	case markGroup:
		b.captured[numbers[0]], b.groups = m, max(b.groups, numbers[0])
	case markSame:
		e.least, e.most = b.captured[numbers[0]].least, b.captured[numbers[0]].most
		b.refers = true
	case markSet, markUnset:
		b.refers = true
	case markBehind, markNotBehind:
		if e.least != e.most {
			b.err = errors.New("a lookbehind must have a fixed width, as in Python; write one for each width")
		}
		e.least, e.most = 0, 0
	case markAhead, markNotAhead:
		e.least, e.most = 0, 0
	}
	e.size = plus(e.size, 2)
	return e
}

func (b *builder) resolveRepeat(re *syntax.Regexp, numbers []int, body extent) extent {
	least, most, copies := numbers[0], endless, max(1, numbers[0])
	loop := syntax.Regexp{Op: syntax.OpRepeat, Min: least, Max: -1, Sub: []*syntax.Regexp{re.Sub[0]}}
	if numbers[1] == 1 {
		loop.Flags = syntax.NonGreedy
	}
	if len(numbers) > 2 {
		most, copies, loop.Max = numbers[2], max(1, numbers[2]), numbers[2]
	}
	e := extent{times(body.least, least), times(body.most, most), plus(times(body.size, copies), 1), body.rounds}
	if loop.Max >= 0 || body.least > 0 {
		*re = loop
		return e
	}
	// Python leaves a loop after a round that consumed nothing, so such rounds are marked.
	b.marks[re.Cap] = markInfo{name: markRound}
	round, needed := *re, loop
	round.Name, round.Sub, needed.Max = markRound, loop.Sub, least
	loop.Op, loop.Sub = syntax.OpStar, []*syntax.Regexp{&round}
	*re = syntax.Regexp{Op: syntax.OpConcat, Sub: []*syntax.Regexp{&needed, &loop}}
	e.size, e.rounds = plus(e.size, plus(times(body.size, min(least, 1)), 4)), e.rounds+1
	return e
}

// link pairs the ends of each group, which the compiler emits in order, and finds the joins.
func (p *program) link() {
	p.closing, p.join = make([]uint32, len(p.Inst)), make([]int32, len(p.Inst))
	ways := make([]int, len(p.Inst))
	ways[p.Start]++
	var open []int
	for pc, inst := range p.Inst {
		ways[inst.Out]++
		switch {
		case inst.Op == syntax.InstAlt:
			ways[inst.Arg]++
		case inst.Op != syntax.InstCapture:
		case inst.Arg%2 == 0:
			open = append(open, pc)
		default:
			p.closing[open[len(open)-1]], open = uint32(pc), open[:len(open)-1]
			// Many starts can lead to one end of an atomic group, and an empty round skips its loop's test.
			switch next := p.Inst[inst.Out]; p.marks[inst.Arg/2].name {
			case markAtomic:
				ways[inst.Out]++
			case markRound:
				ways[next.Out]++
				ways[next.Arg]++
			}
		}
	}
	for pc, inst := range p.Inst {
		if ways[pc] > 1 && inst.Op != syntax.InstMatch && inst.Op != syntax.InstFail && !p.refers {
			p.joins++
			p.join[pc] = int32(p.joins)
		}
	}
}

// isLookaround reports whether a mark is a test that consumes nothing of what it reads.
func isLookaround(name string) bool {
	return name == markAhead || name == markNotAhead || name == markBehind || name == markNotBehind
}
