package wire

import (
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// NewJob packs a dataset for a long call. The caller adds the seed and any features.
func NewJob(data *nlu.Dataset, tokenizer nlu.Tokenizer) (*pluginpb.Job, error) {
	job := &pluginpb.Job{Tokenizer: string(tokenizer), Language: data.Language, Batch: &pluginpb.Batch{}}
	job.Locale, job.Zone = data.Locale, data.Zone
	var tokens []nlu.Token
	for _, e := range data.Examples {
		tokens = tokenizer.Append(tokens[:0], e.Text)
		AddText(job.Batch, e.Text, tokens)
		job.Intents = append(job.Intents, e.Intent)
	}
	for _, l := range data.Lookups {
		job.Lookups = append(job.Lookups,
			&pluginpb.Lookup{Name: l.Name, Entries: l.Entries, Source: packSource(l.Source)})
	}
	for _, r := range data.Regexes {
		job.Regexes = append(job.Regexes,
			&pluginpb.Regex{Name: r.Name, Pattern: r.Pattern, Source: packSource(r.Source)})
	}
	for _, s := range data.Synonyms {
		value, err := packValue(s.Value)
		if err != nil {
			return nil, err
		}
		job.Synonyms = append(job.Synonyms,
			&pluginpb.Synonym{Entity: s.Entity, ValueJson: value, Texts: s.Texts, Source: packSource(s.Source)})
	}
	for _, e := range data.Entities {
		job.Entities = append(job.Entities, &pluginpb.Entity{Name: e.Name, Closed: e.Closed})
	}
	spans, err := PackSpans(len(data.Examples), func(i int) []nlu.Span { return data.Examples[i].Spans })
	job.Batch.Spans = spans
	return job, err
}

// UnpackLists returns all that a job says beyond its utterances.
func UnpackLists(job *pluginpb.Job) (data nlu.Dataset, err error) {
	for _, l := range job.Lookups {
		data.Lookups = append(data.Lookups, nlu.Lookup{Name: l.Name, Entries: l.Entries, Source: unpackSource(l.Source)})
	}
	for _, r := range job.Regexes {
		data.Regexes = append(data.Regexes, nlu.Regex{Name: r.Name, Pattern: r.Pattern, Source: unpackSource(r.Source)})
	}
	for _, s := range job.Synonyms {
		value, err := UnpackValue(s.ValueJson)
		if err != nil {
			return data, err
		}
		data.Synonyms = append(data.Synonyms,
			nlu.Synonym{Entity: s.Entity, Value: value, Texts: s.Texts, Source: unpackSource(s.Source)})
	}
	for _, e := range job.Entities {
		data.Entities = append(data.Entities, nlu.Entity{Name: e.Name, Closed: e.Closed})
	}
	return data, nil
}

func unpackSource(p *pluginpb.Source) nlu.Source {
	return nlu.Source{File: p.GetFile(), Line: int(p.GetLine())}
}

func packSource(s nlu.Source) *pluginpb.Source {
	return &pluginpb.Source{File: strings.ToValidUTF8(s.File, "?"), Line: uint32(s.Line)}
}
