package rules

import (
	"context"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// reviewRegexes leaves a source with the regexes that may answer. Each stands or falls alone.
func (p *plugin) reviewRegexes(ctx context.Context, data *sdk.Training, s *source) error {
	if len(s.regexes) == 0 {
		return nil
	}
	shown := annotated(data)[s.Name]
	var kept []dataRegex
	for _, regex := range s.regexes {
		e, err := p.tryRegex(ctx, data, &regex)
		if err != nil {
			return err
		}
		v := weighRegex(regex, e, shown)
		switch contradicts := v.contradicts(); {
		case contradicts && e.matchesMost():
			data.Warn(regex.String() + matchesMost)
		case contradicts:
			data.Warn(fmt.Sprintf("%s is only a hint: it matches %.40q, %s; make it narrower, or annotate what it matches",
				regex, v.example, v.reason))
		default:
			kept, s.Except = append(kept, regex), append(s.Except, v.except...)
			warnOfExceptions(data.Reporter, regex.String(), v.except)
		}
	}
	s.regexes = kept
	return nil
}

// tally counts the matches that speak for and against a regex. An excepted text counts once at most.
type tally struct {
	right, wrong    int
	except          []string
	example, reason string
}

// contradicts forgives one slip among several annotations, and one in ten.
func (t tally) contradicts() bool {
	const rightPerSlip = 10
	return t.wrong > 0 && t.wrong >= t.right || t.wrong > 1 && rightPerSlip*t.wrong > t.right
}

// weighRegex sums up the evidence; shown says whether any example annotates the regex's type.
func weighRegex(regex dataRegex, e *evidence, shown bool) tally {
	reasons := [verdicts]string{
		unlabelled: "which the examples leave unlabelled", cuts: "which is only part of an annotation",
		overruns: "which runs past an annotation", otherType: "where the examples have another entity",
	}
	var s tally
	anyWords := !spellsOut(regex.compiled.tree)
	for _, use := range e.texts {
		times := use.times
		// With no annotations, the lack of one says nothing, unless any word at all would match.
		if !shown && (!anyWords || !isOrdinary(use.text)) {
			times[agrees], times[unlabelled] = times[unlabelled], 0
		}
		s.right += times[agrees]
		wrong := times[unlabelled] + times[cuts] + times[overruns] + times[otherType]
		if wrong == 0 {
			continue
		}
		// A rare text may be someone's secret, so it is stored only if the pattern has it anyway.
		spelled := !anyWords && strings.Contains(nlu.Fold(regex.Pattern), use.folded)
		if wrong > times[agrees] && (spelled || use.seen.Common()) {
			s.except, wrong = append(s.except, use.folded), oneIf(!spelled)
		}
		s.wrong += wrong
		if s.example == "" && wrong > 0 {
			times[agrees] = 0
			s.example, s.reason = use.text, reasons[slices.Index(times[:], slices.Max(times[:]))]
		}
	}
	return s
}

// isOrdinary reports whether a text could be any words: it is no number, code or abbreviation.
func isOrdinary(text string) bool {
	return !strings.ContainsFunc(text, unicode.IsDigit) &&
		strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) && !unicode.IsUpper(r) })
}

// tryRegex settles whether case counts for a regex, and returns what the examples then show of it.
func (p *plugin) tryRegex(ctx context.Context, data *sdk.Training, regex *dataRegex) (*evidence, error) {
	loose, err := gatherEvidence(ctx, data, regex.compiled, regex.Name)
	if err != nil || p.CaseSensitive {
		return loose, err
	}
	exact, err := compile(regex.Pattern, dialect{caseSensitive: true})
	if err != nil || !exact.meansCase() {
		return loose, err
	}
	strict, err := gatherEvidence(ctx, data, exact, regex.Name)
	if err != nil {
		return nil, err
	}
	// Examples that annotate it in small letters overrule the look of a pattern.
	if gained := loose.total(agrees) - strict.total(agrees); gained > 0 && gained > loose.stray-strict.stray {
		return loose, nil
	}
	regex.compiled, regex.stored = exact, "(?-i)"+regex.Pattern
	return strict, nil
}

func gatherEvidence(ctx context.Context, data *sdk.Training, p *pattern, entity string) (*evidence, error) {
	s := search{matcher: &matcher{header: header{Rules: []rule{{}}}, patterns: []rulePattern{{pattern: p}}}}
	e := &evidence{words: data.Tokens()}
	for i := range data.Utterances {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		u := &data.Utterances[i]
		for _, m := range s.choose(u) {
			e.add(u, m, entity)
		}
	}
	return e, nil
}

// meansCase reports whether capitals are what tells a pattern's matches from ordinary words, as in
// [A-Z]{3}, [A-Z][a-z]+ and US|IT. In [A-Z]{2}\d{3} the digits do that, and people type ab123.
// The pattern must have been compiled with case.
func (p *pattern) meansCase() bool {
	var capitalClass, capital, small, spaced bool
	for _, inst := range p.prog.Inst {
		if inst.Op < syntax.InstRune {
			continue
		}
		spaced = spaced || capitalClass && inst.MatchRune(' ')
		if len(inst.Rune) == 1 {
			folds := syntax.Flags(inst.Arg)&syntax.FoldCase != 0
			capital = capital || !folds && unicode.IsUpper(inst.Rune[0])
			small = small || folds || unicode.IsLower(inst.Rune[0])
			continue
		}
		for bounds := range slices.Chunk(inst.Rune, 2) {
			for _, r := range []rune{bounds[0], bounds[1], 'A'} {
				lower := unicode.ToLower(r)
				capitalClass = capitalClass || unicode.ToUpper(lower) == r && inst.MatchRune(r) && !inst.MatchRune(lower)
			}
		}
	}
	if everyMatchHas(p.tree, isDigits) {
		return spaced // [A-Z]{2} \d+ would match "at 10"
	}
	return capitalClass || capital && !small
}

// everyMatchHas reports whether each match of a tree uses a literal or a class that passes a test.
func everyMatchHas(re *syntax.Regexp, test func(*syntax.Regexp) bool) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass:
		return test(re)
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !everyMatchHas(sub, test) })
	}
	return (needsAll(re) || re.Name == markAhead || re.Name == markBehind) &&
		slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return everyMatchHas(sub, test) })
}

func isDigits(re *syntax.Regexp) bool {
	if re.Op == syntax.OpLiteral {
		return slices.ContainsFunc(re.Rune, unicode.IsDigit)
	}
	return !slices.ContainsFunc(re.Rune, func(r rune) bool { return !unicode.IsDigit(r) })
}

// spellsOut reports whether every match has some character that the pattern names, or one of a few.
func spellsOut(tree *syntax.Regexp) bool {
	const few = 15
	return everyMatchHas(tree, func(re *syntax.Regexp) bool {
		if re.Op == syntax.OpLiteral {
			return strings.TrimSpace(string(re.Rune)) != ""
		}
		size := 0
		for bounds := range slices.Chunk(re.Rune, 2) {
			size += int(bounds[1]-bounds[0]) + 1
		}
		return size <= few && !slices.Contains(re.Rune, ' ')
	})
}
