package conformance

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// flawed is a sound featurizer and tagger, but for the one flaw that it is given.
type flawed struct {
	Width int `json:"width" help:"Does nothing." min:"0" max:"9"`

	flaw string
	// calls counts the batches answered, and running those being answered now.
	calls, running atomic.Int32
	// release lets a plugin that ignores cancellation end with the test.
	release <-chan struct{}
}

func (f *flawed) Validate() error {
	switch f.flaw {
	case "needs an option":
		return &sdk.OptionError{Option: "width", Message: "set it"}
	case "divides by an option":
		_ = 1 / f.Width
	}
	return nil
}

func (f *flawed) learn(data *sdk.Training) ([]byte, error) {
	switch f.flaw {
	case "fails":
		return nil, errors.New("no biscuits")
	case "idle":
		return nil, sdk.ErrIdle
	case "random":
		return []byte("v1 " + rand.Text()), nil
	case "needs data":
		_ = data.Utterances[0].Tokens[0]
	case "deaf":
		if len(data.Utterances) >= longJob {
			<-f.release
		}
	}
	return []byte("v1 state"), nil
}

func (f *flawed) Fit(_ context.Context, data *sdk.Training) (sdk.Fitted, error) {
	state, err := f.learn(data)
	return sdk.Fitted{State: state, Names: []string{"length"}, PerWord: true}, err
}

func (f *flawed) Train(_ context.Context, data *sdk.Training) (sdk.Trained, error) {
	state, err := f.learn(data)
	return sdk.Trained{State: state}, err
}

func (f *flawed) Load(state []byte) error {
	switch {
	case f.flaw == "trusting":
	case f.flaw == "slices its state" && string(slices.Clip(state)[:3]) == "v1 ":
	case f.flaw == "cannot load" || !strings.HasPrefix(string(state), "v1 "):
		return errors.New("unreadable")
	}
	return nil
}

func (f *flawed) Featurize(_ context.Context, batch *sdk.Batch) (rows []float32, _ error) {
	for _, u := range batch.Utterances {
		for i, token := range u.Tokens {
			switch f.flaw {
			case "wide":
				rows = append(rows, 1, 2)
			case "nan":
				rows = append(rows, float32(math.NaN()))
			case "contextual":
				rows = append(rows, float32(i))
			default:
				rows = append(rows, float32(len(token.Text)))
			}
		}
	}
	return rows, nil
}

func (f *flawed) Tag(_ context.Context, batch *sdk.Batch) (answers []sdk.Answer, _ error) {
	defer f.running.Add(-1)
	f.running.Add(1)
	for _, u := range batch.Utterances {
		a := sdk.Answer{Intents: []nlu.Intent{{Name: "greet", Confidence: 0.5}}}
		if len(u.Context.Intents) > 0 && f.flaw != "unheeding" {
			a.Intents[0].Name = u.Context.Intents[0]
		}
		f.spoil(&a, u, len(batch.Utterances))
		answers = append(answers, a)
	}
	if f.flaw == "short" && len(answers) > 0 {
		return answers[1:], nil
	}
	return answers, nil
}

func (f *flawed) spoil(a *sdk.Answer, u sdk.Utterance, batch int) {
	whole := nlu.Span{Label: nlu.Label{Entity: "all"}, End: utf8.RuneCountInString(u.Text)}
	switch f.flaw {
	case "bytes":
		whole.End = len(u.Text)
		a.Spans = append(a.Spans, whole)
	case "blank edges":
		a.Spans = append(a.Spans, whole)
	case "twice":
		a.Intents = append(a.Intents, a.Intents...)
	case "long ranking":
		for i := range nlu.MaxRanking {
			a.Intents = append(a.Intents, nlu.Intent{Name: fmt.Sprint(i)})
		}
	case "needs tokens":
		_ = u.Tokens[0]
	case "fixed buffer":
		_ = make([]int, 512)[len(u.Tokens)]
	case "batch norm":
		a.None = 1 / float64(max(batch, 1))
	case "shares scratch":
		if batch < largeBatch && f.calls.Add(1)%8 == 0 {
			time.Sleep(time.Millisecond)
		}
		a.None = float64(min(f.running.Load()-1, 1))
	}
}

