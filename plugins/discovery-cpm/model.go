package cpm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/pca"
	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/terms"
	"github.com/nluhost/nluhost/plugins/internal/classes"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// model is a corpus as points. It does not change, so several polytopes can be fitted at once.
type model struct {
	options *discovery
	corpus  *sdk.Corpus
	terms   *terms.Corpus
	space   *pca.Space
	// points has a row for each row of terms.
	points *mat.Dense
	// words waits for the classes of words.
	words func() (wordClasses, error)
}

// wordClasses is the classes of a corpus's words, and the slots that they suggest.
type wordClasses struct {
	*classes.Set
	slots []nlu.WordClass
}

// induceClasses starts on the classes, which need no geometry, so that another core finds them meanwhile.
func (d *discovery) induceClasses(ctx context.Context, corpus *sdk.Corpus) (wait func() (wordClasses, error)) {
	wait = sync.OnceValues(func() (found wordClasses, err error) {
		found.Set, err = classes.Induce(ctx, &corpus.Batch)
		if err == nil && d.Grouping != noGrouping {
			found.slots = found.Slots()
		}
		return found, err
	})
	go func() { _, _ = wait() }()
	return wait
}

// newModel projects a corpus into dims dimensions, or as many as it has.
func (d *discovery) newModel(ctx context.Context, corpus *sdk.Corpus, dims int) (*model, error) {
	m := &model{options: d, corpus: corpus}
	corpus.Progress("projecting", 0, dims+1)
	var err error
	m.terms, err = terms.Index(ctx, corpus.Utterances)
	if err != nil {
		return nil, err
	}
	if len(m.terms.Rows) == 0 {
		return nil, errors.New("no utterance has a word in it")
	}
	if wordless := len(corpus.Utterances) - int(floats.Sum(m.terms.Copies)); wordless > 0 {
		corpus.Warn(fmt.Sprintf("left out %d of %d utterances for having no words", wordless, len(corpus.Utterances)))
	}

	matrix, most := m.terms.Matrix(), 0
	if d.Weighting != "sum" {
		matrix.TFIDF()
	}
	progress := func(done int) {
		most = max(most, done)
		corpus.Progress("projecting", most, dims+1)
	}
	if err := m.project(ctx, matrix, dims, progress); err != nil {
		return nil, err
	}
	if m.space.Dims() == 0 {
		return nil, errors.New("every utterance has the same words, so there are no patterns to tell apart; " +
			"give at least two that differ")
	}
	progress(dims + 1)
	return m, nil
}

// project sets the space and, if that has a dimension, the points.
func (m *model) project(ctx context.Context, matrix *terms.Matrix, dims int, progress func(int)) (err error) {
	if m.options.Weighting != "vectors" {
		m.space, err = pca.Fit(ctx, matrix, dims, progress)
		if err == nil && m.space.Dims() > 0 {
			m.points = m.space.Project(matrix)
		}
		return err
	}
	vectors := mixture.VectorsOf(&m.corpus.Batch)
	if vectors.Width == 0 {
		const message = "no featurizer gives a vector for an utterance; add featurizer-encoder, or choose tfidf"
		return &sdk.OptionError{Option: "weighting", Message: message}
	}
	vector := func(dst []float32, row int) { vectors.Centred(dst, int(m.terms.First[row]), nil) }
	m.space, m.points, err = pca.FitVectors(ctx, matrix, vectors.Width, vector, dims)
	return err
}

// possible returns the dimensions in order, each once, and none above what the corpus spans.
func (m *model) possible(wanted []int) []int {
	most := m.space.Dims()
	if slices.Max(wanted) > most {
		m.corpus.Warn(fmt.Sprintf("using %d dimensions instead of %d: the %d distinct utterances span no more",
			most, slices.Max(wanted), len(m.terms.Rows)))
	}
	dims := make([]int, len(wanted))
	for i := range dims {
		dims[i] = min(wanted[i], most)
	}
	slices.Sort(dims)
	return slices.Compact(dims)
}

// leading returns the points in their first dims dimensions.
func (m *model) leading(dims int) *mat.Dense {
	return m.points.Slice(0, len(m.terms.Rows), 0, dims).(*mat.Dense)
}

// perUtterance spreads a value for each row over the utterances. Those without words get none.
func perUtterance[T any](m *model, perRow []T, none T) []T {
	all := make([]T, len(m.terms.RowOf))
	for i, row := range m.terms.RowOf {
		all[i] = none
		if row >= 0 {
			all[i] = perRow[row]
		}
	}
	return all
}
