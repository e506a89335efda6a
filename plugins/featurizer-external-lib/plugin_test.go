package externallib

import (
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

func example(text, entity string, start, end int) nlu.Example {
	return nlu.Example{Text: text, Spans: []nlu.Span{{Label: nlu.Label{Entity: entity}, Start: start, End: end}}}
}

func travel() *sdk.Training {
	return &sdk.Training{Batch: sdk.NewBatch(nlu.Words,
		example("to washington", "toloc.city_name", 3, 13),
		example("from new york", "fromloc.city_name", 5, 13),
		example("in washington", "state_name", 3, 13),
		example("flight 718", "flight_number", 7, 10),
	)}
}

// fit returns a function that gives a word's features by name.
func fit(t *testing.T, o options, data *sdk.Training) func(word string) map[string]float32 {
	t.Helper()
	fitted, err := (&featurizer{options: o}).Fit(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	return load(t, fitted)
}

func load(t *testing.T, fitted sdk.Fitted) func(word string) map[string]float32 {
	t.Helper()
	loaded := &featurizer{Runtime: sdk.Runtime{Assets: fitted.Assets}}
	if err := loaded.Load(fitted.State); err != nil {
		t.Fatal(err)
	}
	return func(word string) map[string]float32 {
		batch := sdk.NewBatch(nlu.Spaces, nlu.Example{Text: word})
		row, err := loaded.Featurize(t.Context(), &batch)
		if err != nil || len(row) != len(fitted.Names) {
			t.Fatalf("got %v, %v", row, err)
		}
		vector := map[string]float32{}
		for j, beta := range row {
			if beta != 0 {
				vector[fitted.Names[j]] = beta
			}
		}
		return vector
	}
}

func list(t *testing.T, content string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "names.txt")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func TestVectors(t *testing.T) {
	type vector = map[string]float32
	withLookup := travel()
	withLookup.Lookups = []nlu.Lookup{{Name: "city_name", Entries: []string{"Bern"}}}
	for name, c := range map[string]struct {
		options options
		data    *sdk.Training
		want    map[string]vector
	}{
		"derived groups": {options{MaskDigits: true}, withLookup, map[string]vector{
			"Washington": {"city_name_1": 2. / 3, "state_name_1": 1. / 3}, "york": {"city_name_2": 1},
			"to": {"O_set": 1}, "123": {"flight_number_1": 1}, "bern": {"city_name_1": 1}, "oslo": {},
		}},
		"own groups and weights": {
			options{
				Groups:  map[string][]string{"city": {"B-toloc.city_name"}, "state": {"B-state_name"}},
				Weights: map[string]float64{"state": 3},
			},
			travel(), map[string]vector{"washington": {"city": .25, "state": .75}, "718": {"other": 1}, "123": {}},
		},
		"a list as an editor saves it": {
			options{Lists: map[string][]string{"city_name": list(t, "\ufeffLÜBECK\r\n\r\n# ports\r\n Le Havre \r")}},
			travel(), map[string]vector{"lübeck": {"city_name_1": 1}, "havre": {"city_name_2": 1}, "ports": {}},
		},
		"a list in UTF-16": {
			options{Lists: map[string][]string{"city_name": list(t, "\xff\xfeU\x00l\x00m\x00")}},
			travel(), map[string]vector{"ulm": {"city_name_1": 1}},
		},
		"the preset": {options{Preset: "atis"}, travel(), map[string]vector{
			"kalamazoo": {"city_name_1": 1}, "PDX": {"airport_code": 1},
			"washington": {
				"city_name_1": 4. / 14, "state_name_1": 3. / 14, "airport_name_1": 4. / 14, "airport_name_2": 3. / 14,
			},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			features := fit(t, c.options, c.data)
			for word, want := range c.want {
				if got := features(word); !maps.EqualFunc(got, want, near) {
					t.Errorf("%s: got %v, want %v", word, got, want)
				}
			}
		})
	}
}

func near(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }

func TestStoredStates(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	names := strings.Fields("O_set city_name_1 city_name_2 flight_number_1 flight_number_2 state_name_1 state_name_2")
	for name, assets := range map[string]map[string][]byte{
		"version1.state": nil,
		"version2.state": {"words": read("version2.words")},
	} {
		got := load(t, sdk.Fitted{State: read(name), Assets: assets, Names: names})("Washington")
		if want := (map[string]float32{"city_name_1": 2. / 3, "state_name_1": 1. / 3}); !maps.EqualFunc(got, want, near) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestRareWordsAreNotInTheState(t *testing.T) {
	data := travel()
	data.Lookups = []nlu.Lookup{{Name: "city_name", Entries: []string{"Bern"}}}
	fitted, err := (&featurizer{}).Fit(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	for word, want := range map[string]bool{"washington": false, "york": false, "718": false, "bern": true} {
		if strings.Contains(string(fitted.State)+string(fitted.Assets[wordsAsset]), word) != want {
			t.Errorf("%s: in the state is %t", word, !want)
		}
	}
}

func TestPresetMatchesThePaper(t *testing.T) {
	sizes := []int{4, 4, 3, 3, 1, 1, 4, 3, 2, 1, 4, 4, 7, 4, 6, 7, 1}
	for j, f := range atisFeatures() {
		if len(f.tags) != sizes[j] {
			t.Errorf("%s has %d tags, want %d", f.name, len(f.tags), sizes[j])
		}
	}
	for file, least := range map[string]int{"city_name": 474, "state_name": 51, "airport_name": 120} {
		text, err := fs.ReadFile(atisLibrary, "atis/"+file+".txt")
		if names := strings.Count(string(text), "\n") - 1; err != nil || names < least {
			t.Errorf("%s has %d names, want at least %d (%v)", file, names, least, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	for want, o := range map[string]options{
		`write O, B-city or I-city`:       {Groups: map[string][]string{"c": {"city"}}},
		`"c" has no tags`:                 {Groups: map[string][]string{"c": nil}},
		`"O_set" has weight -1`:           {Weights: map[string]float64{"O_set": -1}},
		`weights: there is no feature`:    {Weights: map[string]float64{"town": 2}},
		`lists: there is no feature`:      {Lists: map[string][]string{"town": list(t, "Ulm")}},
		`names.txt:2: the text is not UT`: {Lists: map[string][]string{"city_name": list(t, "Ulm\nL\xfcbeck")}},
		`absent.txt`:                      {Lists: map[string][]string{"city_name": {"absent.txt"}}},
	} {
		f := &featurizer{options: o}
		err := f.Validate()
		if err == nil {
			_, err = f.Fit(t.Context(), travel())
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestIdleWithoutSlots(t *testing.T) {
	data := &sdk.Training{Batch: sdk.NewBatch(nlu.Words, nlu.Example{Text: "hello", Intent: "greet"})}
	if _, err := Plugin().New().(sdk.Featurizer).Fit(t.Context(), data); !errors.Is(err, sdk.ErrIdle) {
		t.Errorf("got %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	data := travel()
	fitted, _ := (&featurizer{}).Fit(f.Context(), data)
	f.Add(fitted.State, fitted.Assets[wordsAsset])
	f.Fuzz(func(t *testing.T, stored, words []byte) {
		loaded := &featurizer{Runtime: sdk.Runtime{Assets: map[string][]byte{wordsAsset: words}}}
		if loaded.Load(stored) == nil {
			_, _ = loaded.Featurize(t.Context(), &data.Batch)
		}
	})
}
