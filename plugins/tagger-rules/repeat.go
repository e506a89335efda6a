package rules

import (
	"regexp/syntax"
	"slices"
)

// leadingRepeat is a counted class that a pattern starts with, as \w{1,2000}@ does. A count is written out as so many
// instructions, so the machine's memory does not help, and each start in a long word would walk them all again.
type leadingRepeat struct {
	class *syntax.Inst
	// most is the greatest count, and exit the instruction after the repeat.
	most int
	exit uint32
}

// leadingRepeat returns nil unless the program starts with copies of a class, of which any last ones are optional.
func (p *program) leadingRepeat() *leadingRepeat {
	if p.refers {
		return nil // what follows may depend on where the repeat began
	}
	pc := uint32(p.Start)
	for p.Inst[pc].Op == syntax.InstCapture && p.marks[p.Inst[pc].Arg/2].name == markGroup {
		pc = p.Inst[pc].Out
	}
	var r leadingRepeat
	isCopy := func(pc uint32) bool {
		inst := &p.Inst[pc]
		if r.class == nil && inst.Op >= syntax.InstRune {
			r.class = inst
		}
		return r.class != nil && inst.Op == r.class.Op && inst.Arg == r.class.Arg && slices.Equal(inst.Rune, r.class.Rune)
	}
	for ; p.join[pc] == 0 && isCopy(pc); r.most++ {
		pc = p.Inst[pc].Out
	}
	r.exit = pc
	if first := &p.Inst[pc]; first.Op == syntax.InstAlt {
		r.exit = first.Arg
	}
	for ; pc != r.exit; r.most++ {
		option := &p.Inst[pc]
		if option.Op != syntax.InstAlt || option.Arg != r.exit || p.join[pc] != 0 || !isCopy(option.Out) {
			return nil
		}
		pc = p.Inst[option.Out].Out
	}
	if r.most < 2 {
		return nil
	}
	return &r
}

// slide tries the later starts in a run of the leading class, after failed has failed. Each of them can end the
// repeat in only one place that has not failed already. With no match, start is the last one that is ruled out.
func (m *machine) slide(failed int) (start, end int, found bool) {
	reach := failed
	for reach < len(m.text) && m.lead.class.MatchRune(m.text[reach]) {
		m.steps++
		reach++
		if reach-failed <= m.lead.most {
			continue
		}
		if end, found := m.run(place{pc: m.lead.exit, at: reach}, 0); found {
			return reach - m.lead.most, end, true
		}
	}
	return max(failed, reach-1), 0, false
}
