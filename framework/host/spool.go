package host

import (
	"cmp"
	"context"
	"errors"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/pluginpb"
	"github.com/nluhost/nluhost/framework/sdk"
)

// spool holds a featurizer's output for a whole job. That streams into files, which the stages that read
// it map, so it is held once however many they are, and may be of any size.
type spool struct {
	stage         string
	shape         wire.Shape
	index         []uint32
	rowCount      uint32
	rows, vectors *assets.File
}

// fill loads a fitted featurizer, and asks it for what is not ignored of a batch.
func (s *spool) fill(
	ctx context.Context, p *supervisor.Process, stage learnedStage, batch *pluginpb.Batch, ignored uint32,
	report sdk.Reporter,
) error {
	s.stage, s.shape = stage.Name, stage.Shape().Without(ignored)
	if s.shape.Empty() {
		return nil
	}
	s.rows, s.vectors = assets.NewFile(), assets.NewFile()
	if err := p.Load(ctx, stage.state); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, p.Close)()
	f := newFeaturizer(stage.Shape(), ignored, func() (*supervisor.Process, error) { return p, nil })
	// All of a word's tokens share one row, so such a featurizer's output is small enough to take whole.
	partTokens := max(wire.Tokens(batch), len(batch.Texts)) + 1
	if !s.shape.PerWord {
		partTokens = tokensPerCall
	}
	add := s.add
	if s.shape.Width == 0 {
		batch, add = s.withoutRepeats(batch)
	}
	done := 0
	for part := range wire.Split(batch, partTokens) {
		block, err := f.features(part)()
		if err == nil {
			err = add(block)
		}
		if err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		done += len(part.Texts)
		report.Progress("featurizing", done, len(batch.Texts))
	}
	return nil
}

func (s *spool) add(block *pluginpb.Features) error {
	if s.shape.Width > 0 {
		for _, row := range block.Index {
			s.index = append(s.index, s.rowCount+row)
		}
		s.rowCount += uint32(len(block.Rows) / s.shape.Width)
	}
	_, rowsErr := s.rows.Write(wire.FloatBytes(block.Rows))
	_, vectorsErr := s.vectors.Write(wire.FloatBytes(block.Vectors))
	return errors.Join(rowsErr, vectorsErr)
}

// withoutRepeats returns a batch's distinct texts, and an add for their vectors that puts the repeats back.
// Logs repeat themselves, and an encoder's time is nearly all of discovery's.
func (s *spool) withoutRepeats(batch *pluginpb.Batch) (*pluginpb.Batch, func(*pluginpb.Features) error) {
	distinct, firsts, seen := &pluginpb.Batch{}, make([]int, len(batch.Texts)), map[string]int{}
	offsets := batch.TokenOffsets
	for i, text := range batch.Texts {
		first, repeated := seen[text]
		if !repeated {
			first, seen[text] = i, i
			distinct.Texts = append(distinct.Texts, text)
			distinct.TokenCounts = append(distinct.TokenCounts, batch.TokenCounts[i])
			distinct.TokenOffsets = append(distinct.TokenOffsets, offsets[:2*batch.TokenCounts[i]]...)
		}
		firsts[i], offsets = first, offsets[2*batch.TokenCounts[i]:]
	}
	next, vector := 0, wire.FloatBytes(make([]float32, s.shape.VectorWidth))
	return distinct, func(block *pluginpb.Features) error {
		for fresh := wire.FloatBytes(block.Vectors); next < len(firsts) && (firsts[next] < next || len(fresh) > 0); next++ {
			if firsts[next] == next {
				fresh = fresh[copy(vector, fresh):]
			} else if _, err := s.vectors.ReadAt(vector, int64(firsts[next])*int64(len(vector))); err != nil {
				return err
			}
			if _, err := s.vectors.Write(vector); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s *spool) release() {
	for _, file := range []*assets.File{s.rows, s.vectors} {
		if file != nil {
			file.Release()
		}
	}
}

// featuresFor returns what a stage reads of the spools, and the files that its process needs for that.
func featuresFor(spools []spool, ignores uint32) (features []supervisor.Features, files []*assets.File) {
	for _, s := range spools {
		f := supervisor.Features{Stage: s.stage, Shape: s.shape.Without(ignores)}
		if f.Width > 0 {
			f.Index, f.Rows, files = s.index, s.rows.Blob(), append(files, s.rows)
		}
		if f.VectorWidth > 0 {
			f.Vectors, files = s.vectors.Blob(), append(files, s.vectors)
		}
		if !f.Empty() {
			features = append(features, f)
		}
	}
	return features, files
}
