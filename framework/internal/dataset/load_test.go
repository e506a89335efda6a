package dataset_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/datatest"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
)

func TestChoosesSplits(t *testing.T) {
	one := func(text string) string { return datatest.Rasa("i", text) }
	rows := `{"text": "a", "intent": "i", "partition": "train"}
{"text": "d", "intent": "i", "partition": "dev"}
{"text": "t", "intent": "i", "partition": "Test"}`
	for _, c := range []struct {
		about, path string
		files       map[string]string
		train, test string
		noted       bool
	}{
		{"rows", "x.jsonl", map[string]string{"x.jsonl": rows}, "a", "t", true},
		{"rows over the name", ".", map[string]string{"train.jsonl": rows}, "a", "t", true},
		{
			"CLINC", "x.json", map[string]string{
				"x.json": `{"oos_test": [["o", "oos"]], "train": [["a", "i"]], "val": [["d", "i"]], "test": [["t", "i"]]}`,
			}, "a", "t", true,
		},
		{
			"file names", ".", map[string]string{"x.train.yml": one("a"), "x_val.yml": one("d"), "xTest2.yml": one("t")},
			"a", "t", true,
		},
		{
			"names with no separator",
			".", map[string]string{"xtrain.yml": one("a"), "xtest.yml": one("t"), "latest.yml": one("b")}, "b a", "t", true,
		},
		{"no extension", ".", map[string]string{"eng.train": "a B-x", "eng.testb": "t B-x"}, "a", "t", true},
		{
			"folders", ".", map[string]string{
				"train_test_split/training_data.yml": one("a"), "train_test_split/test_data.yml": one("t"),
			}, "a", "t", true,
		},
		{"a folder over a topic", ".", map[string]string{"nlu.yml": one("a"), "tests/train.yml": one("t")}, "a", "t", true},
		{
			"a topic", ".", map[string]string{"a.yml": one("a"), "covid_test.yml": datatest.Rasa("covid", "c")}, "a c",
			"a c", false,
		},
		{"dev in place of test", ".", map[string]string{"train.yml": one("a"), "dev.yml": one("d")}, "a", "d", true},
		{
			"one split", ".", map[string]string{"dev.yml": one("d"), "README.md": "## a\n- b", ".git/x.yml": one("x")},
			"d", "d", false,
		},
		{"a project", ".", map[string]string{
			"domain.yml": "intents: [i]", "data/deep/x.yml": one("a"), "data/stories.md": "## s\n* i\n  - utter_x",
			"tests/x.yml": one("t"), "results/x.json": "{", "old.yml": one("x"),
		}, "a", "t", true},
	} {
		t.Run(c.about, func(t *testing.T) {
			datatest.InFolder(t, c.files)
			for part, want := range map[split.Name]string{split.Train: c.train, split.Test: c.test} {
				noted := false
				data, problems, err := dataset.Load(t.Context(), []string{c.path},
					dataset.Options{Split: part, Note: func(string) { noted = true }})
				if err != nil {
					t.Fatal(err)
				}
				var texts []string
				for _, example := range data.Examples {
					texts = append(texts, example.Text)
				}
				datatest.Equal(t, strings.Join(texts, " "), want)
				datatest.Equal(t, noted, c.noted)
				datatest.ExpectProblems(t, problems)
			}
		})
	}
}

func TestTrainingTakesNothingFromTests(t *testing.T) {
	datatest.InFolder(t, map[string]string{
		"a/train.yml": datatest.Rasa("i", "a"), "a/test.yml": datatest.Rasa("i", "t") + "- {lookup: l, examples: [t]}",
		"a/tests/broken.yml": "a: [",
		"b/dev.yml":          datatest.Rasa("i", "d"), "b/test.yml": datatest.Rasa("i", "t"),
		"c/train.yml": "a: [", "c/test.yml": datatest.Rasa("i", "t"),
	})
	data, _, err := dataset.Load(t.Context(), []string{"a"}, dataset.Options{Split: split.Train})
	if err != nil || len(data.Lookups) > 0 {
		t.Errorf("got %v, %v", data, err)
	}
	data, _, err = dataset.Load(t.Context(), []string{"a/train.yml", "a", "./a"}, dataset.Options{Split: split.Train})
	if err != nil {
		t.Fatal(err)
	}
	datatest.Equal(t, datatest.Show(data.Examples), []string{"i|a"})
	_, _, err = dataset.Load(t.Context(), []string{"b"}, dataset.Options{Split: split.Train})
	datatest.ExpectUnreadable(t, err, "no train split")
	_, _, err = dataset.Load(t.Context(), []string{"c"}, dataset.Options{Split: split.Train})
	datatest.ExpectUnreadable(t, err, "c/train.yml:1: bad YAML")
}

func TestFolder(t *testing.T) {
	datatest.InFolder(t, map[string]string{
		"config.yml": "language: de", "data/nlu.md": "## intent:i\n- a\n## lookup:l\ndata/l.txt",
		"data/l.txt":      "x\r\n\r\ny\r\n",
		"data/prices.csv": "item,price\na,1", "data/more.xls": "PK", "data/notes.md": "## To do\nWe need more.\n- tea",
	})
	if err := os.Symlink("..", filepath.Join("data", "loop")); err != nil {
		t.Log("no links here:", err)
	}
	data, problems, err := dataset.Load(t.Context(), []string{".", "data/nlu.md"}, dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	datatest.Equal(t, datatest.Show(data.Examples), []string{"i|a"})
	datatest.Equal(t, data.Lookups[0].Entries, []string{"x", "y"})
	datatest.Equal(t, data.Language, "de")
	datatest.ExpectProblems(t, problems, "more.xls: skipped*CSV", "notes.md: skipped*## intent:NAME",
		"prices.csv:1: skipped")

	datatest.InFolder(t, map[string]string{"a.yml": datatest.Rasa("i", "a"), "order.md": "## order_tea\n- tea"})
	_, _, err = dataset.Load(t.Context(), []string{"."}, dataset.Options{})
	datatest.ExpectUnreadable(t, err, "order.md:1: *## intent:NAME")
}

func TestUnreadablePaths(t *testing.T) {
	datatest.InFolder(t, map[string]string{"big.csv": "", "out.md": "## lookup:l\n../secret.txt", "empty/.keep": ""})
	if err := os.Truncate("big.csv", formats.MaxFileSize+1); err != nil {
		t.Fatal(err)
	}
	_, _, err := dataset.Load(t.Context(), []string{"big.csv", "absent.yml", "out.md"}, dataset.Options{})
	datatest.ExpectUnreadable(t, err, "big.csv: *limit", "absent.yml: ", "out.md:2: *not read from here",
		"out.md:1: *no examples")
	_, _, err = dataset.Load(t.Context(), []string{"empty"}, dataset.Options{})
	datatest.ExpectUnreadable(t, err, "empty: found no examples")
}

func TestLoadStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := dataset.Load(ctx, []string{"testdata"}, dataset.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWrongCorpusNamesFetchNothing(t *testing.T) {
	var requests atomic.Int32
	mirror := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer mirror.Close()
	t.Setenv("NLUHOST_DATA_MIRROR", mirror.URL)
	t.Setenv("NLUHOST_DATA", t.TempDir())
	for path, want := range map[string]string{
		"corpus:atsi/train": `did you mean "atis"`, "corpus:atis/dev": "it has train, test",
	} {
		if _, _, err := dataset.Load(t.Context(), []string{path}, dataset.Options{}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	datatest.Equal(t, requests.Load(), int32(0))
}
