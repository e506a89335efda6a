package supervisor

import (
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// AddText appends an utterance and its tokens to a batch.
func AddText(batch *pluginpb.Batch, text string, tokens []nlu.Token) {
	batch.Texts = append(batch.Texts, text)
	batch.TokenCounts = append(batch.TokenCounts, uint32(len(tokens)))
	for _, token := range tokens {
		batch.TokenOffsets = append(batch.TokenOffsets, uint32(token.Start), uint32(token.End))
	}
}

// AddContext gives the batch's last utterance a context.
func AddContext(batch *pluginpb.Batch, c nlu.Context) {
	if len(c.Intents) == 0 && c.Now.IsZero() && c.Zone == "" {
		return
	}
	packed := &pluginpb.Context{Utterance: uint32(len(batch.Texts) - 1), Intents: c.Intents, Zone: c.Zone}
	if !c.Now.IsZero() {
		packed.NowMs = new(c.Now.UnixMilli())
	}
	batch.Contexts = append(batch.Contexts, packed)
}

// NewJob packs a dataset for a long call. The caller adds the seed and any features.
func NewJob(data *nlu.Dataset, tokenizer nlu.Tokenizer) (*pluginpb.Job, error) {
	job := &pluginpb.Job{Tokenizer: string(tokenizer), Language: data.Language, Batch: &pluginpb.Batch{}}
	var tokens []nlu.Token
	for _, e := range data.Examples {
		tokens = tokenizer.Append(tokens[:0], e.Text)
		AddText(job.Batch, e.Text, tokens)
		job.Intents = append(job.Intents, e.Intent)
	}
	for _, l := range data.Lookups {
		job.Lookups = append(job.Lookups, &pluginpb.Lookup{Name: l.Name, Entries: l.Entries, Source: packSource(l.Source)})
	}
	for _, r := range data.Regexes {
		job.Regexes = append(job.Regexes, &pluginpb.Regex{Name: r.Name, Pattern: r.Pattern, Source: packSource(r.Source)})
	}
	for _, s := range data.Synonyms {
		value, err := pluginpb.PackValue(s.Value)
		if err != nil {
			return nil, err
		}
		job.Synonyms = append(job.Synonyms,
			&pluginpb.Synonym{Entity: s.Entity, ValueJson: value, Texts: s.Texts, Source: packSource(s.Source)})
	}
	for _, e := range data.Entities {
		job.Entities = append(job.Entities, &pluginpb.Entity{Name: e.Name, Closed: e.Closed})
	}
	var err error
	job.Batch.Spans, err = pluginpb.PackSpans(len(data.Examples), func(i int) []nlu.Span { return data.Examples[i].Spans })
	return job, err
}

func packSource(s nlu.Source) *pluginpb.Source {
	return &pluginpb.Source{File: strings.ToValidUTF8(s.File, "?"), Line: uint32(s.Line)}
}
