package rules

import (
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// verdict is how a match stands to an example's annotations.
type verdict int

const (
	agrees     verdict = iota // it is an annotation of its type
	unlabelled                // it touches none
	cuts                      // it is part of one of its type
	overruns                  // it takes in more than one of its type
	otherType
	verdicts
)

func judge(u *sdk.Utterance, m match, entity string) verdict {
	v := unlabelled
	for _, span := range u.Spans {
		switch {
		case !span.Overlaps(m.span()):
		case span.Entity != entity:
			if v == unlabelled {
				v = otherType
			}
		case span.Start == m.start && span.End == m.end:
			return agrees
		case span.Start <= m.start && m.end <= span.End:
			v = cuts
		default:
			v = overruns
		}
	}
	return v
}

// uses is what the examples show of one text that a rule matches.
type uses struct {
	// text is as first written, and folded as it is looked up.
	text, folded string
	times        [verdicts]int
	// capitalised counts the unlabelled uses that look like names.
	capitalised int
	seen        wordmap.Sightings
}

// evidence is what the examples show of a lookup or a regex.
type evidence struct {
	// texts is in order of appearance.
	texts  []*uses
	byText map[string]*uses
	// Of the examples' words, stray are in matches that disagree with the annotations.
	words, stray int
}

func (e *evidence) add(u *sdk.Utterance, m match, entity string) {
	text := m.text(u)
	folded := nlu.FoldPhrase(text)
	use := e.byText[folded]
	if use == nil {
		if e.byText == nil {
			e.byText = map[string]*uses{}
		}
		use = &uses{text: text, folded: folded}
		e.byText[folded], e.texts = use, append(e.texts, use)
	}
	use.seen = use.seen.In(lexicon.ExampleID(u.Tokens))
	v := judge(u, m, entity)
	use.times[v]++
	if v != agrees {
		first, last := m.span().Covered(u.Tokens)
		e.stray += last - first
	}
	if v == unlabelled && m.isCapitalised(u) {
		use.capitalised++
	}
}

func (e *evidence) total(v verdict) (n int) {
	for _, use := range e.texts {
		n += use.times[v]
	}
	return n
}

const matchesMost = " is left out: it matches most words of the examples; make it narrower"

// matchesMost reports whether the rule tells nothing apart.
func (e *evidence) matchesMost() bool {
	const enoughWords = 10
	return e.stray >= enoughWords && 2*e.stray > e.words
}
