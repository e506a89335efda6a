package transformer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// The files of a published model.
const (
	ConfigFile    = "config.json"
	TokenizerFile = "tokenizer.json"
	WeightsFile   = "model.safetensors"

	modulesFile  = "modules.json"
	poolingFile  = "1_Pooling/config.json"
	sentenceFile = "sentence_bert_config.json"
	promptsFile  = "config_sentence_transformers.json"
)

// OptionalFiles are those that sentence-transformers adds.
var OptionalFiles = []string{modulesFile, poolingFile, sentenceFile, promptsFile}

// The limits are several times the largest files that are published.
const (
	maxConfigBytes    = 1 << 20
	maxTokenizerBytes = 64 << 20
	// MaxWeightsBytes holds the large XLM-R.
	MaxWeightsBytes = 4 << 30
)

// Description is what a published model's small files say.
type Description struct {
	Config
	architecture architecture
	// positions counts the rows of the position table, of which the first firstPosition are not used.
	positions, firstPosition int
	tokenTypes               int
}

// publishedConfig is config.json. DistilBERT has other names for most things.
type publishedConfig struct {
	ModelType    string  `json:"model_type"`
	Vocabulary   int     `json:"vocab_size"`
	Hidden       int     `json:"hidden_size"`
	Dim          int     `json:"dim"`
	Intermediate int     `json:"intermediate_size"`
	HiddenDim    int     `json:"hidden_dim"`
	Heads        int     `json:"num_attention_heads"`
	NHeads       int     `json:"n_heads"`
	Layers       int     `json:"num_hidden_layers"`
	NLayers      int     `json:"n_layers"`
	HiddenAct    string  `json:"hidden_act"`
	Activation   string  `json:"activation"`
	Positions    int     `json:"max_position_embeddings"`
	PositionType string  `json:"position_embedding_type"`
	TokenTypes   int     `json:"type_vocab_size"`
	Buckets      int     `json:"relative_attention_num_buckets"`
	Epsilon      float32 `json:"layer_norm_eps"`
	Padding      int     `json:"pad_token_id"`
	Decoder      bool    `json:"is_decoder"`
}

// Describe reads a model's small files, and refuses a model that this package cannot run exactly. It needs neither
// the weights nor the tokenizer, so that a refusal can come before their download.
func Describe(dir string) (*Description, error) {
	// These are the defaults of Hugging Face's transformers.
	p := publishedConfig{Positions: 512, TokenTypes: 2, Buckets: mpnetBuckets, Epsilon: 1e-12, Padding: 1}
	if err := readJSON(dir, ConfigFile, &p); err != nil {
		return nil, err
	}
	d, err := p.describe()
	if err != nil {
		return nil, fmt.Errorf("%s: %w; %s", ConfigFile, err, instead)
	}
	for _, read := range []func(string) error{d.readModules, d.readPooling, d.readSentenceConfig, d.readPrompts} {
		if err := read(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return d, nil
}

func (p *publishedConfig) describe() (*Description, error) {
	a, known := architectures[p.ModelType]
	activation := cmp.Or(p.HiddenAct, p.Activation, "gelu")
	switch {
	case p.ModelType == "":
		return nil, errors.New("it names no model_type")
	case !known:
		return nil, fmt.Errorf("the architecture %.40q is not supported", p.ModelType)
	case activation != "gelu":
		return nil, fmt.Errorf("the activation %.40q is not supported", activation)
	case cmp.Or(p.PositionType, "absolute") != "absolute":
		return nil, fmt.Errorf("position embeddings of type %.40q are not supported", p.PositionType)
	case p.Decoder:
		return nil, errors.New("it describes a decoder")
	}
	d := &Description{architecture: a, positions: p.Positions, tokenTypes: p.TokenTypes}
	if a.afterPadding {
		d.firstPosition = min(max(p.Padding, 0), maxVocabulary) + 1
	}
	d.Config = Config{
		Vocabulary: p.Vocabulary, Width: cmp.Or(p.Hidden, p.Dim), Inner: cmp.Or(p.Intermediate, p.HiddenDim),
		Heads: cmp.Or(p.Heads, p.NHeads), Layers: cmp.Or(p.Layers, p.NLayers), Epsilon: p.Epsilon,
		Window: min(max(p.Positions, 0)-d.firstPosition, maxWindow), Pooling: Mean, Precision: nn.Int8,
	}
	if a.modules["buckets"] != nil {
		d.Buckets = cmp.Or(p.Buckets, -1)
	}
	return d, d.check()
}

func (d *Description) readModules(dir string) error {
	var modules []struct{ Type, Path string }
	if err := readJSON(dir, modulesFile, &modules); err != nil {
		return err
	}
	for _, m := range modules {
		switch kind := m.Type[strings.LastIndexByte(m.Type, '.')+1:]; {
		case kind == "Normalize":
			d.Normalize = true
		case kind == "Transformer", kind == "Pooling" && m.Path+"/config.json" == poolingFile:
		default:
			return fmt.Errorf("%s: the module %.40q in %.40q is not supported; %s", modulesFile, kind, m.Path, instead)
		}
	}
	return nil
}

func (d *Description) readPooling(dir string) error {
	var settings map[string]any
	if err := readJSON(dir, poolingFile, &settings); err != nil {
		return err
	}
	var modes []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if mode, ok := strings.CutPrefix(key, "pooling_mode_"); ok && settings[key] == true {
			modes = append(modes, strings.TrimSuffix(strings.TrimSuffix(mode, "_tokens"), "_token"))
		} else if key == "pooling_mode" {
			modes = append(modes, fmt.Sprint(settings[key]))
		}
	}
	if settings["include_prompt"] == false {
		modes = append(modes, "without the prompt")
	}
	d.Pooling = Pooling(strings.Join(modes, " and "))
	if d.check() != nil {
		return fmt.Errorf("%s: pooling by %.60q is not supported, only by mean, cls or max; %s",
			poolingFile, d.Pooling, instead)
	}
	return nil
}

func (d *Description) readSentenceConfig(dir string) error {
	var settings struct {
		Longest   int  `json:"max_seq_length"`
		Lowercase bool `json:"do_lower_case"`
	}
	err := readJSON(dir, sentenceFile, &settings)
	d.Lowercase = settings.Lowercase
	if settings.Longest > 0 {
		d.Window = min(d.Window, max(settings.Longest, minWindow))
	}
	return err
}

func (d *Description) readPrompts(dir string) error {
	var settings struct {
		Prompts map[string]string `json:"prompts"`
		Default string            `json:"default_prompt_name"`
	}
	err := readJSON(dir, promptsFile, &settings)
	d.Prefix = settings.Prompts[settings.Default]
	return err
}

func readJSON(dir, name string, into any) error {
	data, err := readFile(dir, name, maxConfigBytes)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged (%w); %s", name, err, again)
	}
	return nil
}

// again ends every report of a damaged file.
const again = "download or copy the model again"

func readFile(dir, name string, limit int64) ([]byte, error) {
	file, size, err := openFile(dir, name, limit)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	_, err = io.ReadFull(file, data)
	return data, err
}

// openFile opens a regular file of at most limit bytes.
func openFile(dir, name string, limit int64) (*os.File, int64, error) {
	path := filepath.Join(dir, filepath.FromSlash(name))
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, fmt.Errorf("%s is not a regular file; %s", name, again)
	case info.Size() > limit:
		return nil, 0, fmt.Errorf("%s has %d MB, and the limit is %d MB; is it the right file?",
			name, info.Size()>>20, limit>>20)
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}
