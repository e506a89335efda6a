package sdk

import (
	"cmp"
	"errors"
	"runtime"

	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// The wire's types have the fields of this package's, so the compiler lets one stand for the other.

func unpackBatch(p *pluginpb.Batch) (Batch, error) {
	batch := Batch{Utterances: make([]Utterance, len(p.GetTexts())), VectorsOnly: p.GetVectorsOnly()}
	for _, packed := range p.GetFeatures() {
		f := Features{
			Names: packed.Names, Width: int(packed.Width), PerWord: packed.PerWord, Rows: packed.Rows,
			Index: packed.Index, VectorWidth: int(packed.VectorWidth), Vectors: packed.Vectors,
		}
		if err := errors.Join(mapFloats(&f.Rows, packed.RowsBlob), mapFloats(&f.Vectors, packed.VectorsBlob)); err != nil {
			return batch, err
		}
		batch.Features = append(batch.Features, f)
	}
	return batch, wire.UnpackUtterances(p, func(i int) *wire.Utterance { return (*wire.Utterance)(&batch.Utterances[i]) })
}

func mapFloats(into *[]float32, blob *pluginpb.Blob) error {
	if blob == nil {
		return nil
	}
	data, err := wire.MapBlob(blob)
	*into = wire.BytesFloats(data)
	return err
}

func unpackJob(p *pluginpb.Job, report Reporter) Job {
	return Job{
		Reporter: report, Seed: p.Seed, Tokenizer: nlu.Tokenizer(p.Tokenizer),
		Language: p.Language, Locale: p.Locale, Zone: p.Zone,
	}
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
	for i, intent := range p.Intents {
		batch.Utterances[i].Intent = intent
	}
	lists, err := wire.UnpackLists(p)
	return &Training{unpackJob(p, report), batch, lists.Lookups, lists.Regexes, lists.Synonyms, lists.Entities}, err
}

func unpackOpening(p *pluginpb.Opening) (state []byte, r Runtime, err error) {
	r = Runtime{Threads: cmp.Or(int(p.Threads), runtime.GOMAXPROCS(0)), Assets: map[string][]byte{}}
	for name, blob := range p.Assets {
		r.Assets[name], err = wire.MapBlob(blob)
		if err != nil {
			return nil, r, err
		}
	}
	state, err = wire.MapBlob(p.State)
	return state, r, err
}

func packAnswers(answers []Answer) (*pluginpb.Answers, error) {
	return wire.PackAnswers(len(answers), func(i int) *wire.Answer { return (*wire.Answer)(&answers[i]) })
}
