package vectors

import (
	"bytes"
	"compress/gzip"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

const glove = "The 3 4\nthe 1 0\ne-mail 1 1\ncafé 0 -2\nrare 1 1\nzero 0 0\ntrained -0.6 8e-1\n"

func fit(t testing.TB, name, content string, words int) (sdk.Fitted, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	data := &sdk.Training{Batch: sdk.NewBatch(nlu.Words,
		nlu.Example{Text: "Trained zero the"}, nlu.Example{Text: "rare trained zero"},
		nlu.Example{Text: "zero trained rare"})}
	return (&featurizer{File: path, Words: words}).Fit(t.Context(), data)
}

func TestEveryFormGivesTheSameVectors(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write([]byte(glove)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"glove.txt":    glove,
		"fasttext.vec": "7 2\n" + strings.ReplaceAll(glove, "\n", " \n"),
		"windows.txt":  "\ufeff" + strings.ReplaceAll(glove, "\n", "\r\n\r\n"),
		"tabs.tsv":     strings.ReplaceAll(glove, " ", "\t"),
		"spaces.txt":   strings.Replace(glove, "\n", "\n. . . 1 2\n\u00a0 0.5 1\n", 1),
		"glove.txt.gz": zipped.String(),
	} {
		fitted, err := fit(t, name, content, 2)
		loaded := &featurizer{Runtime: sdk.Runtime{Assets: fitted.Assets}}
		if err == nil {
			err = loaded.Load(fitted.State)
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		// The first two words and the common training words are kept; "rare" is in only two examples.
		if bytes.Contains(fitted.Assets[wordsAsset], []byte("rare")) {
			t.Errorf("%s: the model holds a rare word", name)
		}
		batch := sdk.NewBatch(nlu.Words, nlu.Example{Text: "the CAFE\u0301 rare zero trained"})
		got, err := loaded.Featurize(t.Context(), &batch)
		want := []float32{.6, .8, 0, -1, 0, 0, 0, 0, -.6, .8}
		if err != nil || len(fitted.Names) != 2 || !slices.EqualFunc(got, want, near) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
		}
	}
}

func near(a, b float32) bool { return math.Abs(float64(a-b)) < 0.005 }

func TestStoredStates(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	for name, assets := range map[string]map[string][]byte{
		"version1.state": nil,
		"version2.state": {"words": read("version2.words"), "vectors": read("version2.vectors")},
	} {
		loaded := &featurizer{Runtime: sdk.Runtime{Assets: assets}}
		if err := loaded.Load(read(name)); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		batch := sdk.NewBatch(nlu.Words, nlu.Example{Text: "the café shut"})
		got, err := loaded.Featurize(t.Context(), &batch)
		if want := []float32{.6, .8, 0, -1, 0, 0}; err != nil || !slices.EqualFunc(got, want, near) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"v.txt", "", "holds no word vectors"},
		{"v.txt", "a 1 2\nb 1", `v.txt:2: "b" has 1 numbers`},
		{"v.txt", "a 1 2\nb 1 NaN", `v.txt:2: "NaN" is not a finite number`},
		{"v.csv", "a,1,2", "v.csv:1: expected a word and its numbers"},
		{"v.txt", "a 0,5 1,5", "points for decimals"},
		{"v.txt", "1 5000", "over the limit"},
		{"v.bin.gz", "", "binary"},
		{"v.zip", "", "unpack"},
		{"v.gz", glove, "gzip"},
	} {
		if _, err := fit(t, c.name, c.content, 10); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.content, err, c.want)
		}
	}
}

func FuzzFileAndState(f *testing.F) {
	fitted, _ := fit(f, "v.txt", glove, 10)
	f.Add(fitted.State, fitted.Assets[wordsAsset], fitted.Assets[valuesAsset])
	f.Add([]byte(glove), []byte{}, []byte{})
	batch := sdk.NewBatch(nlu.Words, nlu.Example{Text: "the trained"})
	f.Fuzz(func(t *testing.T, data, words, values []byte) {
		_, _ = fit(t, "v.txt", string(data), 10)
		loaded := &featurizer{Runtime: sdk.Runtime{Assets: map[string][]byte{wordsAsset: words, valuesAsset: values}}}
		if loaded.Load(data) == nil {
			_, _ = loaded.Featurize(t.Context(), &batch)
		}
	})
}
