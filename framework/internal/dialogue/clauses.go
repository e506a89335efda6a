package dialogue

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
)

// mostClauses bounds the segments of a message.
const mostClauses = 32

// joint is what stands between two clauses. The later ones more surely part two requests.
type joint int

const (
	noJoint joint = iota
	commaJoint
	andJoint
	stopJoint
	thenJoint
	joints
)

// gap is a run of connectors and punctuation.
type gap struct {
	run
	joint joint
}

// clause is a stretch of a message that is never divided.
type clause struct {
	run
	// after is what parts it from the clause before.
	after joint
}

// divide cuts a message wherever one request might end and another begin, which is never inside a slot.
func (p phrases) divide(slots []nlu.Slot) []clause {
	gaps := slices.DeleteFunc(p.gaps(), func(g gap) bool {
		atEdge := g.first == 0 || g.last == len(p.tokens)
		if atEdge || g.joint == commaJoint && p.has(run{g.last, g.last + 1}, subordinator) {
			return true
		}
		from, to := p.tokens[g.first-1].End, p.tokens[g.last].Start
		i, _ := slices.BinarySearchFunc(slots, to, func(s nlu.Slot, point int) int { return cmp.Compare(s.End, point+1) })
		return i < len(slots) && slots[i].Start < from
	})
	if len(gaps) >= mostClauses {
		slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(b.joint, a.joint) })
		gaps = gaps[:mostClauses-1]
		slices.SortFunc(gaps, func(a, b gap) int { return cmp.Compare(a.first, b.first) })
	}
	clauses := []clause{{run: run{0, len(p.tokens)}}}
	for _, g := range gaps {
		clauses[len(clauses)-1].last = g.first
		clauses = append(clauses, clause{run{g.last, len(p.tokens)}, g.joint})
	}
	return clauses
}

func (p phrases) gaps() (gaps []gap) {
	letters := []rune(p.text)
	for i := 0; i < len(p.tokens); {
		length, j := p.jointAt(i)
		switch last := len(gaps) - 1; {
		case j == noJoint:
		case last >= 0 && gaps[last].last == i:
			gaps[last].last, gaps[last].joint = i+length, max(gaps[last].joint, j)
		default:
			gaps = append(gaps, gap{run{i, i + length}, j})
		}
		i += length
		if i < len(p.tokens) && j == noJoint && slices.Contains(letters[p.tokens[i-1].End:p.tokens[i].Start], '\n') {
			gaps = append(gaps, gap{run{i, i}, stopJoint})
		}
	}
	return gaps
}

// jointAt says what a token starts, and how many tokens that takes.
func (p phrases) jointAt(i int) (int, joint) {
	switch length, found := p.at(i, and|then|notConnector); {
	case found&notConnector != 0:
		return length, noJoint
	case found&then != 0:
		return length, thenJoint
	case found&and != 0:
		return length, andJoint
	}
	// Folding has made full-width marks plain. One with no space on either side is part of an address or a time.
	mark := p.folded[i]
	inWord := len(p.tokens[i].Text) == 1 && p.touches(i) && p.touches(i+1) &&
		!nlu.IsPunctuation(p.tokens[i+1].Text) && !unspaced(p.tokens[i-1].Text)
	switch {
	case mark == "," || mark == "、" || mark == "،":
		return 1, commaJoint
	case !inWord && strings.Trim(mark, ".!?;。¿¡؟।") == "":
		return 1, stopJoint
	}
	return 1, noJoint
}
