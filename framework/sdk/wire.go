package sdk

import (
	"errors"
	"time"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

func unpackBatch(p *pluginpb.Batch) (Batch, error) {
	n := len(p.GetTexts())
	total, err := pluginpb.Total("token counts", p.GetTokenCounts(), n)
	if err != nil {
		return Batch{}, err
	}
	if len(p.GetTokenOffsets()) != 2*total {
		return Batch{}, errors.New("the token offsets do not match the token counts")
	}
	batch := Batch{Utterances: make([]Utterance, n)}
	tokens := make([]nlu.Token, total)
	var now time.Time
	if p.GetNowMs() != 0 {
		now = time.UnixMilli(p.GetNowMs()).UTC()
	}
	first := 0
	for i, text := range p.GetTexts() {
		last := first + int(p.TokenCounts[i])
		u := &batch.Utterances[i]
		u.Text, u.First, u.Context.Now = text, first, now
		u.Tokens = pluginpb.AppendTokens(tokens[first:first:last], text, p.TokenOffsets[2*first:2*last])
		first = last
	}
	for _, c := range p.GetContexts() {
		context := &batch.Utterances[c.Utterance].Context
		context.Intents, context.Zone = c.Intents, c.Zone
		if c.NowMs != nil {
			context.Now = time.UnixMilli(*c.NowMs).UTC()
		}
	}
	for _, f := range p.GetFeatures() {
		batch.Features = append(batch.Features, Features{f.Names, int(f.Width), f.PerWord, f.Rows, f.Index})
	}
	return batch, p.GetSpans().Unpack(n, func(i int, spans []nlu.Span) { batch.Utterances[i].Spans = spans })
}

func unpackJob(p *pluginpb.Job, report Reporter) Job {
	return Job{Reporter: report, Seed: p.Seed, Tokenizer: nlu.Tokenizer(p.Tokenizer), Language: p.Language}
}

func unpackCorpus(p *pluginpb.Job, report Reporter) (*Corpus, error) {
	batch, err := unpackBatch(p.Batch)
	corpus := &Corpus{Job: unpackJob(p, report), Batch: batch, Groups: int(p.Groups)}
	for _, dims := range p.Dims {
		corpus.Dims = append(corpus.Dims, int(dims))
	}
	return corpus, err
}

func unpackTraining(p *pluginpb.Job, report Reporter) (*Training, error) {
	batch, err := unpackBatch(p.Batch)
	if err != nil {
		return nil, err
	}
	data := &Training{Job: unpackJob(p, report), Batch: batch}
	for i, intent := range p.Intents {
		data.Utterances[i].Intent = intent
	}
	for _, l := range p.Lookups {
		data.Lookups = append(data.Lookups, nlu.Lookup{Name: l.Name, Entries: l.Entries, Source: unpackSource(l.Source)})
	}
	for _, r := range p.Regexes {
		data.Regexes = append(data.Regexes, nlu.Regex{Name: r.Name, Pattern: r.Pattern, Source: unpackSource(r.Source)})
	}
	for _, s := range p.Synonyms {
		value, err := pluginpb.UnpackValue(s.ValueJson)
		if err != nil {
			return nil, err
		}
		data.Synonyms = append(data.Synonyms,
			nlu.Synonym{Entity: s.Entity, Value: value, Texts: s.Texts, Source: unpackSource(s.Source)})
	}
	for _, e := range p.Entities {
		data.Entities = append(data.Entities, nlu.Entity{Name: e.Name, Closed: e.Closed})
	}
	return data, nil
}

func unpackSource(p *pluginpb.Source) nlu.Source {
	return nlu.Source{File: p.GetFile(), Line: int(p.GetLine())}
}

func packAnswers(answers []Answer) (*pluginpb.Answers, error) {
	spans, err := pluginpb.PackSpans(len(answers), func(i int) []nlu.Span { return answers[i].Spans })
	if err != nil {
		return nil, err
	}
	total := 0
	for i := range answers {
		total += len(answers[i].Intents)
	}
	// The counts go even when all are zero: they tell the host how many answers there were.
	r := &pluginpb.Rankings{
		Counts:      make([]uint32, len(answers)),
		None:        make([]float32, len(answers)),
		Names:       make([]uint32, 0, total),
		Confidences: make([]float32, 0, total),
	}
	places := make(map[string]uint32, min(total, 64))
	for i := range answers {
		r.Counts[i], r.None[i] = uint32(len(answers[i].Intents)), float32(answers[i].None)
		for _, intent := range answers[i].Intents {
			place, known := places[intent.Name]
			if !known {
				place = uint32(len(r.Table))
				places[intent.Name] = place
				r.Table = append(r.Table, intent.Name)
			}
			r.Names = append(r.Names, place)
			r.Confidences = append(r.Confidences, float32(intent.Confidence))
		}
	}
	return &pluginpb.Answers{Spans: spans, Rankings: r}, nil
}