func suiteFor(t *testing.T, flaw string) Suite {
	plugin := sdk.Plugin{Name: "flawed", Version: "1", Summary: "Has a flaw.", New: func() any {
		f := &flawed{Width: 1, flaw: flaw, release: t.Context().Done()}
		if flaw == "bad default" {
			f.Width = 10
		}
		return f
	}}
	suite := Suite{Plugin: plugin}
	switch flaw {
	case "no version":
		suite.Plugin.Version = ""
	case "deaf":
		suite.patience = 100 * time.Millisecond
	}
	return suite
}

func resultsOf(t *testing.T, suite Suite, status string) (results []Result) {
	t.Helper()
	err := suite.Run(t.Context(), func(r Result) {
		if r.Status == status {
			results = append(results, r)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func TestASoundPluginPasses(t *testing.T) {
	if failed := resultsOf(t, suiteFor(t, ""), Failed); failed != nil {
		t.Errorf("%+v", failed)
	}
}

func TestEachFlawFailsItsCheckAlone(t *testing.T) {
	for _, c := range []struct{ flaw, check, says string }{
		{"no version", "describes itself", "it has no version"},
		{"bad default", "describes its options", `option "width": its default: width: got 10, but need at most 9`},
		{"needs an option", "accepts the options given", "width: set it"},
		{"divides by an option", "validates any option", "with width=0"},
		{"fails", "learns from the data", "no biscuits"},
		{"random", "one seed gives one result", "part at byte"},
		{"cannot load", "loads its state", "unreadable"},
		{"wide", "answers in the right shape", "tokens of 1 dimensions"},
		{"nan", "answers in the right shape", "is NaN"},
		{"short", "answers in the right shape", "answers for"},
		{"bytes", "answers in the right shape", "code points (not bytes)"},
		{"blank edges", "answers in the right shape", "white space at its edge"},
		{"twice", "answers in the right shape", `the intent "greet" twice`},
		{"long ranking", "answers in the right shape", "ranks 11 intents"},
		{"needs tokens", "takes empty batches", "utterances that have no tokens"},
		{"fixed buffer", "takes large batches", "an utterance of 10000 code points"},
		{"batch norm", "answers alike in any batch", "but on its own"},
		{"shares scratch", "answers side by side", "but beside other calls"},
		{"contextual", "keeps its per-word promise", "but within"},
		{"unheeding", "answers only allowed intents", `only "book_flight" is allowed`},
		{"trusting", "refuses a damaged state", "loaded unrelated bytes"},
		{"slices its state", "refuses a damaged state", "given the first 0 of its state's 8 bytes"},
		{"needs data", "survives data with no words", "index out of range"},
		{"deaf", "stops when cancelled", "still busy"},
	} {
		t.Run(c.flaw, func(t *testing.T) {
			t.Parallel()
			failed := resultsOf(t, suiteFor(t, c.flaw), Failed)
			if failed == nil {
				t.Fatal("it passed")
			}
			for _, r := range failed {
				if r.Check != c.check || r.Fix == "" || !strings.Contains(r.Detail+r.Fix, c.says) {
					t.Errorf("got %+v; want %q to say %q", r, c.check, c.says)
				}
			}
		})
	}
}

func TestAnIdleStageIsSkippedAloud(t *testing.T) {
	skipped := resultsOf(t, suiteFor(t, "idle"), Skipped)
	if last := skipped[len(skipped)-1]; last.Check != "learns from the data" || !strings.Contains(last.Detail, "--data") {
		t.Errorf("got %+v", skipped)
	}
}

func TestOneExampleIsEnoughData(t *testing.T) {
	suite := suiteFor(t, "")
	suite.Data = &nlu.Dataset{Examples: []nlu.Example{{Text: "hi"}}}
	if failed := resultsOf(t, suite, Failed); failed != nil {
		t.Errorf("%+v", failed)
	}
}

func TestWrongSettingsAreErrors(t *testing.T) {
	for setting, want := range map[string]string{
		"widht=1": `did you mean "width"`, "width=x": "need a number", "width": "OPTION=VALUE",
	} {
		suite := suiteFor(t, "")
		suite.Settings = []string{setting}
		if err := suite.Run(t.Context(), func(Result) {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", setting, err, want)
		}
	}
}
