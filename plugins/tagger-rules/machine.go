package rules

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// stepsPerCharacter is what a pattern with a backreference may spend, besides its own size.
const stepsPerCharacter = 256

// machine finds all of a pattern's matches in a text. It tries paths in Python's order, but remembers
// how each instruction fared at each place, from one match to the next too, so its time is linear in
// the text. Backreferences defeat that memory; those patterns get a number of steps instead.
//
// Parsing and compiling are left to regexp/syntax, but no library can do the matching. The regexp
// package has no lookaround, its \b knows only ASCII, and its FindAll is quadratic on
// (?:\w+ )+street|\d. dlclark/regexp2 is exponential on (\w+ ?)+$, and only a clock can stop it,
// which would make answers depend on the load.
type machine struct {
	*pattern
	text []rune
	// tried has a bit for each state, in stride bytes for each place. A tried state has failed, unless
	// it is in ends, which says where it reached the end of its lookaround or atomic group.
	tried  []byte
	stride int
	ends   map[int]int
	trail  []trailEntry
	// bounds holds, for each group, where it last began and ended, and where it is beginning anew.
	bounds       []int
	steps, limit int
	// start is where the match being tried begins.
	start int
}

// place is an instruction before text[at]. Of the loops around it, the innermost empty are in a
// round that has consumed nothing.
type place struct {
	pc        uint32
	at, empty int
}

// trailEntry is what backtracking comes back to: a place to try, a state that was passed, or a bound to restore.
type trailEntry struct {
	kind uint8
	place
}

const (
	alternative = iota
	passed      // at is the state
	overwritten // pc is the index of the bound, and at its value
)

// A group's entries in machine.bounds.
const (
	groupStart = iota
	groupEnd
	groupReopened
	boundsPerGroup
)

func boundIndex(group, entry int) int { return boundsPerGroup*group + entry }

func (m *machine) reset(p *pattern, text []rune) {
	m.pattern, m.text, m.stride, m.steps = p, text, (p.prog.states()+7)/8, 0
	m.tried = append(m.tried[:0], make([]byte, m.stride*(len(text)+1))...)
	m.limit = times(stepsPerCharacter+len(p.prog.Inst), len(text)+1)
	m.ends = nil
	if p.prog.refers {
		m.bounds = slices.Repeat([]int{-1}, boundsPerGroup*(p.prog.groups+1))
	}
}

// find returns the first match at or after from that is not empty, as Python would choose it.
func (m *machine) find(from int) (start, end int, found bool) {
	for start = from; start < len(m.text); start++ {
		if !m.first.has(m.text[start]) {
			continue
		}
		m.start = start
		end, found = m.run(place{pc: uint32(m.prog.Start), at: start}, 0)
		if !found && m.lead != nil {
			start, end, found = m.slide(start)
		}
		if found {
			m.backtrack(0, false)
			// The states at a match's end may have led to it, and the next search begins among them.
			clear(m.tried[end*m.stride:][:m.stride])
			return start, end, true
		}
	}
	return 0, 0, false
}

// run returns where the preferred path reaches the instruction goal or, if that is 0, a match.
func (m *machine) run(p place, goal uint32) (end int, found bool) {
	prog, base := m.prog, len(m.trail)
	for {
		m.steps++
		if prog.refers && m.steps > m.limit {
			m.backtrack(base, false)
			return 0, false
		}
		alive := true
		if p.pc == goal && goal != 0 {
			return m.succeed(base, p.at), true
		}
		if join := int(prog.join[p.pc]); join > 0 {
			state := p.at*m.stride*8 + p.empty*prog.joins + join - 1
			alive = m.tried[state/8]>>(state%8)&1 == 0
			m.tried[state/8] |= 1 << (state % 8)
			if goal != 0 {
				if end, known := m.ends[state]; known {
					return m.succeed(base, end), true
				}
				m.trail = append(m.trail, trailEntry{passed, place{at: state}})
			}
		}
		inst := &prog.Inst[p.pc]
		next := place{inst.Out, p.at, p.empty}
		switch {
		case !alive, inst.Op == syntax.InstNop:
		case inst.Op >= syntax.InstRune:
			alive = p.at < len(m.text) && inst.MatchRune(m.text[p.at])
			next.at, next.empty = p.at+1, 0
		case inst.Op == syntax.InstAlt:
			m.trail = append(m.trail, trailEntry{alternative, place{inst.Arg, p.at, p.empty}})
		case inst.Op == syntax.InstEmptyWidth:
			alive = syntax.EmptyOp(inst.Arg)&^m.context(p.at) == 0
		case inst.Op == syntax.InstCapture:
			next, alive = m.cross(p)
		case inst.Op == syntax.InstMatch && p.at > m.start:
			return p.at, true
		default:
			alive = false
		}
		if !alive {
			next, alive = m.backtrack(base, true)
		}
		if !alive {
			return 0, false
		}
		p = next
	}
}

