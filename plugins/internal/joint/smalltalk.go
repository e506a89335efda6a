package joint

import (
	"math/bits"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/phrasebook"
)

// smallTalk lends the phrasebook's ways to agree, refuse, greet, thank and leave to the intents that mean so.
type smallTalk struct {
	// Intents lists, for each act in the order of their bits, the intents whose examples are that act.
	Intents [phrasebook.Acts][]int32 `json:"intents"`
	// Own holds, sorted, the gists of the examples that the bot gives another intent. Those are left to the bot.
	Own []string `json:"own,omitempty"`
}

const (
	// An intent means an act if at least leastActShare of its examples are that act, and at least leastActPurity of
	// those that are any.
	leastActShare, leastActPurity = 0.2, 0.6
	// An intent with under this share of the best one's examples of an act is not lent to.
	leastRivalShare = 0.5
)

// spoken is a training example that is small talk.
type spoken struct {
	intent int32
	act    phrasebook.Act
	gist   string
}

// learnSmallTalk takes the number of each intent's examples.
func learnSmallTalk(examples []spoken, totals []int) (s smallTalk) {
	acts, anyAct := make([][phrasebook.Acts]int, len(totals)), make([]int, len(totals))
	for _, e := range examples {
		anyAct[e.intent]++
		for a := range phrasebook.Acts {
			acts[e.intent][a] += int(e.act >> a & 1)
		}
	}
	for a := range phrasebook.Acts {
		counts := make([]int, len(totals))
		for intent, total := range totals {
			n := float64(acts[intent][a])
			if n >= leastActShare*float64(total) && n >= leastActPurity*float64(anyAct[intent]) {
				counts[intent] = acts[intent][a]
			}
		}
		s.Intents[a] = leaders(counts)
	}
	for _, e := range examples {
		if lent := s.intentsOf(e.act); len(lent) > 0 && !slices.Contains(lent, e.intent) {
			s.Own = append(s.Own, e.gist)
		}
	}
	slices.Sort(s.Own)
	s.Own = slices.Compact(s.Own)
	return s
}

// leaders returns the places of the highest count and of its rivals.
func leaders(counts []int) (places []int32) {
	top := slices.Max(append(counts, 1))
	for i, n := range counts {
		if float64(n) >= leastRivalShare*float64(top) {
			places = append(places, int32(i))
		}
	}
	return places
}

func (s *smallTalk) intentsOf(act phrasebook.Act) (intents []int32) {
	for a := range phrasebook.Acts {
		if act>>a&1 != 0 {
			intents = append(intents, s.Intents[a]...)
		}
	}
	return intents
}

// lend returns the intents that an act means to this bot, if the bot leaves it to the phrasebook.
func (s *smallTalk) lend(act phrasebook.Act, gist string) []int32 {
	if _, own := slices.BinarySearch(s.Own, gist); own {
		return nil
	}
	return s.intentsOf(act)
}

// means takes a single act.
func (s *smallTalk) means(intent int, act phrasebook.Act) bool {
	return slices.Contains(s.Intents[bits.TrailingZeros8(uint8(act))], int32(intent))
}
