// Package terms turns utterances into the sparse matrix of their words.
package terms

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// Corpus holds each distinct sequence of words once, as a row. Words are compared as nlu.Fold
// does, and punctuation is no word.
type Corpus struct {
	// Words is the vocabulary, in order of first use.
	Words []string
	// Rows holds each row's words in their order, as indexes into Words. None is empty.
	Rows [][]int32
	// Copies counts the utterances of each row, and First is the earliest of them.
	Copies []float64
	First  []int32
	// RowOf gives each utterance its row, or -1 if it has no words.
	RowOf []int32
}

const cancelCheckUtterances = 4096

// Index finds the words and rows of utterances.
func Index(ctx context.Context, utterances []sdk.Utterance) (*Corpus, error) {
	c := &Corpus{RowOf: make([]int32, len(utterances))}
	vocabulary := vocabulary{spelled: map[string]int32{}, folded: map[string]int32{}}
	rows := map[string]int32{}
	var words []int32
	var key []byte
	for i := range utterances {
		if i%cancelCheckUtterances == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		words, key = words[:0], key[:0]
		for _, token := range utterances[i].Tokens {
			if word := vocabulary.index(token.Text); word >= 0 {
				words, key = append(words, word), binary.AppendUvarint(key, uint64(word))
			}
		}
		if len(words) == 0 {
			c.RowOf[i] = -1
			continue
		}
		row, seen := rows[string(key)]
		if !seen {
			row = int32(len(c.Rows))
			rows[string(key)] = row
			c.Rows = append(c.Rows, slices.Clone(words))
			c.Copies, c.First = append(c.Copies, 0), append(c.First, int32(i))
		}
		c.RowOf[i] = row
		c.Copies[row]++
	}
	c.Words = vocabulary.words
	return c, nil
}

// vocabulary numbers words, and folds each spelling only once.
type vocabulary struct {
	spelled, folded map[string]int32
	words           []string
}

func (v *vocabulary) index(token string) int32 {
	index, ok := v.spelled[token]
	if ok {
		return index
	}
	word := nlu.Fold(token)
	if nlu.IsPunctuation(word) {
		index = -1
	} else if known, ok := v.folded[word]; ok {
		index = known
	} else {
		index = int32(len(v.words))
		v.folded[word], v.words = index, append(v.words, word)
	}
	v.spelled[token] = index
	return index
}

// Matrix is a sparse matrix with a row for each row of a Corpus and a column for each word.
type Matrix struct {
	Columns int
	// Row i has the entries from Start[i] to Start[i+1] of Column and Value, by rising column.
	Start  []int
	Column []int32
	Value  []float64
	// Weight is the number of times that each row counts.
	Weight []float64
}

// Matrix returns the word counts of each row, divided by their sum.
func (c *Corpus) Matrix() *Matrix {
	size := 0
	for _, row := range c.Rows {
		size += len(row)
	}
	m := &Matrix{
		Columns: len(c.Words), Weight: c.Copies, Start: make([]int, 1, len(c.Rows)+1),
		Column: make([]int32, 0, size), Value: make([]float64, 0, size),
	}
	var sorted []int32
	for _, row := range c.Rows {
		sorted = append(sorted[:0], row...)
		slices.Sort(sorted)
		for k, word := range sorted {
			if k == 0 || word != sorted[k-1] {
				m.Column, m.Value = append(m.Column, word), append(m.Value, 0)
			}
			m.Value[len(m.Value)-1] += 1 / float64(len(row))
		}
		m.Start = append(m.Start, len(m.Column))
	}
	return m
}

// Rows returns the number of rows.
func (m *Matrix) Rows() int { return len(m.Start) - 1 }

// Row returns the columns and values of a row. They are the matrix's own.
func (m *Matrix) Row(i int) ([]int32, []float64) {
	from, to := m.Start[i], m.Start[i+1]
	return m.Column[from:to], m.Value[from:to]
}

// TFIDF turns the values into tf-idf weights, in rows of length one. In rows that sum to one
// instead, "hello" lies far beyond any sentence, and such words take up the vertices.
func (m *Matrix) TFIDF() {
	idf := make([]float64, m.Columns)
	for _, column := range m.Column {
		idf[column]++
	}
	for column, rows := range idf {
		idf[column] = math.Log(1 + float64(m.Rows())/rows)
	}
	for i := range m.Rows() {
		columns, values := m.Row(i)
		for k, column := range columns {
			values[k] *= idf[column]
		}
		floats.Scale(1/floats.Norm(values, 2), values)
	}
}
