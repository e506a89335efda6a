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
		m, err := newMatcher(ctx, data.Tokenizer, sources, p.CaseSensitive)
		if err != nil {
			return sdk.Fitted{}, err
		}
		m.PerWord = m.Longest <= 1 && !slices.ContainsFunc(m.patterns, func(p rulePattern) bool { return !p.staysInWord() })
		if err := m.eachHint(ctx, &data.Batch, func(_, rule, place int) { m.Rules[rule].Hints[place] = true }); err != nil {
			return sdk.Fitted{}, err
		}
		var used []source
		for i, s := range sources {
			if m.Rules[i].Hints[0] {
				used = append(used, s)
			}
		}
		if len(used) == len(sources) {
			state, err := m.pack()
			return sdk.Fitted{State: state, Names: m.hintNames(), PerWord: m.PerWord}, err
		}
		sources = used
	}
	return sdk.Fitted{}, sdk.ErrIdle
}

// reviewHints drops the regexes that match nearly everything, which would drown the others of their name.
func (p *plugin) reviewHints(ctx context.Context, data *sdk.Training, s *source) error {
	var kept []written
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
func (m *matcher) eachHint(ctx context.Context, batch *sdk.Batch, mark func(token, rule, place int)) error {
	s := search{matcher: m}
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
		if !m.PerWord {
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

func (p *plugin) Featurize(ctx context.Context, batch *sdk.Batch) ([]float32, error) {
	rules := p.loaded.Rules
	columns, width := make([][2]int, len(rules)), 0
	for i, rule := range rules {
		for place, used := range rule.Hints {
			if used {
				columns[i][place] = width
				width++
			}
		}
	}
	rows := make([]float32, batch.Tokens()*width)
	err := p.loaded.eachHint(ctx, batch, func(token, rule, place int) {
		if rules[rule].Hints[place] {
			rows[token*width+columns[rule][place]] = 1
		}
	})
	return rows, err
}
