package rules

import (
	"context"
	"slices"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// Fit makes hints of the rules that can teach a learner something, since every hint costs time in
// every parse. A lone keyword adds nothing to the words that the learner reads anyway, and it cannot
// weigh a rule that matches no example.
func (p *plugin) Fit(ctx context.Context, data *sdk.Training) (sdk.Fitted, error) {
	sources, err := p.sources(data, data.Reporter)
	if err != nil {
		return sdk.Fitted{}, err
	}
	shared, err := newLookups(ctx, data, sources)
	if err != nil {
		return sdk.Fitted{}, err
	}
	sources = slices.DeleteFunc(sources, func(s source) bool {
		return len(s.entries) == 0 && len(s.regexes) == 1 && s.regexes[0].compiled.isKeyword()
	})
	for i := range sources {
		if err := p.reviewHints(ctx, data, &sources[i]); err != nil {
			return sdk.Fitted{}, err
		}
	}
	sources = slices.DeleteFunc(sources, source.isEmpty)
	// A second round, without the rules that never matched, may find that the rest are per word.
	for len(sources) > 0 {
		m, err := newMatcher(shared, sources, p.CaseSensitive)
		if err != nil {
			return sdk.Fitted{}, err
		}
		crossesWords := func(p rulePattern) bool { return !p.staysInWord() }
		m.PerWord = m.Longest <= 1 && !slices.ContainsFunc(m.patterns, crossesWords)
		use := func(_, rule, place int) { m.Rules[rule].Hints[place] = true }
		if err := (&search{matcher: m}).eachHint(ctx, &data.Batch, use); err != nil {
			return sdk.Fitted{}, err
		}
		var used []source
		for i, s := range sources {
			if m.Rules[i].Hints[0] {
				used = append(used, s)
			}
		}
		if len(used) == len(sources) {
			state, assets, err := m.pack()
			return sdk.Fitted{State: state, Assets: assets, Names: m.hintNames(), PerWord: m.PerWord}, err
		}
		sources = used
	}
	return sdk.Fitted{}, sdk.ErrIdle
}

// reviewHints drops the regexes that match nearly everything, which would drown the others of their name.
func (p *plugin) reviewHints(ctx context.Context, data *sdk.Training, s *source) error {
	var kept []dataRegex
	for _, regex := range s.regexes {
		e, err := p.tryRegex(ctx, data, &regex)
		if err != nil {
			return err
		}
		if !e.matchesMost() {
			kept = append(kept, regex)
		} else if !s.isEntity { // of the others, Train tells
			data.Warn(regex.String() + matchesMost)
		}
	}
	s.regexes = kept
	return nil
}

func (m *matcher) hintNames() []string {
	var names []string
	for _, rule := range m.Rules {
		for place, used := range rule.Hints {
			if used {
				names = append(names, nlu.Tag{Label: nlu.Label{Entity: rule.Name}, Inside: place == 1}.String())
			}
		}
	}
	return names
}

// eachHint calls mark for each token of each match; place is 0 for a match's first token and 1 for the rest.
func (s *search) eachHint(ctx context.Context, batch *sdk.Batch, mark func(token, rule, place int)) error {
	visit := func(u *sdk.Utterance) {
		for _, found := range s.find(u) {
			first, last := found.span().Covered(u.Tokens)
			for i := first; i < last; i++ {
				mark(u.First+i, found.rule, min(i-first, 1))
			}
		}
	}
	alone := sdk.Utterance{Tokens: make([]nlu.Token, 1)}
	for i := range batch.Utterances {
		if err := ctx.Err(); err != nil {
			return err
		}
		u := &batch.Utterances[i]
		if !s.PerWord {
			visit(u)
			continue
		}
		for j, token := range u.Tokens {
			alone.Text, alone.First = token.Text, u.First+j
			alone.Tokens[0] = nlu.Token{Text: token.Text, End: utf8.RuneCountInString(token.Text)}
			visit(&alone)
		}
	}
	return nil
}

func hintColumns(rules []rule) (columns [][2]int, width int) {
	columns = make([][2]int, len(rules))
	for i, rule := range rules {
		for place, used := range rule.Hints {
			if used {
				columns[i][place] = width
				width++
			}
		}
	}
	return columns, width
}

func (p *plugin) Featurize(ctx context.Context, batch *sdk.Batch) ([]float32, error) {
	s := p.borrowSearch()
	defer p.returnSearch(s)
	rows := make([]float32, batch.Tokens()*p.width)
	err := s.eachHint(ctx, batch, func(token, rule, place int) {
		if s.Rules[rule].Hints[place] {
			rows[token*p.width+p.columns[rule][place]] = 1
		}
	})
	return rows, err
}
