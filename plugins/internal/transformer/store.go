package transformer

import (
	"cmp"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/state"
)

// format is the version of the stored encoder.
const format = 1

// An encoder is three assets. Fine-tuning changes only the last, so models from one encoder share the others.
const (
	tokenizerAsset = "encoder-tokenizer"
	wordsAsset     = "encoder-words"
	layersAsset    = "encoder-layers"
)

func exact(name string, m nn.Matrix) nn.Tensor {
	return nn.Tensor{Name: name, Precision: nn.Float32, Matrix: m}
}

// quantized stores bytes, and the floats that scale them.
func quantized(name string, values []byte, scales []float32) []nn.Tensor {
	return []nn.Tensor{nn.BytesTensor(name, values), exact(name+".scales", kernel.View(scales, 1, len(scales)))}
}

// Assets returns the encoder as Load reads it, for a plugin to hand to the host.
func (e *Encoder) Assets() (map[string][]byte, error) {
	words := []nn.Tensor{exact("words", e.words.exact)}
	if e.Precision == nn.Int8 {
		words = quantized("words", e.words.bytes, e.words.scales)
	}
	var layers []nn.Tensor
	e.visit(visitor{
		param: func(name part, p **nn.Param, _, _ int) { layers = append(layers, exact(name.String(), (*p).Matrix)) },
		projection: func(name part, p *projection, _, _ int) {
			if factors := p.weights.smoothing; factors != nil {
				layers = append(layers, exact(name.String()+".smoothing", kernel.View(factors, 1, len(factors))))
			}
			if e.Precision == nn.Int8 {
				q := p.weights.quantized
				layers = append(layers, quantized(name.String(), q.Values, q.Columns)...)
			} else {
				layers = append(layers, exact(name.String(), p.weights.exact))
			}
		},
	})
	storedWords, wordsErr := nn.Save(format, nil, words)
	storedLayers, layersErr := nn.Save(format, e.Config, layers)
	assets := map[string][]byte{tokenizerAsset: e.storedTokenizer, wordsAsset: storedWords, layersAsset: storedLayers}
	return assets, cmp.Or(wordsErr, layersErr)
}

// Load reads what Assets returned, in place. The assets must stay as they are.
func Load(assets map[string][]byte) (*Encoder, error) {
	e := new(Encoder)
	layers, layersErr := nn.Open(assets[layersAsset], format, &e.Config)
	words, wordsErr := nn.Open(assets[wordsAsset], format, new(any))
	if err := cmp.Or(layersErr, wordsErr); err != nil {
		return nil, err
	}
	if e.check() != nil || e.useTokenizer(assets[tokenizerAsset]) != nil {
		return nil, state.ErrDamaged
	}
	if e.Precision == nn.Int8 {
		e.words.bytes = words.Bytes("words", e.Vocabulary*e.Width)
		e.words.scales = words.Matrix("words.scales", 1, e.Vocabulary).Data
	} else {
		e.words.exact = words.Matrix("words", e.Vocabulary, e.Width)
	}
	e.visit(visitor{
		param: func(name part, p **nn.Param, rows, cols int) { *p = layers.Param(name.String(), rows, cols) },
		projection: func(name part, p *projection, in, out int) {
			if e.Precision == nn.Float32 {
				p.weights.exact = layers.Matrix(name.String(), in, out)
				return
			}
			if smoothed(name) {
				p.weights.smoothing = layers.Matrix(name.String()+".smoothing", 1, in).Data
			}
			values, columns := kernel.WeightsSize(in, out)
			p.weights.quantized = kernel.Weights{
				Rows: in, Cols: out, Values: layers.Bytes(name.String(), values),
				Columns: layers.Matrix(name.String()+".scales", 1, columns).Data,
			}
		},
	})
	if err := cmp.Or(words.Close(), layers.Close()); err != nil {
		return nil, err
	}
	e.layOutDistances()
	return e, nil
}
