package rules

import "regexp/syntax"

// machine runs a pattern's program over code points, all paths in step, so a search takes time
// linear in the text. The regexp package would do, but its \b knows only ASCII letters.
type machine struct {
	prog *syntax.Prog
	text []rune
	// now and next are the live paths, most preferred first.
	now, next []path
	// visited[pc] == step marks the instructions already reached at the current place.
	visited []int
	step    int
}

type path struct {
	pc    uint32
	start int
}

// find returns the first match at or after from that is not empty, as Python would choose it.
func (m *machine) find(p *pattern, text []rune, from int) (start, end int, found bool) {
	m.prog, m.text, m.now = p.prog, text, m.now[:0]
	if len(m.visited) < len(p.prog.Inst) {
		m.visited = make([]int, len(p.prog.Inst))
	}
	for at := from; ; at++ {
		if len(m.now) == 0 {
			for !found && at < len(text) && !p.first.has(text[at]) {
				at++
			}
			if found || at >= len(text) {
				return start, end, found
			}
			m.step++
		}
		if !found && at < len(text) && p.first.has(text[at]) {
			m.now = m.follow(m.now, path{uint32(p.prog.Start), at}, at)
		}
		m.step++
		m.next = m.next[:0]
		for _, t := range m.now {
			inst := &p.prog.Inst[t.pc]
			if inst.Op == syntax.InstMatch {
				if at == t.start {
					continue
				}
				start, end, found = t.start, at, true
				break // the remaining paths are less preferred
			}
			if at < len(text) && inst.MatchRune(text[at]) {
				m.next = m.follow(m.next, path{inst.Out, t.start}, at+1)
			}
		}
		m.now, m.next = m.next, m.now
	}
}

// follow adds the instructions that t reaches without consuming a character.
func (m *machine) follow(paths []path, t path, at int) []path {
	for m.visited[t.pc] != m.step {
		m.visited[t.pc] = m.step
		switch inst := &m.prog.Inst[t.pc]; inst.Op {
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			paths = m.follow(paths, path{inst.Out, t.start}, at)
			t.pc = inst.Arg
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^m.context(at) == 0 {
				t.pc = inst.Out
			}
		case syntax.InstCapture, syntax.InstNop:
			t.pc = inst.Out
		default:
			paths = append(paths, t)
		}
	}
	return paths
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
