package cnn

import (
	"encoding/binary"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/slotkind"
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
	// standIns has an entry for O and for each B tag.
	standIns []standIns
}

// standIns is what may replace a slot: the distinct values of its kind, or a slot with one of the
// B tags that share its role.
type standIns struct {
	values [][]input
	peers  []int32
}

func (m *model) encode(batch *sdk.Batch) *examples {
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
		if tags = m.Tags.Append(tags[:0], &read); len(tags) > 0 {
			e.sentences = append(e.sentences, pieces(inputs, tags, len(m.Tags)))
		}
	}
	e.features = kernel.View(features, len(rows), m.Features)
	e.gatherStandIns(m.Tags)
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

// gatherStandIns lets the labels of one kind, such as fromloc.city and toloc.city, share their
// values, and links the labels of one role, such as fromloc.city and fromloc.airport.
func (e *examples) gatherStandIns(labels nn.TagSet) {
	kinds, roles := make([]string, 1+len(labels)), make([]string, 1+len(labels))
	for i, label := range labels {
		kinds[1+i], roles[1+i] = slotkind.Split(label)
	}
	values, seen := map[string][][]input{}, map[[2]string]bool{}
	var text []byte
	for _, sentence := range e.sentences {
		for _, p := range sentence {
			if p.begin == 0 {
				continue
			}
			text = text[:0]
			for _, in := range p.inputs {
				text = binary.AppendVarint(binary.AppendVarint(text, int64(in.word)), int64(in.features))
			}
			if kind := kinds[p.begin]; !seen[[2]string{kind, string(text)}] {
				seen[[2]string{kind, string(text)}], values[kind] = true, append(values[kind], p.inputs)
			}
		}
	}
	peers := map[string][]int32{}
	for tag, role := range roles {
		if role != "" && len(values[kinds[tag]]) > 0 {
			peers[role] = append(peers[role], int32(tag))
		}
	}
	for tag := range kinds {
		e.standIns = append(e.standIns, standIns{values[kinds[tag]], peers[roles[tag]]})
	}
}
