package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/report"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	shownErrors = 10
	// shownText is how much of an utterance a row of errors has room for.
	shownText = 60
)

// listedError is a mistake as eval --folds lists it.
type listedError struct {
	Text       string  `json:"text"`
	Labelled   string  `json:"labelled"`
	Predicted  string  `json:"predicted"`
	Confidence float64 `json:"confidence"`
	File       string  `json:"file"`
	Line       int     `json:"line"`
}

func (a *app) printEvaluation(e *host.Evaluation, f *evalFlags) error {
	var errs []listedError
	if f.folds > 0 {
		errs = listErrors(e)
	}
	if a.json {
		return a.printJSON(struct {
			*host.Evaluation
			Folds  int           `json:"folds,omitzero"`
			Errors []listedError `json:"errors,omitzero"`
		}{e, f.folds, errs})
	}
	rows := scoreRows(e.Scores)
	switch {
	case f.folds > 0:
		rows[0][2] = fmt.Sprintf("in %d folds", f.folds)
	case e.LeftOut > 0:
		rows[0][2] = fmt.Sprintf("without %d that the model was trained on", e.LeftOut)
	case f.trainingData:
		rows[0][2] = "training texts included: this shows fit, and is not a test"
	case e.TrainedOn > 0:
		rows[0][2] = fmt.Sprintf("%d of them also in the training data", e.TrainedOn)
	}
	if entities := slices.Sorted(maps.Keys(e.UnscoredValues)); len(entities) > 0 {
		note := "Not scored, since the data never annotates them: values of " + strings.Join(entities, ", ")
		rows = append(rows, nil, []string{note})
	}
	return a.printTable(append(rows, errorRows(errs)...)...)
}

func scoreRows(s host.Scores) [][]string {
	rows := [][]string{{"examples", fmt.Sprint(s.Examples), ""}}
	sentences := []string{"sentence accuracy", percent(s.SentenceAccuracy), ""}
	if s.Intents.Examples > 0 {
		both := func(after float64) string { return "before fallback; " + percent(after) + " after" }
		rows = append(rows,
			[]string{"intent accuracy", percent(s.Intents.Accuracy), both(s.Intents.AccuracyAfterFallback)},
			[]string{"fallback rate", percent(s.Intents.FallbackRate), ""})
		sentences[2] = both(s.SentenceAccuracyAfterFallback)
	}
	if s.Slots.Support+s.Slots.Found > 0 {
		rows = append(rows,
			[]string{"slot precision", percent(s.Slots.Precision), ""},
			[]string{"slot recall", percent(s.Slots.Recall), ""},
			[]string{"slot F1", percent(s.Slots.F1), s.Slots.Scheme},
			[]string{"token accuracy", percent(s.Slots.TokenAccuracy), ""})
	}
	return append(rows, sentences)
}

func listErrors(e *host.Evaluation) []listedError {
	errs := []listedError{}
	for _, m := range score.Mistakes(e.Scored()) {
		text, at := m.Example.Text, m.Example.Source
		labelled, predicted := m.Example.Intent, m.Guess
		if !m.WrongIntent {
			labelled, predicted = showSpans(text, m.Missed), showSpans(text, m.Spurious)
		}
		errs = append(errs, listedError{text, labelled, predicted, m.Confidence, at.File, at.Line})
	}
	return errs
}

func showSpans(text string, spans []nlu.Span) string {
	shown := make([]string, len(spans))
	for i, span := range spans {
		shown[i] = fmt.Sprintf("[%s](%s)", nlu.Slice(text, span.Start, span.End), span.Label)
	}
	return strings.Join(shown, " ")
}

func errorRows(errs []listedError) [][]string {
	if len(errs) == 0 {
		return nil
	}
	rows := [][]string{
		nil, {fmt.Sprintf("The surest of %d errors, which are often wrong labels (--report has them all):", len(errs))}, nil,
		{"confidence", "labelled", "predicted", "text", "place"},
	}
	for _, e := range errs[:min(len(errs), shownErrors)] {
		rows = append(rows, []string{
			fmt.Sprintf("%10.2f", e.Confidence), report.Shorten(e.Labelled, shownText), report.Shorten(e.Predicted, shownText),
			report.Shorten(e.Text, shownText), nlu.Source{File: e.File, Line: e.Line}.String(),
		})
	}
	return rows
}
