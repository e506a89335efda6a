// Package transformertest makes tiny encoders with random weights, laid out as published ones are.
package transformertest

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/nlpodyssey/safetensors"

	"github.com/nluhost/nluhost/plugins/internal/subword/subwordtest"
)

// Vocabulary is more than the tokenizer needs.
const Vocabulary = 160

// Model is a BERT that a test may change before it writes it.
type Model struct {
	Config  map[string]any
	Tensors map[string]Tensor
}

// Tensor is float32 values and their shape.
type Tensor struct {
	Shape  []uint64
	Values []float32
}

// New returns a model with two layers of this width, which is even, and a window of so many pieces.
func New(width, window int) Model {
	const layers = 2
	m := Model{Tensors: map[string]Tensor{}, Config: map[string]any{
		"model_type": "bert", "vocab_size": Vocabulary, "hidden_size": width, "intermediate_size": 2 * width,
		"num_attention_heads": 2, "num_hidden_layers": layers, "max_position_embeddings": window,
	}}
	rng := rand.New(rand.NewPCG(1, 2))
	add := func(name string, mean, deviation float64, shape ...int) {
		t, size := Tensor{}, 1
		for _, n := range shape {
			t.Shape, size = append(t.Shape, uint64(n)), size*n
		}
		for range size {
			t.Values = append(t.Values, float32(mean+deviation*rng.NormFloat64()))
		}
		m.Tensors[name] = t
	}
	norm := func(module string) {
		add(module+".weight", 1, 0.1, width)
		add(module+".bias", 0, 0.1, width)
	}
	dense := func(module string, in, out int) {
		add(module+".weight", 0, 0.15, out, in)
		add(module+".bias", 0, 0.1, out)
	}
	add("embeddings.word_embeddings.weight", 0, 1, Vocabulary, width)
	add("embeddings.position_embeddings.weight", 0, 0.2, window, width)
	add("embeddings.token_type_embeddings.weight", 0, 0.2, 2, width)
	norm("embeddings.LayerNorm")
	for i := range layers {
		block := fmt.Sprintf("encoder.layer.%d.", i)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			dense(block+"attention."+name, width, width)
		}
		norm(block + "attention.output.LayerNorm")
		dense(block+"intermediate.dense", width, 2*width)
		dense(block+"output.dense", 2*width, width)
		norm(block + "output.LayerNorm")
	}
	return m
}

// Write puts the model's three files in a folder.
func (m Model) Write(dir string) error {
	views := map[string]safetensors.TensorView{}
	for name, t := range m.Tensors {
		data, _ := binary.Append(nil, binary.LittleEndian, t.Values) // it takes any []float32
		view, err := safetensors.NewTensorView(safetensors.F32, t.Shape, data)
		if err != nil {
			return err
		}
		views[name] = view
	}
	weights, weightsErr := safetensors.Serialize(views, nil)
	config, configErr := json.Marshal(m.Config)
	tokenizer := subwordtest.WordPiece("the", "to", "from", "a", "flight", "book", "hotel", "weather", "in", "hello")
	return errors.Join(weightsErr, configErr,
		os.WriteFile(filepath.Join(dir, "config.json"), config, 0o644),
		os.WriteFile(filepath.Join(dir, "tokenizer.json"), tokenizer, 0o644),
		os.WriteFile(filepath.Join(dir, "model.safetensors"), weights, 0o644))
}
