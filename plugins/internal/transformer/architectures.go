package transformer

import (
	"fmt"
	"maps"
)

// architecture says where a family keeps what this package needs.
type architecture struct {
	// root starts every name in a checkpoint that was saved with a task's head.
	root string
	// block is the format of a block's prefix.
	block string
	// modules gives the published names of ours. Several are stacked.
	modules map[string][]string
	// tokenTypes says that there is a table of token types.
	tokenTypes bool
	// afterPadding says that positions are counted from past the padding's id, as in RoBERTa.
	afterPadding bool
}

var bertModules = map[string][]string{
	"words":          {"embeddings.word_embeddings"},
	"positions":      {"embeddings.position_embeddings"},
	"types":          {"embeddings.token_type_embeddings"},
	"norm":           {"embeddings.LayerNorm"},
	"qkv":            {"attention.self.query", "attention.self.key", "attention.self.value"},
	"output":         {"attention.output.dense"},
	"attention_norm": {"attention.output.LayerNorm"},
	"up":             {"intermediate.dense"},
	"down":           {"output.dense"},
	"output_norm":    {"output.LayerNorm"},
}

func likeBERT(but map[string][]string) map[string][]string {
	modules := maps.Clone(bertModules)
	maps.Copy(modules, but)
	return modules
}

// architectures is by config.json's model_type.
var architectures = map[string]architecture{
	"bert": {root: "bert.", block: "encoder.layer.%d.", modules: bertModules, tokenTypes: true},
	"xlm-roberta": {
		root: "roberta.", block: "encoder.layer.%d.", modules: bertModules, tokenTypes: true, afterPadding: true,
	},
	"distilbert": {
		root: "distilbert.", block: "transformer.layer.%d.",
		modules: likeBERT(map[string][]string{
			"qkv":            {"attention.q_lin", "attention.k_lin", "attention.v_lin"},
			"output":         {"attention.out_lin"},
			"attention_norm": {"sa_layer_norm"},
			"up":             {"ffn.lin1"},
			"down":           {"ffn.lin2"},
			"output_norm":    {"output_layer_norm"},
		}),
	},
	"mpnet": {
		root: "mpnet.", block: "encoder.layer.%d.", afterPadding: true,
		modules: likeBERT(map[string][]string{
			"buckets":        {"encoder.relative_attention_bias"},
			"qkv":            {"attention.attn.q", "attention.attn.k", "attention.attn.v"},
			"output":         {"attention.attn.o"},
			"attention_norm": {"attention.LayerNorm"},
		}),
	},
}

// instead ends every refusal of a model.
const instead = "use a BERT, XLM-R, DistilBERT or MPNet model, such as sentence-transformers/all-MiniLM-L6-v2"

// modulesOf returns the published modules that make a part, without the root.
func (a *architecture) modulesOf(p part) []string {
	var names []string
	for _, module := range a.modules[p.module] {
		if p.block >= 0 {
			module = fmt.Sprintf(a.block, p.block) + module
		}
		names = append(names, module)
	}
	return names
}
