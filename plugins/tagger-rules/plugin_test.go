package rules

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

func batchOf(texts ...string) sdk.Batch {
	examples := make([]nlu.Example, len(texts))
	for i, text := range texts {
		examples[i].Text = text
	}
	return sdk.NewBatch(nlu.Words, examples...)
}

func shop() *sdk.Training {
	brie := nlu.Example{Text: "order brie", Spans: []nlu.Span{{Label: nlu.Label{Entity: "cheese"}, Start: 6, End: 10}}}
	return &sdk.Training{
		Batch: sdk.NewBatch(nlu.Words,
			brie, nlu.Example{Text: "feeling blue in Rome"}, nlu.Example{Text: "a blue box to Rome"}),
		Lookups: []nlu.Lookup{
			{Name: "cheese", Entries: []string{"Comté", "red", "red leicester", "leicester square blend", "blue", "brie", " "}},
			{Name: "port", Entries: []string{"Lübeck", "St. Malo", "成都", "Rome", "a"}},
			{Name: "mood", Entries: []string{"happy"}},
		},
		Regexes:  []nlu.Regex{{Name: "zip", Pattern: `\d{5}`}, {Name: "code", Pattern: ` [A-Z]{2}\d{5}`}},
		Entities: []nlu.Entity{{Name: "port"}, {Name: "zip"}, {Name: "code"}},
	}
}

