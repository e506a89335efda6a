package vectors

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/state"
	"github.com/nluhost/nluhost/plugins/internal/textfile"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

func (f *featurizer) Fit(ctx context.Context, data *sdk.Training) (sdk.Fitted, error) {
	t := table{job: &data.Job, room: f.Words, kept: map[string]bool{}}
	t.wanted = lexicon.Sightings(data.Utterances, nlu.Fold)
	wanted := len(t.wanted)
	if err := t.readFile(ctx, f.File); err != nil {
		return sdk.Fitted{}, err
	}
	if len(t.entries) == 0 {
		return sdk.Fitted{}, fmt.Errorf("%s holds no word vectors for this data", f.File)
	}
	if 2*len(t.wanted) > wanted {
		data.Warn(fmt.Sprintf("%s lacks %d of the examples' %d words; is it for their language?",
			f.File, len(t.wanted), wanted))
	}
	words, err := wordmap.Build(t.entries)
	if err != nil {
		return sdk.Fitted{}, err
	}
	names := make([]string, t.dims)
	for j := range names {
		names[j] = fmt.Sprint("vector_", j+1)
	}
	stored, err := state.Pack(stateVersion, header{t.dims})
	assets := map[string][]byte{wordsAsset: words, valuesAsset: t.values}
	return sdk.Fitted{State: stored, Assets: assets, Names: names, PerWord: true}, err
}

// table gathers the vectors that the model will keep.
type table struct {
	job *sdk.Job
	// room counts the words still to be taken from the top of the file.
	room int
	// wanted holds the examples' words that the file has not yet shown. The common ones are taken from
	// anywhere. A rare one is not, even under a fingerprint: its vector would give it away.
	wanted map[string]wordmap.Sightings
	kept   map[string]bool

	dims    int
	entries []wordmap.Entry
	values  []byte
	vector  []float64
}

func (t *table) readFile(ctx context.Context, path string) error {
	name := strings.ToLower(path)
	switch filepath.Ext(strings.TrimSuffix(name, ".gz")) {
	case ".zip", ".tar", ".tgz", ".bz2", ".xz":
		return fmt.Errorf("%s is an archive; unpack it and name the text file inside", path)
	case ".bin", ".kv", ".model", ".npy":
		return fmt.Errorf("%s is in a binary format; use the vectors' text form (.txt or .vec)", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var text io.Reader = file
	if filepath.Ext(name) == ".gz" {
		text, err = gzip.NewReader(file)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return textfile.Lines(ctx, text, path, t.readLine)
}

func isSeparator(r rune) bool { return r == ' ' || r == '\t' }

func (t *table) readLine(line []byte) error {
	if t.dims == 0 {
		if isHeader, err := t.measure(bytes.FieldsFunc(line, isSeparator)); isHeader || err != nil {
			return err
		}
	}
	text := line
	if end := bytes.IndexAny(line, " \t"); end >= 0 {
		text = line[:end]
	}
	// Of "The" and "the", the commoner comes first and stands for both.
	word := nlu.Fold(string(text))
	if t.room == 0 && len(t.wanted) == 0 {
		return textfile.ErrStop
	}
	if !t.wanted[word].Common() &&
		(t.room == 0 || t.kept[word] || !utf8.Valid(text) || len(t.job.Tokenizer.Split(word)) != 1) {
		delete(t.wanted, word)
		return nil
	}
	fields := bytes.FieldsFunc(line, isSeparator)[1:]
	hasSpaces := len(fields) > t.dims && !isNumber(fields[0])
	isBlank := len(fields) == t.dims-1 && isNumber(text) && bytes.ContainsRune(text, '.')
	switch {
	case hasSpaces, isBlank:
		return nil // published files have a few such words
	case len(fields) != t.dims:
		return fmt.Errorf("%.40q has %d numbers, but the file's vectors have %d; is the file cut short?",
			text, len(fields), t.dims)
	}
	if err := t.add(word, fields); err != nil {
		return err
	}
	delete(t.wanted, word)
	t.room = max(0, t.room-1)
	return nil
}

func isNumber(field []byte) bool {
	_, err := strconv.ParseFloat(string(field), 64)
	return err == nil
}

// measure finds the size of the vectors from the first line, which in word2vec's and fastText's
// files is a header: the numbers of words and of dimensions.
func (t *table) measure(fields [][]byte) (isHeader bool, err error) {
	t.dims = len(fields) - 1
	if len(fields) == 2 && isNumber(fields[0]) {
		if dims, err := strconv.Atoi(string(fields[1])); err == nil {
			t.dims, isHeader = dims, true
		}
	}
	if t.dims < 1 || !isNumber(fields[len(fields)-1]) {
		return false, errors.New("expected a word and its numbers, with spaces between and points for decimals")
	}
	if t.dims > maxDims {
		return false, fmt.Errorf("vectors of %d numbers are over the limit of %d", t.dims, maxDims)
	}
	return isHeader, nil
}

// add stores a vector in a byte for each number, which is a quarter of the size and as good to learn from.
func (t *table) add(word string, fields [][]byte) error {
	t.vector = t.vector[:0]
	largest := math.SmallestNonzeroFloat64
	for _, field := range fields {
		x, err := strconv.ParseFloat(string(field), 32)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			const advice = "the file must be text, with a word and its numbers on each line"
			return fmt.Errorf("%.40q is not a finite number; %s", field, advice)
		}
		t.vector, largest = append(t.vector, x), max(largest, math.Abs(x))
	}
	for _, x := range t.vector {
		t.values = append(t.values, byte(int8(math.Round(x/largest*math.MaxInt8))))
	}
	t.kept[word] = true
	t.entries = append(t.entries, wordmap.Entry{Key: word, Value: uint64(len(t.entries))})
	return nil
}
