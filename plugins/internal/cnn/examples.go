package cnn

import (
	"encoding/binary"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/slotswap"
)

// input is all that the network knows of a token: rows in the embeddings and in examples.features.
type input struct{ word, features int32 }

// piece is a slot, or one token outside slots.
type piece struct {
	inputs []input
	// begin is the tag of the first token: 0 outside slots.
	begin int32
}

// examples is the training data, as numbers.
type examples struct {
	sentences [][]piece
	// features holds each distinct row once. The first is zeros.
	features nn.Matrix
	swapper  *slotswap.Swapper[input]
}

func (t *Tagger) encode(m *model, batch *sdk.Batch) *examples {
	e := &examples{}
	features, rows := make([]float32, m.Features), map[string]int32{"": 0}
	var key []byte
	var tags []int32
	for _, u := range batch.Utterances {
		var inputs []input
		read := sdk.Utterance{Spans: u.Spans}
		for i, token := range u.Tokens {
			word, ok := m.Vocabulary.id(token.Text)
			if !ok {
				continue
			}
			key = appendFeatureKey(key[:0], batch, u.First+i)
			row, seen := rows[string(key)]
			if !seen {
				row = int32(len(rows))
				rows[string(key)], features = row, appendFeatures(features, batch, u.First+i, m.FeatureScale)
			}
			inputs, read.Tokens = append(inputs, input{word, row}), append(read.Tokens, token)
		}
		tags = m.Tags.Append(tags[:0], &read)
		if len(tags) > 0 {
			e.sentences = append(e.sentences, pieces(inputs, tags, len(m.Tags)))
		}
	}
	e.features = kernel.View(features, len(rows), m.Features)
	e.swapper = t.newSwapper(m.Tags, e.sentences)
	return e
}

func pieces(inputs []input, tags []int32, labels int) (sentence []piece) {
	start := 0
	for end := 1; end <= len(tags); end++ {
		if end == len(tags) || int(tags[end]) <= labels {
			sentence = append(sentence, piece{inputs[start:end], tags[start]})
			start = end
		}
	}
	return sentence
}

// slot is the piece, which must be a slot, as the swapper knows it.
func (p piece) slot() slotswap.Slot[input] {
	return slotswap.Slot[input]{Label: p.begin - 1, Intent: slotswap.AnyIntent, Value: p.inputs}
}

func (t *Tagger) newSwapper(labels crf.TagSet, sentences [][]piece) *slotswap.Swapper[input] {
	swapper := slotswap.New[input](labels)
	var text []byte
	for _, sentence := range sentences {
		for _, p := range sentence {
			if p.begin == 0 {
				continue
			}
			text = text[:0]
			for _, in := range p.inputs {
				text = binary.AppendVarint(binary.AppendVarint(text, int64(in.word)), int64(in.features))
			}
			swapper.Add(p.slot(), string(text))
		}
	}
	swapper.Rate = t.Swap
	swapper.SwapWithinRoles(t.RoleSwap)
	return swapper
}