func load(t testing.TB, state []byte, assets map[string][]byte, err error) *plugin {
	t.Helper()
	p := &plugin{Runtime: sdk.Runtime{Assets: assets}}
	if err == nil {
		err = p.Load(state)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAnswers(t *testing.T) {
	trained, err := (&plugin{}).Train(t.Context(), shop())
	p := load(t, trained.State, trained.Assets, err)
	for text, want := range map[string]string{
		"order red leicester":         "cheese 6-19",
		"red leicester square blend":  "cheese 0-3, cheese 4-26",
		"red leicester square":        "cheese 0-13",
		"shredded A320 red5 happy":    "",
		"COMTE\u0301 to Lu\u0308beck": "cheese 0-6, port 10-17",
		"🎁 st.  malo, Rome's":         "port 2-11, port 13-17",
		"去成都的票":                       "port 1-3",
		"so blue":                     "",
		"10115 ab12345 0123456789":    "zip 0-5, code 6-13",
		"":                            "",
	} {
		batch := batchOf("brie", text)
		answers, err := p.Tag(t.Context(), &batch)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, span := range answers[1].Spans {
			if span.Listed {
				got = append(got, fmt.Sprintf("%s %d-%d", span.Entity, span.Start, span.End))
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestStateOfVersion1(t *testing.T) {
	state, err := os.ReadFile("testdata/version1.state")
	p := load(t, state, nil, err)
	for text, want := range map[string]string{
		"so blue, a red leicester": "a|red leicester", "get the bus\n": "bus", "#ab ab12345": "#ab|ab12345",
	} {
		if got := answered(t, p, text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestStateOfVersion2(t *testing.T) {
	state, stateErr := os.ReadFile("testdata/version2.state")
	trie, trieErr := os.ReadFile("testdata/version2.lookups")
	p := load(t, state, map[string][]byte{"lookups": trie}, errors.Join(stateErr, trieErr))
	if got, want := answered(t, p, "so blue, a red leicester to 10115"), "red leicester|10115"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if err := (&plugin{}).Load(state); err == nil {
		t.Error("the state was loaded without its lookups")
	}
}

func TestBothStagesHaveTheSameAsset(t *testing.T) {
	data := shop()
	data.Lookups = append(data.Lookups, nlu.Lookup{Name: "parcel", Entries: []string{"box", "crate", "brie"}})
	trained, trainErr := (&plugin{}).Train(t.Context(), data)
	fitted, fitErr := (&plugin{}).Fit(t.Context(), data)
	p := load(t, trained.State, trained.Assets, errors.Join(trainErr, fitErr))
	trie := trained.Assets[lookupsAsset]
	if !bytes.Equal(trie, fitted.Assets[lookupsAsset]) {
		t.Error("the assets differ")
	}
	for entry, want := range map[string]bool{"leicester": true, "crate": true, "happy": false} {
		if bytes.Contains(trie, []byte(entry)) != want || bytes.Contains(trained.State, []byte(entry)) {
			t.Errorf("%s: want it in the asset (%t), and not in the state", entry, want)
		}
	}
	if got := answered(t, p, "a crate of brie"); got != "brie" {
		t.Errorf("got %q, though a parcel is only a hint", got)
	}
}

func TestHints(t *testing.T) {
	for _, c := range []struct {
		data    sdk.Training
		names   []string
		perWord bool
		rows    []float32
	}{
		{sdk.Training{Lookups: []nlu.Lookup{{Name: "city", Entries: []string{"new york", "oslo"}}}},
			[]string{"B-city", "I-city"}, false, []float32{1, 0, 0, 1, 0, 0}},
		{sdk.Training{
			Lookups: []nlu.Lookup{{Name: "unused", Entries: []string{"la paz"}}},
			Regexes: []nlu.Regex{{Name: "zip", Pattern: `\b\d{5}`}},
		}, []string{"B-zip"}, true, []float32{0, 0, 1}},
		{sdk.Training{Regexes: []nlu.Regex{{Name: "pair", Pattern: `k \d`}}},
			[]string{"B-pair", "I-pair"}, false, []float32{0, 0, 1, 0, 0, 1}},
	} {
		c.data.Batch = batchOf("New York", "", "york 10001")
		fitted, err := (&plugin{}).Fit(t.Context(), &c.data)
		batch := batchOf("new york 12345")
		rows, err := load(t, fitted.State, fitted.Assets, err).Featurize(t.Context(), &batch)
		if err != nil || !slices.Equal(fitted.Names, c.names) || fitted.PerWord != c.perWord || !slices.Equal(rows, c.rows) {
			t.Errorf("want %v: got %v, per word %t, %v, %v", c.names, fitted.Names, fitted.PerWord, rows, err)
		}
	}
}

func TestKeywordsLeaveBothKindsIdle(t *testing.T) {
	keywords := []nlu.Regex{{Name: "a", Pattern: "wake me"}, {Name: "b", Pattern: `\bloud.`}}
	data := &sdk.Training{Batch: batchOf("wake me up louder"), Regexes: keywords}
	if _, err := (&plugin{}).Fit(t.Context(), data); !errors.Is(err, sdk.ErrIdle) {
		t.Errorf("Fit: %v", err)
	}
	if _, err := (&plugin{}).Train(t.Context(), data); !errors.Is(err, sdk.ErrIdle) {
		t.Errorf("Train: %v", err)
	}
}

func TestBadPatternsAreReportedWithTheirLines(t *testing.T) {
	for pattern, want := range map[string]string{
		`(?<=#+)\d+`: "fixed width", `(a)\2`: `no group "2"`, `\N{NO SUCH SIGN}`: "no character",
		`(a{999}){999}`: "use +",
		`(\w`:           "missing closing )", `a**`: "nothing to repeat", `[z-a]`: "in `z-a`", `(?z)`: "unknown kind",
	} {
		data := shop()
		data.Regexes = []nlu.Regex{{Name: "zip", Pattern: pattern, Source: nlu.Source{File: "nlu.yml", Line: 7}}}
		_, err := (&plugin{}).Train(t.Context(), data)
		if err == nil || !strings.HasPrefix(err.Error(), `nlu.yml:7: regex "zip"`) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", pattern, err, want)
		}
		var warning string
		data.Regexes[0].Name, data.Reporter = "hint", func(e sdk.Event) { warning += e.Warning }
		if _, err := (&plugin{}).Fit(t.Context(), data); err != nil || !strings.HasPrefix(warning, "nlu.yml:7") {
			t.Errorf("%s as a hint: got %v and %q", pattern, err, warning)
		}
	}
}

func FuzzLoad(f *testing.F) {
	data := shop()
	data.Regexes = append(data.Regexes, nlu.Regex{Name: "zip", Pattern: `(?<=to )(\d)\1?+(?:a*)*`})
	trained, _ := (&plugin{}).Train(f.Context(), data)
	f.Add(trained.State, trained.Assets[lookupsAsset])
	old, _ := os.ReadFile("testdata/version1.state")
	f.Add(old, []byte{})
	batch := batchOf("red leicester to 10115")
	f.Fuzz(func(t *testing.T, state, trie []byte) {
		p := &plugin{Runtime: sdk.Runtime{Assets: map[string][]byte{lookupsAsset: trie}}}
		if p.Load(state) == nil {
			_, _ = p.Tag(t.Context(), &batch)
			_, _ = p.Featurize(t.Context(), &batch)
		}
	})
}

func BenchmarkLookup(b *testing.B) {
	for _, size := range []int{200, 1_000_000} {
		codes := make([]string, size)
		data := &sdk.Training{Entities: []nlu.Entity{{Name: "code"}}, Lookups: []nlu.Lookup{{Name: "code", Entries: codes}}}
		for i := range size {
			codes[i] = fmt.Sprintf("zq%06d", i)
		}
		trained, err := (&plugin{}).Train(b.Context(), data)
		b.Run(fmt.Sprint("load/", size), func(b *testing.B) {
			for b.Loop() {
				load(b, trained.State, trained.Assets, err)
			}
		})
		b.Run(fmt.Sprint("match/", size), func(b *testing.B) {
			p := load(b, trained.State, trained.Assets, err)
			batch := batchOf("track " + strings.Join(codes[size-8:], " and "))
			for b.Loop() {
				_, _ = p.Tag(b.Context(), &batch)
			}
		})
	}
}

func BenchmarkPatterns(b *testing.B) {
	data := &sdk.Training{Entities: []nlu.Entity{{Name: "x"}}}
	for _, pattern := range []string{
		`\d{5}`, `[A-Z]{2}\d{3}`, `[\w.]+@\w+\.\w+`, `\bhey\S*`, `\b(mon|tues|wednes|thurs|fri)day\b`,
	} {
		data.Regexes = append(data.Regexes, nlu.Regex{Name: "x", Pattern: pattern})
	}
	trained, err := (&plugin{}).Train(b.Context(), data)
	p := load(b, trained.State, trained.Assets, err)
	batch := batchOf(slices.Repeat([]string{"wake me up early on friday this week"}, 100)...)
	for b.Loop() {
		_, _ = p.Tag(b.Context(), &batch)
	}
}
