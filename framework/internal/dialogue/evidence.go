package dialogue

import (
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// The features of a way to divide a message. None names a word or an intent, so one set of weights suits any bot.
const (
	// Of a part.
	partConfidence = iota
	partCertainty
	partRefused
	partShortness
	partSureAndShort
	partInSlots
	partStartsMidway
	partStartsSentence
	// Of a cut between two parts.
	cutInPair
	cutShortAtComma
	cutShortAtAnd
	cutSharesSlots
	cutSureOfBoth
	cutSameIntent
	cutSameIntentAndShort
	cutSameIntentAtAnd
	cutRepeatsSlots
	cutCompletesSlots
	cutKeepsWholeIntent
	// Of the message left whole.
	wholeConfidence
	wholeCertainty
	// cutJoint is followed by a feature for each joint.
	cutJoint
	features = cutJoint + int(joints)
)

type evidence [features]float64

// weights maximise the likelihood of the right cover, on held-out training utterances of SNIPS, HWU64, CLINC150, ATIS
// and two small bots, alone and joined, under default and pretrained models. A lone request counted three times,
// and six times in ATIS, where they are hardest to tell from two.
var weights = evidence{
	partConfidence:             1.68,
	partCertainty:              1.75,
	partRefused:                -0.9,
	partShortness:              -0.17,
	partSureAndShort:           -0.09,
	partInSlots:                1.97,
	partStartsMidway:           -0.9,
	partStartsSentence:         0.53,
	cutInPair:                  -4.86,
	cutShortAtComma:            -1.98,
	cutShortAtAnd:              -0.41,
	cutSharesSlots:             -2.86,
	cutSureOfBoth:              -0.44,
	cutSameIntent:              -0.93,
	cutSameIntentAndShort:      -0.38,
	cutSameIntentAtAnd:         -1.71,
	cutRepeatsSlots:            0.65,
	cutCompletesSlots:          -0.32,
	cutKeepsWholeIntent:        -0.95,
	wholeConfidence:            1.08,
	wholeCertainty:             2.06,
	cutJoint + int(commaJoint): -1.81,
	cutJoint + int(andJoint):   -2.55,
	cutJoint + int(stopJoint):  -0.13,
	cutJoint + int(thenJoint):  0.42,
}

func (e evidence) score() (score float64) {
	for i, value := range e {
		score += weights[i] * value
	}
	return score
}

func bestConfidence(frame *nlu.Frame) float64 {
	if len(frame.Ranking) == 0 {
		return 0
	}
	return frame.Ranking[0].Confidence
}

func bestIntent(frame *nlu.Frame) string {
	if len(frame.Ranking) == 0 {
		return ""
	}
	return frame.Ranking[0].Name
}

// certainty is near 0 unless the confidence is near 1.
func certainty(frame *nlu.Frame) float64 { return math.Pow(bestConfidence(frame), 8) }

func indicator(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// shortness is 1 for a single word, and falls towards 0.
func (s *Segmentation) shortness(x stretch) float64 { return 1 / max(s.words(s.tokensOf(x)), 1) }

func (s *Segmentation) partEvidence(x stretch) (e evidence) {
	r := s.tokensOf(x)
	span, inSlots := s.span(r), 0
	for _, slot := range x.frame.Slots {
		inSlots += slot.End - slot.Start
	}
	midway, _ := s.at(r.first, preposition)
	e[partConfidence], e[partCertainty] = bestConfidence(x.frame), certainty(x.frame)
	e[partRefused] = indicator(!understood(x.frame))
	e[partShortness] = s.shortness(x)
	e[partSureAndShort] = e[partShortness] * e[partCertainty]
	e[partInSlots] = float64(inSlots) / float64(span.End-span.Start)
	e[partStartsMidway] = indicator(midway > 0 && x.first > 0)
	e[partStartsSentence] = indicator(x.first > 0 && s.has(run{r.first, r.first + 1}, sentence|aside))
	return e
}

func (s *Segmentation) cutEvidence(left, right stretch) (e evidence) {
	j, shortness := s.clauses[right.first].after, max(s.shortness(left), s.shortness(right))
	e[cutJoint+j] = 1
	switch j {
	case commaJoint:
		e[cutShortAtComma] = shortness
	case andJoint:
		e[cutShortAtAnd], e[cutSharesSlots] = shortness, indicator(s.sharesSlots(left, right))
	}
	e[cutInPair] = indicator(s.pairs(right.first))
	if bestIntent(left.frame) != bestIntent(right.frame) {
		e[cutSureOfBoth] = min(certainty(left.frame), certainty(right.frame))
		return e
	}
	repeated := repeats(slices.Concat(left.frame.Slots, right.frame.Slots)) -
		repeats(left.frame.Slots) - repeats(right.frame.Slots)
	e[cutSameIntent], e[cutSameIntentAndShort] = 1, shortness
	e[cutSameIntentAtAnd] = indicator(j == andJoint)
	e[cutRepeatsSlots] = min(repeated, 2)
	e[cutCompletesSlots] = indicator(repeated == 0 && len(left.frame.Slots) > 0 && len(right.frame.Slots) > 0)
	e[cutKeepsWholeIntent] = confidenceOf(s.whole.Ranking, bestIntent(left.frame))
	return e
}

// sharesSlots reports whether the right part's slots may be the left one's too: "flights and fares to Oslo".
func (s *Segmentation) sharesSlots(left, right stretch) bool {
	r := s.tokensOf(right)
	return len(left.frame.Slots) == 0 && len(right.frame.Slots) > 0 &&
		!s.has(run{r.first, r.first + 1}, sentence|aside) &&
		s.has(run{r.first + 1, min(r.first+3, r.last)}, preposition)
}

// pairs reports whether the "and" before a clause is that of "between A and B", or of "a hundred and ten".
func (s *Segmentation) pairs(clause int) bool {
	const longestHalf = 5
	left, right := s.clauses[clause-1], s.clauses[clause]
	return right.after == andJoint && (s.has(run{max(left.first, left.last-longestHalf), left.last}, pairing) ||
		s.is(run{left.last - 1, left.last}, number) && s.is(run{right.first, right.first + 1}, number))
}

func (s *Segmentation) wholeEvidence() (e evidence) {
	e[wholeConfidence], e[wholeCertainty] = bestConfidence(s.whole), certainty(s.whole)
	return e
}

// repeats counts the slots whose label an earlier one has.
func repeats(slots []nlu.Slot) float64 {
	labels := map[nlu.Label]bool{}
	for _, slot := range slots {
		labels[slot.Label] = true
	}
	return float64(len(slots) - len(labels))
}
