package values

import (
	"context"
	"slices"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

const (
	// An entity type is judged by at most mostExamples of its examples, and at least fewestTexts
	// different texts: one song called "Yesterday" does not make songs times.
	mostExamples = 500
	fewestTexts  = 3
)

// evidence counts how an entity type's examples can be read.
type evidence struct {
	examples int
	texts    map[string]bool
	// valued is set if the data gives the type values of its own, which must not be replaced.
	valued bool
	// fit counts the examples that could be of each kind, and plain those that plainly are.
	fit, plain [len(kindNames)]int
	// within counts those that plainly are one or part of one.
	within [len(kindNames)]int
}

// inferSlots finds the entity types whose examples show them to be of a kind. It turns off a guessed
// kind if the type of that name, such as the quantity in "2 pizzas", holds something else.
func (m *model) inferSlots(ctx context.Context, data *sdk.Training, guessed kinds) error {
	types := map[string]*evidence{}
	r := reader{model: m}
	for i := range data.Utterances {
		if err := ctx.Err(); err != nil {
			return err
		}
		u, parsed := &data.Utterances[i], false
		for _, span := range u.Spans {
			if _, settled := m.slots[span.Entity]; settled || namedKind(span.Entity)&^everydayKinds != 0 {
				continue
			}
			e := types[span.Entity]
			if e == nil {
				e = &evidence{texts: map[string]bool{}}
				types[span.Entity] = e
			}
			e.valued = e.valued || span.Value != nil && span.Value != any(nlu.Slice(u.Text, span.Start, span.End))
			if e.examples == mostExamples {
				continue
			}
			if !parsed {
				r.parse(u.Text)
				parsed = true
			}
			e.add(&r, span)
		}
	}
	for entity, e := range types {
		if named := namedKind(entity); e.mostlyOf(named) {
			delete(types, entity)
		} else if named != 0 {
			m.slots[entity], m.kinds = 0, m.kinds&^(guessed&declaredKind(entity))
		}
	}
	synonyms := map[string]bool{}
	for _, synonym := range data.Synonyms {
		delete(types, synonym.Entity)
		for _, text := range synonym.Texts {
			synonyms[nlu.Fold(text)] = true
		}
	}
	for entity, e := range types {
		for text := range e.texts {
			e.valued = e.valued || synonyms[text]
		}
		if set := e.verdict(m.kinds); set != 0 && !e.valued {
			m.slots[entity] = set
		}
	}
	return nil
}

func (e *evidence) add(r *reader, span nlu.Span) {
	text := nlu.Slice(r.text, span.Start, span.End)
	e.examples++
	e.texts[nlu.Fold(text)] = true
	start, end := r.atomsOf(span)
	var fit, plain kinds
	for _, reading := range r.chart.Readings {
		if reading.Start == start && reading.End == end {
			fit |= 1 << reading.Goal
		}
		// The "eighth" of "July eighth" is plainly a date.
		if reading.Start <= start && end <= reading.End && r.chart.Value(reading.Item).Sure() {
			plain |= 1 << reading.Goal
		}
	}
	within := plain
	plain &= fit
	// People spell out counts, but not postcodes and flight numbers.
	if slices.ContainsFunc([]rune(text), unicode.IsDigit) {
		plain &^= 1 << kindNumber
	}
	for k := range e.fit {
		e.fit[k] += int(fit >> k & 1)
		e.within[k] += int(within >> k & 1)
		e.plain[k] += int(plain >> k & 1)
	}
}

// mostlyOf reports whether half of the examples are, or are part of, a value of one of the kinds.
func (e *evidence) mostlyOf(set kinds) bool {
	for k, n := range e.within {
		if set.has(kind(k)) && 2*n >= e.examples {
			return true
		}
	}
	return false
}

// verdict returns the first of the wanted kinds that three quarters of the examples fit and half
// plainly are. For numbers a quarter will do, as only those in words count.
func (e *evidence) verdict(wanted kinds) kinds {
	for k := range kind(len(kindNames)) {
		share := 2
		if k == kindNumber {
			share = 4
		}
		if wanted.has(k) && len(e.texts) >= fewestTexts && 4*e.fit[k] >= 3*e.examples && share*e.plain[k] >= e.examples {
			return 1 << k
		}
	}
	return 0
}
