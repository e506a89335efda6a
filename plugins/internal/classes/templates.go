package classes

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
)

const (
	maxTemplate  = 8   // pieces
	maxTemplated = 300 // utterances
	maxPieces    = 60  // of each
	// A template is in at least one utterance in minSupportOneIn.
	minSupportOneIn = 20
	// A use scores its length less lengthDiscount, and phraseBonus more if it is one member of several words.
	lengthDiscount, phraseBonus = 0.8, 0.5
)

// ngram is a run of symbols that utterances share. A symbol is a word or a class.
type ngram struct {
	uses []use // at most one in an utterance
	size int
}

type use struct{ utterance, start int }

// Templates returns at most n n-grams that the utterances with these indexes share, the most
// telling first. A class is written only where its members vary: "show me" stays as it is, though
// "show" is in a class with "give". Of a long list, an even sample is read.
func (s *Set) Templates(utterances []int, n int) []string {
	read := make([]segmented, min(len(utterances), maxTemplated))
	for i := range read {
		u := &s.batch.Utterances[utterances[i*len(utterances)/len(read)]]
		pieces := s.read(u)
		read[i] = segmented{u, pieces[:min(len(pieces), maxPieces)], make([]bool, len(pieces))}
	}
	candidates := sharedNgrams(read)
	var templates []string
	for len(templates) < n {
		best, most := -1, 0.0
		for i, c := range candidates {
			if score := c.score(read); score > most {
				best, most = i, score
			}
		}
		if best < 0 {
			break
		}
		chosen := candidates[best]
		for _, use := range chosen.uses {
			for i := range chosen.size {
				read[use.utterance].covered[use.start+i] = true
			}
		}
		if template := s.write(chosen, read); !slices.Contains(templates, template) {
			templates = append(templates, template)
		}
	}
	return templates
}

// segmented is an utterance in pieces, of which some are covered by the templates so far.
type segmented struct {
	*sdk.Utterance
	pieces  []piece
	covered []bool
}

// sharedNgrams lists those that at least two utterances have, and at least one in twenty.
func sharedNgrams(read []segmented) []ngram {
	type key struct {
		shorter, class int
		word           string
	}
	index := map[key]int{}
	var all []ngram
	for r, utterance := range read {
		for start, first := range utterance.pieces {
			if nlu.IsPunctuation(first.word) {
				continue
			}
			at := -1
			for size, p := range utterance.pieces[start:min(len(utterance.pieces), start+maxTemplate)] {
				k := key{at, p.class, ""}
				if p.class < 0 {
					k.word = p.word
				}
				known, ok := index[k]
				if !ok {
					known = len(all)
					index[k], all = known, append(all, ngram{size: size + 1})
				}
				at = known
				uses := all[at].uses
				if !nlu.IsPunctuation(p.word) && (uses == nil || uses[len(uses)-1].utterance != r) {
					all[at].uses = append(uses, use{r, start})
				}
			}
		}
	}
	support := max(min(2, len(read)), len(read)/minSupportOneIn, 1)
	return slices.DeleteFunc(all, func(c ngram) bool { return len(c.uses) < support })
}

// score counts the joins between words that the n-gram would newly explain. A lone word counts
// for a little, so that it is the template where nothing longer is common.
func (c ngram) score(read []segmented) float64 {
	total, fresh := 0.0, 0
	for _, use := range c.uses {
		r := read[use.utterance]
		if slices.Contains(r.covered[use.start:use.start+c.size], true) {
			continue
		}
		fresh++
		total += float64(c.size) - lengthDiscount
		if p := r.pieces[use.start]; c.size == 1 && p.last-p.first > 1 {
			total += phraseBonus
		}
	}
	if 2*fresh < len(c.uses) {
		return 0
	}
	return total
}

// write spells an n-gram out, with a space wherever a use has one.
func (s *Set) write(c ngram, read []segmented) string {
	var b strings.Builder
	first, afterClass := read[c.uses[0].utterance], false
	for i, p := range first.pieces[c.uses[0].start:][:c.size] {
		text, isClass := nlu.Fold(first.Tokens[p.first].Text), false
		if p.class >= 0 {
			class := &s.Classes[p.class]
			counts := make([]int, len(class.Members))
			for _, use := range c.uses {
				counts[read[use.utterance].pieces[use.start+i].member]++
			}
			most := slices.Max(counts)
			text = class.Members[slices.Index(counts, most)].Text
			// A class is named unless one member has two thirds of the uses.
			isClass = 3*most < 2*len(c.uses) || text == lexicon.Number
			if isClass {
				text = class.Name
			}
		}
		// The first use may be "what's" where the text is "is".
		spaced := slices.ContainsFunc(c.uses, func(u use) bool {
			return lexicon.Spaced(read[u.utterance].Tokens, read[u.utterance].pieces[u.start+i].first)
		})
		if i > 0 && (isClass || afterClass || spaced) {
			b.WriteByte(' ')
		}
		b.WriteString(text)
		afterClass = isClass
	}
	return b.String()
}