// backtrack undoes the trail down to base or, if it is to resume, to the latest alternative.
func (m *machine) backtrack(base int, resume bool) (place, bool) {
	for len(m.trail) > base {
		n := m.trail[len(m.trail)-1]
		m.trail = m.trail[:len(m.trail)-1]
		if n.kind == alternative && resume {
			return n.place, true
		}
		if n.kind == overwritten {
			m.bounds[n.pc] = n.at
		}
	}
	return place{}, false
}

// succeed ends a lookaround or an atomic group, whose other alternatives are never tried.
func (m *machine) succeed(base, end int) int {
	kept := m.trail[:base]
	for _, n := range m.trail[base:] {
		switch n.kind {
		case passed:
			if m.ends == nil {
				m.ends = map[int]int{}
			}
			m.ends[n.at] = end
		case overwritten:
			kept = append(kept, n)
		}
	}
	m.trail = kept
	return end
}

// cross goes past the opening or closing of a group, which may be the mark of something else.
func (m *machine) cross(p place) (next place, alive bool) {
	inst := &m.prog.Inst[p.pc]
	mark, opens := &m.prog.marks[inst.Arg/2], inst.Arg%2 == 0
	next = place{inst.Out, p.at, p.empty}
	switch {
	case mark.name == markGroup && !m.prog.refers:
	case mark.name == markGroup && opens:
		m.bound(boundIndex(mark.numbers[0], groupReopened), p.at)
	case mark.name == markGroup:
		group := mark.numbers[0]
		m.bound(boundIndex(group, groupStart), m.bounds[boundIndex(group, groupReopened)])
		m.bound(boundIndex(group, groupEnd), p.at)
	case mark.name == markRound && opens:
		next.empty++
	case mark.name == markRound && p.empty > 0:
		loop := &m.prog.Inst[inst.Out]
		next.pc, next.empty = loop.Out, p.empty-1
		if m.prog.closing[loop.Out] == p.pc {
			next.pc = loop.Arg
		}
	case opens:
		return m.test(p, mark)
	}
	return next, true
}

func (m *machine) bound(i, value int) {
	m.trail = append(m.trail, trailEntry{overwritten, place{pc: uint32(i), at: m.bounds[i]}})
	m.bounds[i] = value
}

// test runs the whole of a lookaround, an atomic group, a backreference or a condition.
func (m *machine) test(p place, mark *markInfo) (next place, alive bool) {
	inside, closing := place{pc: m.prog.Inst[p.pc].Out, at: p.at}, m.prog.closing[p.pc]
	end := p.at
	switch mark.name {
	case markAtomic:
		end, alive = m.run(inside, closing)
	case markSame:
		end, alive = m.repeats(p.at, mark.numbers[0], mark.numbers[1] == 1)
	case markSet, markUnset:
		alive = (m.bounds[boundIndex(mark.numbers[0], groupStart)] >= 0) == (mark.name == markSet)
	default:
		if mark.name == markBehind || mark.name == markNotBehind {
			inside.at -= mark.least
		}
		if inside.at >= 0 {
			_, alive = m.run(inside, closing)
		}
		alive = alive == (mark.name == markAhead || mark.name == markBehind)
	}
	return place{m.prog.Inst[closing].Out, end, p.empty * oneIf(end == p.at)}, alive
}

// repeats reports whether the text of a group comes again at a place, and where it then ends.
func (m *machine) repeats(at, group int, ignoreCase bool) (end int, found bool) {
	from, to := m.bounds[boundIndex(group, groupStart)], m.bounds[boundIndex(group, groupEnd)]
	if from < 0 || at+to-from > len(m.text) {
		return 0, false
	}
	for i, r := range m.text[from:to] {
		m.steps++
		if again := m.text[at+i]; again != r && (!ignoreCase || !strings.EqualFold(string(r), string(again))) {
			return 0, false
		}
	}
	return at + to - from, true
}

// context returns the assertions that hold before text[at].
func (m *machine) context(at int) syntax.EmptyOp {
	before, after := rune(-1), rune(-1)
	if at > 0 {
		before = m.text[at-1]
	}
	if at < len(m.text) {
		after = m.text[at]
	}
	holds := syntax.EmptyOpContext(before, after) &^ (syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary)
	if after == '\n' && at == len(m.text)-1 {
		holds |= syntax.EmptyEndText // Python's $ allows a last line end
	}
	if isWord(before) != isWord(after) {
		return holds | syntax.EmptyWordBoundary
	}
	return holds | syntax.EmptyNoWordBoundary
}
