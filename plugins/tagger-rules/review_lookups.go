package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
)

// reviewLookups sets aside the entries that are ordinary words, and takes all entries from a source
// whose lookup is wrong more widely, which it reports. The matcher is that of the sources.
func reviewLookups(ctx context.Context, data *sdk.Training, m *matcher, sources []source) (demoted bool, err error) {
	// joining counts the neighbouring entries that are one annotation, less those that are not.
	joining := make([]int, len(sources))
	err = m.eachListed(ctx, data, func(u *sdk.Utterance, matches []match) {
		for i, second := range matches[1:] {
			if first := matches[i]; second.follows(first, []rune(u.Text)) {
				first.end = second.end
				switch name := sources[first.rule].Name; judge(u, first, name) {
				case agrees, cuts:
					joining[first.rule]++
				case overruns:
					joining[first.rule] -= oneIf(judge(u, second, name) == agrees)
				}
			}
		}
	})
	if err != nil {
		return false, err
	}
	all := make([]evidence, len(sources))
	err = m.eachListed(ctx, data, func(u *sdk.Utterance, matches []match) {
		rule := matches[0].rule
		name := sources[rule].Name
		for i := 0; i < len(matches); i++ {
			found, end := matches[i], i
			for joining[rule] > 0 && end+1 < len(matches) && matches[end+1].follows(matches[end], []rune(u.Text)) {
				end++
			}
			if whole := (match{rule: rule, start: found.start, end: matches[end].end}); judge(u, whole, name) == agrees {
				found, i = whole, end
			}
			all[rule].add(u, found, name)
		}
	})
	if err != nil {
		return false, err
	}
	shown, words := annotated(data), data.Tokens()
	for i := range sources {
		s, e := &sources[i], &all[i]
		e.words = words
		report := data.Reporter
		if !s.hasLookup {
			report = nil
		}
		if reason := e.againstLookup(shown[s.Name]); reason != "" {
			report.Warn(fmt.Sprintf("lookup %q is only a hint: %s", s.Name, reason))
			s.entries, demoted = nil, true
			continue
		}
		s.Joins = joining[i] > 0
		warnOfExceptions(report, fmt.Sprintf("lookup %q", s.Name), s.exceptEntries(e, shown[s.Name], data.Language))
	}
	return demoted, nil
}

// eachListed calls visit with what each lookup, were it alone, would answer in each example.
func (m *matcher) eachListed(ctx context.Context, data *sdk.Training, visit func(*sdk.Utterance, []match)) error {
	s := search{matcher: m}
	for i := range data.Utterances {
		if err := ctx.Err(); err != nil {
			return err
		}
		u := &data.Utterances[i]
		s.matches = s.matches[:0]
		s.findEntries(u.Tokens)
		slices.SortStableFunc(s.matches, func(a, b match) int { return a.rule - b.rule })
		for rest := s.matches; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].rule == rest[0].rule {
				n++
			}
			visit(u, s.keepLongest(u, rest[:n]))
			rest = rest[n:]
		}
	}
	return nil
}

// isPlain reports whether the examples mostly use an entry as something other than a value. Where
// it is part of an annotation, or another entity, the learner's span wins anyway.
func (u *uses) isPlain() bool {
	return u.times[unlabelled]+u.times[overruns] > u.times[agrees]+u.times[cuts]
}

// againstLookup says why the entries that no example has cannot be trusted either, if that is so.
func (e *evidence) againstLookup(shown bool) string {
	// Fewer ordinary words than this are a few bad entries, which are set aside one by one.
	const many = 10
	var right, plain, misfit []string
	for _, use := range e.texts {
		switch {
		case use.times[cuts]+use.times[overruns] > use.times[agrees]:
			misfit = append(misfit, use.text)
		case use.times[agrees] > 0:
			right = append(right, use.text)
		case use.isPlain() && !lexicon.IsStopWord(use.folded):
			plain = append(plain, use.text)
		}
	}
	switch {
	case len(misfit) > 1 && len(misfit) > len(right):
		return fmt.Sprintf("its entries mostly begin or end elsewhere than the annotations, such as %.40q; list whole values",
			misfit[:2])
	case len(plain) >= many && (shown && len(plain) > len(right) || e.matchesMost()):
		return fmt.Sprintf("the examples leave %d of its entries unlabelled, such as %.40q; remove those, or annotate them",
			len(plain), plain[:3])
	}
	return ""
}

// exceptEntries leaves to the learner the entries that the examples, or else the language, show to be
// ordinary words, like "may" in a list of names. It returns them.
func (s *source) exceptEntries(e *evidence, shown bool, language string) []string {
	english := language == "" || strings.EqualFold(strings.Split(language, "-")[0], "en")
	var texts []string
	// A capital can tell a name from the word, if the list writes one and no example shows otherwise.
	capitalTells, common := map[string]bool{}, map[string]bool{}
	for _, entry := range s.entries {
		text, capital := nlu.FoldPhrase(entry), lexicon.IsCapitalised(entry)
		use := e.byText[text]
		if english && (lexicon.IsStopWord(text) || capital && isEverydayWord(text)) && !common[text] {
			common[text], texts = true, append(texts, text)
		}
		if capital && text != "i" && (common[text] || use != nil) {
			capitalTells[text] = use == nil || !shown || use.capitalised+use.times[overruns] == 0
		}
	}
	if 2*len(texts) > len(s.entries) && shown {
		texts = nil // such words are what the list is for
	}
	// A common word that the examples only ever annotate is a value, unless a capital marks it there.
	texts = slices.DeleteFunc(texts, func(text string) bool {
		use := e.byText[text]
		return use != nil && use.times[agrees] > 0 && use.times[unlabelled] == 0 && !lexicon.IsCapitalised(use.text)
	})
	for _, use := range e.texts {
		if shown && use.isPlain() {
			texts = append(texts, use.folded)
		}
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	for _, text := range texts {
		if capitalTells[text] {
			s.Capitalised = append(s.Capitalised, text)
		} else {
			s.Except = append(s.Except, text)
		}
	}
	return texts
}

func warnOfExceptions(report sdk.Reporter, rule string, texts []string) {
	if n := len(texts); n > 0 {
		report.Warn(fmt.Sprintf("%s is only a hint for %d of its matches, such as %.40q: "+
			"they are common words, or the examples mostly do not annotate them so", rule, n, texts[:min(n, 4)]))
	}
}

// isEverydayWord is true of English words that lists of people, places and brands often hold, and
// that anyone may say to a bot about something else.
func isEverydayWord(word string) bool {
	switch word {
	case "nice", "good", "best", "well", "fine", "great", "happy", "sure", "ok", "okay", "yes", "no", "not", "hi", "hello",
		"hey", "bye", "thanks", "help", "hope", "love", "why", "how", "who", "when", "where", "here", "now", "then", "soon",
		"next", "long", "more", "much", "many", "all", "new", "go", "get", "say", "see", "make", "take", "tell", "man",
		"day", "early", "reading", "split", "mobile", "bill", "mark", "page", "price", "chance", "normal", "made":
		return true
	}
	return false
}
