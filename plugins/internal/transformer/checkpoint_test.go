package transformer

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/transformer/transformertest"
)

func renamed(m transformertest.Model, rename func(string) string) transformertest.Model {
	next := transformertest.Model{Config: maps.Clone(m.Config), Tensors: map[string]transformertest.Tensor{}}
	for name, tensor := range m.Tensors {
		next.Tensors[rename(name)] = tensor
	}
	return next
}

func writeFile(t testing.TB, dir, name string, content []byte) {
	path := filepath.Join(dir, name)
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestOtherLayoutsOfTheSameWeights(t *testing.T) {
	const width, window = 8, 16
	bert := transformertest.New(width, window)
	clear(bert.Tensors["embeddings.token_type_embeddings.weight"].Values)

	older := renamed(bert, func(name string) string {
		return "bert." + strings.NewReplacer("Norm.weight", "Norm.gamma", "Norm.bias", "Norm.beta").Replace(name)
	})

	xlmr := renamed(bert, func(name string) string { return "roberta." + name })
	xlmr.Config["model_type"], xlmr.Config["max_position_embeddings"] = "xlm-roberta", window+2
	xlmr.Tensors["roberta.embeddings.position_embeddings.weight"] = transformertest.Tensor{
		Shape:  []uint64{window + 2, width},
		Values: append(make([]float32, 2*width), bert.Tensors["embeddings.position_embeddings.weight"].Values...),
	}

	distil := renamed(bert, strings.NewReplacer("encoder.", "transformer.", "self.query", "q_lin", "self.key", "k_lin",
		"self.value", "v_lin", "attention.output.dense", "attention.out_lin", "attention.output.LayerNorm", "sa_layer_norm",
		"intermediate.dense", "ffn.lin1", "output.dense", "ffn.lin2", "output.LayerNorm", "output_layer_norm").Replace)
	distil.Config = map[string]any{
		"model_type": "distilbert", "vocab_size": transformertest.Vocabulary, "dim": width, "hidden_dim": 2 * width,
		"n_heads": 2, "n_layers": 2, "max_position_embeddings": window,
	}

	vector := func(m transformertest.Model) []float32 {
		_, e := open(t, folder(t, m), nn.Float32)
		_, vectors := encode(t, e, "book a flight to Oslo")
		return vectors.Data
	}
	for name, m := range map[string]transformertest.Model{"an older BERT": older, "XLM-R": xlmr, "DistilBERT": distil} {
		if got, want := vector(m), vector(bert); !slices.Equal(got, want) {
			t.Errorf("as %s the vector is %v, want %v", name, got, want)
		}
	}
}

func TestHalfPrecisions(t *testing.T) {
	for dtype, data := range map[safetensors.DType][]byte{
		safetensors.F16: {0, 0, 0x00, 0x3e, 0x00, 0xc0}, safetensors.BF16: {0, 0, 0xc0, 0x3f, 0x00, 0xc0},
	} {
		got := make([]float32, 2)
		widen[dtype](got, data, 1)
		if !slices.Equal(got, []float32{1.5, -2}) {
			t.Errorf("%s is read as %v", dtype, got)
		}
	}
}

func TestSentenceTransformersSettings(t *testing.T) {
	dir := folder(t, transformertest.New(8, 64))
	writeFile(t, dir, modulesFile, []byte(`[{"type": "sentence_transformers.models.Transformer", "path": ""},
		{"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"},
		{"type": "sentence_transformers.models.Normalize", "path": "2_Normalize"}]`))
	writeFile(t, dir, poolingFile, []byte(`{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}`))
	writeFile(t, dir, sentenceFile, []byte(`{"max_seq_length": 20, "do_lower_case": true}`))
	writeFile(t, dir, promptsFile, []byte(`{"prompts": {"query": "to "}, "default_prompt_name": "query"}`))
	_, e := open(t, dir, nn.Int8)
	if e.Pooling != CLS || !e.Normalize || e.Window != 20 || !e.Lowercase || e.Prefix != "to " || len(e.prefix) != 2 {
		t.Errorf("the settings are read as %+v", e.Config)
	}
}

func tryToOpen(dir string) error {
	d, err := Describe(dir)
	if err != nil {
		return err
	}
	c, err := d.Open(dir)
	if err != nil {
		return err
	}
	defer c.Close()
	_, err = c.Encoder()
	return err
}

func TestModelsThatAreRefused(t *testing.T) {
	type model = transformertest.Model
	set := func(key string, value any) func(model) { return func(m model) { m.Config[key] = value } }
	spoil := func(name string) func(model) {
		return func(m model) { m.Tensors[name].Values[3] = float32(math.NaN()) }
	}
	for want, change := range map[string]func(model){
		`the architecture "gpt2" is not supported; use a BERT`: set("model_type", "gpt2"),
		`the activation "relu"`:                                set("hidden_act", "relu"),
		`of type "relative_key"`:                               set("position_embedding_type", "relative_key"),
		"the number of layers is 1000000":                      set("num_hidden_layers", 1_000_000),
		"the vocabulary is -5":                                 set("vocab_size", -5),
		"3 attention heads cannot share":                       set("num_attention_heads", 3),
		"config.json is damaged":                               set("hidden_size", "wide"),
		"has the shape [160 8], where config.json implies":     set("vocab_size", 1_000_000),
		"has the shape [16 8], where config.json implies":      set("max_position_embeddings", 1<<40),
		"encoder.layer.2.attention.self.query.bias is missing": set("num_hidden_layers", 3),
		"word_embeddings holds values that are huge or not":    spoil("embeddings.word_embeddings.weight"),
		"intermediate.dense holds values that are huge or not": spoil("encoder.layer.1.intermediate.dense.weight"),
	} {
		m := transformertest.New(8, 16)
		change(m)
		if err := tryToOpen(folder(t, m)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	weights := must(os.ReadFile(filepath.Join(folder(t, transformertest.New(8, 16)), WeightsFile)))
	for _, c := range []struct{ file, content, want string }{
		{WeightsFile, "", "is empty"},
		{WeightsFile, string(weights[:100]), "cut short"},
		{WeightsFile, string(weights[:len(weights)-1]), "cut short"},
		{WeightsFile, string(binary.LittleEndian.AppendUint64(nil, 1<<62)) + "{}", "not a safetensors file"},
		{WeightsFile, string(bytes.Replace(weights, []byte("[160,8]"), []byte("[999,8]"), 1)), "damaged"},
		{WeightsFile, "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		{ConfigFile, strings.Repeat(" ", 3<<20), "the limit is 1 MB"},
		{ConfigFile, `{"model_type": "be`, "config.json is damaged"},
		{modulesFile, `[{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}]`, `the module "Dense"`},
		{poolingFile, `{"pooling_mode_lasttoken": true}`, `pooling by "lasttoken"`},
	} {
		dir := folder(t, transformertest.New(8, 16))
		writeFile(t, dir, c.file, []byte(c.content))
		if err := tryToOpen(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s of %.40q: got %v, want an error with %q", c.file, c.content, err, c.want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	dir := folder(f, transformertest.New(2, 8))
	f.Add(must(os.ReadFile(filepath.Join(dir, ConfigFile))), must(os.ReadFile(filepath.Join(dir, WeightsFile))),
		[]byte(`{"pooling_mode": "max", "max_seq_length": 8, "prompts": {"": "a"}}`))
	f.Fuzz(func(t *testing.T, config, weights, settings []byte) {
		writeFile(t, dir, ConfigFile, config)
		writeFile(t, dir, WeightsFile, weights)
		for _, name := range []string{poolingFile, sentenceFile, promptsFile} {
			writeFile(t, dir, name, settings)
		}
		if err := tryToOpen(dir); err != nil && len(err.Error()) > 1000 {
			t.Errorf("the error is too long to read: %.200s", err)
		}
	})
}
