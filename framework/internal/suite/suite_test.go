package suite

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

var mistakes = map[string]string{
	"":                                    "s.yaml: the suite checks nothing",
	"# soon\nmodel: a.nlu":                "the suite checks nothing",
	"- text: hi":                          "s.yaml:1: a suite must be a map",
	"model: a\nflors: {slots.f1: 1}":      `s.yaml:2: unknown key "flors" in a suite; did you mean "floors"?`,
	"floors:":                             "s.yaml:1: floors names no score",
	"floors: {slots: {}}":                 "floors names no score",
	"floors: {slots.f2: 0.5}":             `did you mean "slots.f1"?`,
	"floors: {slots.labels.city: 0.5}":    "then .precision, .recall or .f1",
	"floors: {slot.labels.city.f1: 0.5}":  "write intents.labels.LABEL or slots.labels.LABEL",
	"floors: {slots.f1: 90}":              "write 90% as 0.9",
	"floors: {slots.f1: nan}":             "from 0 to 1",
	"floors: {slots.f1: }":                "from 0 to 1",
	"floors: &a {slots: *a}":              "contain themselves",
	"model: a\nmodel: b":                  `s.yaml:2: "model" is already given on line 1`,
	"baseline: b\n---\nbaseline: c":       "s.yaml:3: a suite is one YAML document",
	"model: a\ndata: {train: b}":          "either loads a model or trains one",
	"data: {test: []}":                    "data.test must be text",
	"baseline: {max_drop: 0.1}":           "the baseline needs a file",
	"baseline: {file: b, max_broken: .5}": "must be a number of utterances",
	"baseline: {file: b, maxdrop: 1}":     `did you mean "max_drop"?`,
	"reference_time: today":               "write reference_time like",
	"utterances: []":                      "utterances must be a list",
	"utterances:\n- hello":                "s.yaml:2: an utterance must be a map",
	"utterances:\n- text: hi":             "s.yaml:2: the utterance expects nothing",
	"utterances:\n- intent: hi":           "the utterance has no text",
	"utterances:\n- text: [a](b) c\n":     "needs quotes",

	"utterances: [{text: hi, intnet: greet}]":                `did you mean "intent"?`,
	"utterances: [{text: hi, expected_slot: a}]":             "the utterance expects nothing",
	"utterances: [{text: hi, expected_intents: {a: b}}]":     "each of expected_intents must be text",
	"utterances: [{text: hi, segments: true}]":               "segments must list the intent of each request",
	"utterances: [{text: hi, segments: [{}]}]":               "the segment expects nothing",
	"utterances: [{text: hi, segments: [{segments: [a]}]}]":  `unknown key "segments" in a segment`,
	"utterances: [{text: hi, intent: }]":                     "intent is empty",
	"utterances: [{text: hi, slots: }]":                      "{} means none",
	"utterances: [{text: hi, slots: {city: }}]":              "the value of city is empty",
	"utterances: [{text: hi, fallback: }]":                   "must be true or false",
	"utterances: [{text: hi, intent: a, fallback: true}]":    "contradicts",
	"utterances: [{text: 'to [Rome](city', intent: a}]":      "never closed",
	"utterances: [{text: '[Rome](city)', slots: {city: R}}]": "annotations already",
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range mistakes {
		if _, err := parse("s.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func mustParse(t *testing.T, text string) *Suite {
	t.Helper()
	s, err := parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// example reads "intent: annotated text".
func example(line string) nlu.Example {
	intent, text, _ := strings.Cut(line, ": ")
	e, _ := formats.Annotated(text)
	e.Intent = intent
	return e
}

// frame reads the same form. An intent that ends in "?" falls back.
func frame(line string) nlu.Frame {
	e := example(line)
	f := nlu.Frame{Text: e.Text, Tokens: nlu.Words.Split(e.Text)}
	if intent, unsure := strings.CutSuffix(e.Intent, "?"); intent != "" {
		f.Intent, f.Ranking = nlu.Intent{Name: intent}, []nlu.Intent{{Name: intent}}
		if unsure {
			f.Intent.Name = nlu.Fallback
		}
	}
	for _, span := range e.Spans {
		f.Slots = append(f.Slots, nlu.Slot{Span: span})
	}
	return f
}

func TestUtterances(t *testing.T) {
	for _, c := range [][3]string{
		{"text: hi, intent: no", "no: hi", ""},
		{"text: hi, intent: greet", "bye: hi", "wanted intent greet, got bye"},
		{"text: hi, intent: greet", "greet?: hi", "wanted intent greet, got nlu_fallback (best guess greet)"},
		{"text: hi, intent: greet", "greet: [hi](word)", ""},
		{"text: hi, fallback: true", "greet?: hi", ""},
		{"text: hi, fallback: yes", "greet: hi", "wanted intent nlu_fallback, got greet"},
		{"text: hi, fallback: false", ": hi", "wanted an intent, got none"},
		{"text: hi, slots: {}", "greet: [hi](word)", `also found word "hi"`},
		{"text: a b, slots: {x: [b, a]}", ": [a](x) [b](x)", ""},
		{"text: a a, slots: {x: a}", ": [a](x) [a](x)", `also found x "a"`},
		{"text: NYC, slots: {city: New York}", ": [NYC](city:New York)", ""},
		{"text: NYC, slots: {city: New York}", ": [NYC](city)", `missed city "New York"; also found city "NYC"`},
		{
			"text: NYC, slots: {city: NYC}", `: [NYC]{"entity":"city","role":"to"}`,
			`missed city "NYC"; also found city:to "NYC"`,
		},
		{"text: six, slots: {n: 6.0}", `: [six]{"entity":"n","value":6}`, ""},
		{"text: '7', slots: {code: 007}", ": [7](code:7)", `missed code "007"; also found code "7"`},
		{"text: 'a [a](x)'", ": a [a](x)", ""},
		{"text: 'a [a](x)'", ": [a](x) a", `missed x "a"; also found x "a"`},
		{"text: '[m](size:medium)'", ": [m](size:metre)", `missed size "m" = medium; also found size "m" = metre`},
	} {
		u := mustParse(t, "utterances: [{"+c[0]+"}]").utterances[0]
		if got := u.faults(new(frame(c[1]))); got != c[2] {
			t.Errorf("%s, answered %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func divided() *nlu.Frame {
	f := frame("fly: hi and to [Rome](city)")
	f.Segments = []nlu.Segment{new(frame("greet: hi")).SegmentAt(0), new(frame("fly: to [Rome](city)")).SegmentAt(7)}
	return &f
}

func TestSegments(t *testing.T) {
	for segments, want := range map[string]string{
		"[greet, fly]": "",
		"[{text: hi}, {text: 'to [Rome](city)', intent: fly}]": "",
		"[greet, {slots: {city: Rome}}]":                       "",
		"[fly]":                                                `wanted 1 segment(s), got 2: greet "hi", fly "to Rome"`,
		"[greet, stay]":                                        "segment 2: wanted intent stay, got fly",
		"[greet, {slots: {}}]":                                 `segment 2: also found city "Rome"`,
		"[{text: hi and}, fly]":                                `segment 1: wanted the text "hi and", got "hi"`,
	} {
		u := mustParse(t, "utterances: [{text: hi and to Rome, segments: "+segments+"}]").utterances[0]
		if got := u.faults(divided()); got != want {
			t.Errorf("%s: got %q, want %q", segments, got, want)
		}
	}
}

func TestBaselineKeepsAnAnswerForEachWayOfAsking(t *testing.T) {
	s := mustParse(t, `utterances:
- {text: Ana, fallback: true}
- {text: Ana, expected_slot: name, slots: {name: Ana}}
- {text: hi and to Rome, segments: [greet, {slots: {city: Rome}}]}`)
	a := answers{utterances: s.utterances, pinned: []nlu.Frame{frame("a?: Ana"), frame("b: [Ana](name)"), *divided()}}
	var file strings.Builder
	if err := a.baseline().write(&file); err != nil {
		t.Fatal(err)
	}
	old, err := parseBaseline("b.json", []byte(file.String()))
	if err != nil {
		t.Fatal(err)
	}
	for i, u := range s.utterances {
		if saved, ok := old.frame(&a.pinned[i], u.asks()); !ok || u.faults(&saved) != "" {
			t.Errorf("utterance %d came back as %+v from %s", i+1, saved, &file)
		}
	}
}

// answered pairs lines: each example, then the model's frame for it.
func answered(lines ...string) (a answers) {
	for i := 0; i < len(lines); i += 2 {
		a.test, a.frames = append(a.test, example(lines[i])), append(a.frames, frame(lines[i+1]))
	}
	a.scores = new(score.Of(a.test, a.frames))
	return a
}

// outcome gives the names of the checks that failed, or the error.
func outcome(t *testing.T, suite string, a answers, old baseline) string {
	t.Helper()
	r, err := mustParse(t, suite).judge(a, old, true)
	if err != nil {
		return err.Error()
	}
	var failed []string
	for _, c := range r.Checks {
		if !c.Passed {
			failed = append(failed, c.Name)
		}
	}
	if len(r.Checks) == 0 || r.Passed != (len(failed) == 0) {
		t.Errorf("%s: %+v", suite, r)
	}
	return strings.Join(failed, " ")
}

func TestFloors(t *testing.T) {
	a := answered("fly: to [Rome](to.city)", "fly: to [Rome](to.city)", "greet: hi", "fly?: [hi](name)")
	for suite, want := range map[string]string{
		"floors: {intents.accuracy: 0.5, slots: {recall: 1, f1: 0.7}}": "slots.f1",
		"floors: {slots.labels.to.city.f1: 1}":                         "",
		"floors: {intents.labels.*.recall: 0.9}":                       "intents.labels.greet.recall",
		"floors: {intents.labels: {'*.recall': 0.9, greet.recall: 0}}": "",
		"ceilings: {intents.fallback_rate: 0.4}":                       "intents.fallback_rate",
		"\nfloors: {intents.labels.gret.f1: 0}": `s.yaml:2: intents.labels.gret.f1: ` +
			`the test data has no example of "gret"; did you mean "greet"?`,
		"floors: {slots.labels.name.recall: 0}": `s.yaml:1: slots.labels.name.recall: ` +
			`the test data has no example of "name"; choose from to.city`,
		"\ufefffloors:\r\n  sentence_accuracy: &x 0.6\r\n  slots.f1: *x\r\n": "sentence_accuracy",
	} {
		if got := outcome(t, suite, a, nil); got != want {
			t.Errorf("%s: got %q, want %q", suite, got, want)
		}
	}
	for _, name := range []string{
		"slots.token_accuracy", "slots.labels.*.f1", "intents.fallback_rate", "intents.labels.greet.f1",
	} {
		if got := outcome(t, "floors: {"+name+": 0}", answered("greet: hi", ": [hi](name)"), nil); !strings.Contains(got,
			"cannot be measured") {
			t.Errorf("%s, with nothing to measure: got %q", name, got)
		}
	}
}

func TestBaselineUsesTheTextsThatBothHave(t *testing.T) {
	old := answered("a: one", "a: one", "a: two", "b: two", "a: gone", "a: gone").baseline()
	const strict = "baseline: b.json"
	all := "intents.accuracy intents.accuracy_after_fallback sentence_accuracy sentence_accuracy_after_fallback"
	for _, c := range []struct {
		why, suite, want string
		now              answers
	}{
		{"a hard new text is no drop", strict, "", answered("a: one", "a: one", "a: new", "b: new")},
		{"easy new texts hide none", strict, all, answered("a: one", "b: one", "a: x", "a: x", "a: y", "a: y")},
		{"a new label holds for both", strict, all, answered("b: two", "a: two")},
		{
			"a fallback is a drop", strict,
			"intents.accuracy_after_fallback sentence_accuracy_after_fallback", answered("a: one", "a?: one"),
		},
		{"so is losing the intents", strict, "intents.accuracy intents.accuracy_after_fallback", answered("a: one", ": one")},
		{"a drop may be allowed", "baseline: {file: b, max_drop: 0.5}", "", answered("a: one", "b: one", "a: two", "b: two")},
		{"a fix makes up for a break", strict, "", answered("a: one", "b: one", "a: two", "a: two")},
		{
			"unless breaks count", "baseline: {file: b, max_broken: 0}",
			"broken utterances", answered("a: one", "b: one", "a: two", "a: two"),
		},
		{
			"fewer fallbacks are better", "baseline: {file: b, max_drop: {intents.fallback_rate: 0}}",
			"intents.fallback_rate", answered("a: one", "a?: one"),
		},
		{
			"nothing in common", strict,
			"s.yaml:1: b.json has none of the texts that are tested; run with --update-baseline", answered("a: x", "a: x"),
		},
	} {
		if got := outcome(t, c.suite, c.now, old); got != c.want {
			t.Errorf("%s: got %q, want %q", c.why, got, c.want)
		}
	}
}

// Every later release must open this file, and find the same answers in it.
func TestBaselineOfVersion1(t *testing.T) {
	const fixture = "testdata/baseline-v1.json"
	old, err := readBaseline(fixture)
	if err != nil {
		t.Fatal(err)
	}
	again := baseline{}
	for _, u := range mustParse(t, `utterances:
- {text: fly to NYC, intent: fly, slots: {"city:to#1": New York}}
- {text: hmm, fallback: true}
- {text: "open <when>?", intent: faq/hours}
- {text: six, slots: {number: 6}}`).utterances {
		saved, ok := old.frame(&nlu.Frame{Text: u.text}, "")
		if faults := u.faults(&saved); !ok || faults != "" {
			t.Errorf("%s: %s", u.text, faults)
		}
		again.add(answerOf(&saved, true))
	}
	path := filepath.Join(t.TempDir(), "b.json")
	if err := files.Write(path, again.write); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(path)
	if want, _ := os.ReadFile(fixture); string(got) != strings.ReplaceAll(string(want), "\r", "") {
		t.Errorf("written again, it is\n%s", got)
	}
}

var badBaselines = map[string]string{
	"":              "damaged",
	"{\n<<<<<<< a":  "b.json:2:",
	`{"name":"my"}`: "is not a baseline",
	`{"answers":{},"format":"nluhost-baseline","version":2}`:                                           "version 2",
	`{"format":"nluhost-baseline","version":1,"answers":[1]}`:                                          "damaged",
	`{"format":"nluhost-baseline","version":1,"answers":[{"text":"é","slots":[{"start":0,"end":2}]}]}`: "outside its text",
}

func TestBadBaselines(t *testing.T) {
	for text, want := range badBaselines {
		if _, err := parseBaseline("b.json", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// Whatever is read must either be refused or make at least one check.
func FuzzSuite(f *testing.F) {
	const saved = `{"format":"nluhost-baseline","version":1,` +
		`"answers":[{"text":"b","intent":"a","slots":[{"entity":"c","end":1}]}]}`
	for text := range mistakes {
		f.Add(text, saved)
	}
	for text := range badBaselines {
		f.Add("baseline: b", text)
	}
	f.Add("baseline: {file: b, max_drop: {slots.labels.*.f1: 0}}\nutterances: [{text: b, slots: {c: [b]}}]", saved)
	f.Fuzz(func(t *testing.T, suite, saved string) {
		s, suiteErr := parse("s.yaml", []byte(suite))
		old, baselineErr := parseBaseline("b.json", []byte(saved))
		if suiteErr != nil || baselineErr != nil {
			return
		}
		a := answered("a: [b](c)", "a: b")
		for _, u := range s.utterances {
			a.pinned = append(a.pinned, nlu.Frame{Text: u.text})
		}
		if r, err := s.judge(a, old, true); err == nil && (len(r.Checks) == 0 || r.WriteJUnit(io.Discard) != nil) {
			t.Errorf("got %+v", r)
		}
	})
}
