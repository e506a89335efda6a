package cnn

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// vocabulary gives words their rows in the table of embeddings.
type vocabulary struct {
	// Words holds the common words, and the fingerprints of the Rare others.
	Words []string `json:"words"`
	Rare  int      `json:"rare"`
	// Unk adds a last row for every other word. Without it those get zeros.
	Unk        bool `json:"unk"`
	MaskDigits bool `json:"mask_digits"`
	// Marks lists the punctuation that the tagger reads. It passes over the rest, so a model trained
	// on transcripts, whose only full stop is in "St. Louis", is not misled by typed text.
	Marks []string `json:"marks"`

	ids map[string]int32
}

// minMarkCount is how often punctuation must stand outside slots for the tagger to read it.
const minMarkCount = 2

// learn fills the vocabulary from the training data.
func (v *vocabulary) learn(utterances []sdk.Utterance) {
	counts, marks := map[string]int{}, map[string]int{}
	seen := map[string]wordmap.Sightings{}
	for _, u := range utterances {
		words := make([]string, len(u.Tokens))
		for i, token := range u.Tokens {
			words[i] = wordmap.Word(token.Text, v.MaskDigits)
		}
		tags := nlu.Tags(u.Tokens, u.Spans)
		id := wordmap.ExampleID(slices.DeleteFunc(slices.Clone(words), nlu.IsPunctuation))
		for i, word := range words {
			counts[word]++
			seen[word] = seen[word].In(id)
			switch {
			case !nlu.IsPunctuation(word):
			case tags[i].Entity == "":
				marks[word]++
			case !tags[i].Inside || i+1 == len(tags) || !tags[i+1].Inside:
				marks[word] += minMarkCount // a slot that begins or ends with it needs it
			}
		}
	}
	var rare []string
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		if marks[word] >= minMarkCount {
			v.Marks = append(v.Marks, word)
		} else if nlu.IsPunctuation(word) {
			continue
		}
		switch {
		case counts[word] == 1 && v.Unk:
		case seen[word].Common() || nlu.IsPunctuation(word):
			v.Words = append(v.Words, word)
		default:
			rare = append(rare, word)
		}
	}
	v.Rare = len(rare)
	for i, word := range rare {
		fingerprint := wordmap.Fingerprint(word, v.Rare)
		rare[i] = string(fingerprint[:])
	}
	// Their places in the alphabet would give the rare words away.
	slices.Sort(rare)
	v.Words = append(v.Words, slices.Compact(rare)...)
	v.index()
}

func (v *vocabulary) index() {
	v.ids = make(map[string]int32, len(v.Words))
	for i, word := range v.Words {
		v.ids[word] = int32(i)
	}
}

// size is the number of embeddings. The last is stored even if it is never used.
func (v *vocabulary) size() int { return len(v.Words) + 1 }

// unknown is the id of a word that is not listed.
func (v *vocabulary) unknown() int32 {
	if v.Unk {
		return int32(len(v.Words))
	}
	return -1
}

// id returns a token's row, and false if the token is to be passed over.
func (v *vocabulary) id(text string) (int32, bool) {
	word := wordmap.Word(text, v.MaskDigits)
	if id, ok := v.ids[word]; ok {
		return id, true
	}
	if nlu.IsPunctuation(word) {
		return v.unknown(), slices.Contains(v.Marks, word)
	}
	if v.Rare > 0 {
		fingerprint := wordmap.Fingerprint(word, v.Rare)
		if id, ok := v.ids[string(fingerprint[:])]; ok {
			return id, true
		}
	}
	return v.unknown(), true
}

func featureWidth(batch *sdk.Batch) (width int) {
	for i := range batch.Features {
		width += batch.Features[i].Width
	}
	return width
}

// appendFeatures adds a token's rows from every featurizer to dst, scaled.
func appendFeatures(dst []float32, batch *sdk.Batch, token int, scale float32) []float32 {
	for i := range batch.Features {
		for _, x := range batch.Features[i].Row(token) {
			dst = append(dst, scale*x)
		}
	}
	return dst
}

// appendFeatureKey adds bytes that are equal for tokens with equal features.
func appendFeatureKey(key []byte, batch *sdk.Batch, token int) []byte {
	at := 0
	for i := range batch.Features {
		for _, x := range batch.Features[i].Row(token) {
			at++
			if x != 0 {
				key = binary.LittleEndian.AppendUint32(binary.AppendUvarint(key, uint64(at)), math.Float32bits(x))
			}
		}
	}
	return key
}
