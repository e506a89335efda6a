package dialogue

import (
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// longestRequest is the most clauses of a request that shares its message with another.
const longestRequest = 4

// copies is how many stretches of up to so many clauses hold any one clause.
func copies(joined int) int { return joined * (joined + 1) / 2 }

// mostJoined is longestRequest, or less in a long text.
func mostJoined(size int) int {
	joined := longestRequest
	for joined > 2 && size*copies(joined) > mostExtraBytes {
		joined--
	}
	return joined
}

// Segmentation finds the requests of a message. Each stretch of a few clauses is parsed alone, and the best way
// to cover the message with stretches wins, as in a semi-Markov CRF.
type Segmentation struct {
	phrases
	whole   *nlu.Frame
	clauses []clause
	// stretches are in the order of their ends.
	stretches []stretch
}

// stretch is the clauses from first up to, but without, last.
type stretch struct {
	first, last int
	frame       *nlu.Frame
}

// Segment plans the segments of a frame's text. The language may be empty.
func Segment(whole *nlu.Frame, language string) *Segmentation {
	s := &Segmentation{phrases: phrasesIn(read(whole.Text), language), whole: whole}
	// Without intents, nothing tells a request from half of one.
	if len(s.tokens) == 0 || whole.Intent.Name == "" {
		return s
	}
	s.clauses = s.divide(whole.Slots)
	for last := 1; last <= len(s.clauses); last++ {
		for first := max(last-mostJoined(len(s.text)), 0); first < last; first++ {
			if last-first < len(s.clauses) {
				s.stretches = append(s.stretches, stretch{first: first, last: last})
			}
		}
	}
	return s
}

func (s *Segmentation) tokensOf(x stretch) run {
	return run{s.clauses[x.first].first, s.clauses[x.last-1].last}
}

// Texts returns the texts to parse.
func (s *Segmentation) Texts() []string {
	texts := make([]string, len(s.stretches))
	for i, x := range s.stretches {
		texts[i] = s.said(s.tokensOf(x))
	}
	return texts
}

// Opens reports whether one of Texts is the start of the message.
func (s *Segmentation) Opens(i int) bool { return s.stretches[i].first == 0 }

// Choose returns the segments, given the frames of Texts.
func (s *Segmentation) Choose(frames []nlu.Frame) []nlu.Segment {
	for i := range frames {
		s.stretches[i].frame = &frames[i]
	}
	best := s.bestCover()
	if best == nil {
		return Undivided(s.whole)
	}
	segments := make([]nlu.Segment, len(best))
	for i, x := range best {
		segments[i] = x.frame.SegmentAt(s.span(s.tokensOf(x)).Start)
	}
	return segments
}

// Undivided returns the segments of a frame that holds one request, or none if it is blank.
func Undivided(whole *nlu.Frame) []nlu.Segment {
	if len(whole.Tokens) == 0 {
		return []nlu.Segment{}
	}
	segment := whole.SegmentAt(0)
	segment.Start, segment.End = whole.Tokens[0].Start, whole.Tokens[len(whole.Tokens)-1].End
	return []nlu.Segment{segment}
}

// bestCover runs Viterbi over the stretches. It returns nil if the message is better left whole.
func (s *Segmentation) bestCover() (cover []stretch) {
	if len(s.stretches) == 0 {
		return nil
	}
	scores, previous := make([]float64, len(s.stretches)), make([]int, len(s.stretches))
	best, bestScore := -1, s.wholeEvidence().score()
	for i, x := range s.stretches {
		scores[i], previous[i] = math.Inf(-1), -1
		if x.first == 0 {
			scores[i] = 0
		}
		for j, before := range s.stretches[:i] {
			if before.last != x.first {
				continue
			}
			if score := scores[j] + s.cutEvidence(before, x).score(); score > scores[i] {
				scores[i], previous[i] = score, j
			}
		}
		scores[i] += s.partEvidence(x).score()
		if x.last == len(s.clauses) && scores[i] > bestScore {
			best, bestScore = i, scores[i]
		}
	}
	for i := best; i >= 0; i = previous[i] {
		cover = append(cover, s.stretches[i])
	}
	slices.Reverse(cover)
	return cover
}
