// Package classes finds the words and phrases that stand in for one another in a corpus, and
// writes them into utterances to give templates such as "from CITY to CITY". The method is distributional
// clustering: collocations become units, and units with like neighbours are clustered by average linkage.
package classes

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/phrases"
)

const (
	// maxPasses bounds how often classes are induced again, with phrases parted from their contexts.
	maxPasses = 3
	// minAffixShare is the part of a class's members that must have an affix for it to be their context.
	minAffixShare = 0.75
)

// Class is a set of words and phrases that are used in the same places.
type Class struct {
	// Name comes from a featurizer ("CITY") or from the commonest members ("boston/denver/…").
	Name string
	// Named is set if the name is not made of members.
	Named bool
	// Members are commonest first.
	Members []Member
}

// Member is a word or phrase of a class.
type Member struct {
	Text string
	// Count is how often it occurs in the distinct utterances that were studied.
	Count int
	words []string
}

// Set holds the classes of a corpus. It is safe for concurrent use.
type Set struct {
	// Classes are commonest first.
	Classes []Class
	batch   *sdk.Batch
	sample  []int // the utterances that were studied
	members phrases.Map[place]
}

// place is the index of a class, and of a member in it.
type place struct{ class, member int }

// Induce finds the classes of a batch, which the set keeps. Its time does not grow with the size
// of the batch, of which it studies a sample.
func Induce(ctx context.Context, batch *sdk.Batch) (*Set, error) {
	s := &Set{batch: batch}
	s.sample, _ = lexicon.Sample(batch.Utterances, maxStudied, maxStudiedTokens)
	apart := map[[2]string]bool{}
	for range maxPasses {
		t := newText(batch, s.sample, apart)
		t.joinPhrases()
		groups, err := t.classes(ctx)
		if err != nil {
			return nil, err
		}
		known := len(apart)
		s.Classes = make([]Class, len(groups))
		for c, group := range groups {
			for _, id := range group {
				u := &t.units[id]
				s.Classes[c].Members = append(s.Classes[c].Members, Member{u.text, u.count, u.words})
			}
			s.Classes[c].partContext(apart)
		}
		if len(apart) == known {
			break
		}
	}
	s.index()
	s.name()
	s.index()
	return s, nil
}

// partContext finds the words that members start or end with and that are the class's context, as
// in "on monday", "on friday" and "on sunday", and adds to apart the places where they join on.
// Such words come with nearly all members, or with several whose rest is a member too.
func (c *Class) partContext(apart map[[2]string]bool) {
	type affix struct {
		words string
		atEnd bool
	}
	join := func(words []string) string { return strings.Join(words, " ") }
	members, joints, withMembers := map[string]bool{}, map[affix][][2]string{}, map[affix]int{}
	for _, m := range c.Members {
		members[join(m.words)] = true
	}
	for _, m := range c.Members {
		for at := 1; at < len(m.words); at++ {
			head, tail := join(m.words[:at]), join(m.words[at:])
			for a, rest := range map[affix]string{{head, false}: tail, {tail, true}: head} {
				// One character is seldom a word: the days of a Chinese week differ only in the last.
				if utf8.RuneCountInString(rest) == 1 {
					continue
				}
				joints[a] = append(joints[a], [2]string{m.words[at-1], m.words[at]})
				if members[rest] {
					withMembers[a]++
				}
			}
		}
	}
	for a, list := range joints {
		if float64(len(list)) >= minAffixShare*float64(len(c.Members)) || withMembers[a] >= minMembers {
			for _, joint := range list {
				apart[joint] = true
			}
		}
	}
}

// index orders classes and members, commonest first, and makes them searchable.
func (s *Set) index() {
	for _, class := range s.Classes {
		slices.SortFunc(class.Members, func(a, b Member) int {
			return cmp.Or(b.Count-a.Count, strings.Compare(a.Text, b.Text))
		})
	}
	slices.SortStableFunc(s.Classes, func(a, b Class) int { return b.count() - a.count() })
	s.members = phrases.Map[place]{}
	for c, class := range s.Classes {
		for m, member := range class.Members {
			s.members.Add(member.words, place{c, m})
		}
	}
}

func (c *Class) count() int {
	total := 0
	for _, m := range c.Members {
		total += m.Count
	}
	return total
}

// piece is a member of a class or, with class -1, one other word.
type piece struct {
	place
	first, last int // it covers tokens[first:last]
	word        string
}

// read cuts an utterance into pieces.
func (s *Set) read(u *sdk.Utterance) []piece {
	words := lexicon.Words(nil, u.Tokens)
	pieces := make([]piece, 0, len(words))
	for i := 0; i < len(words); {
		at, n := s.members.Longest(words[i:])
		if n == 0 {
			at, n = place{class: -1}, 1
		}
		pieces = append(pieces, piece{at, i, i + n, words[i]})
		i += n
	}
	return pieces
}
