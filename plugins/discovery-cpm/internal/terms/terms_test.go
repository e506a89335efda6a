package terms

import (
	"reflect"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

func TestIndexAndMatrix(t *testing.T) {
	var examples []nlu.Example
	for _, text := range []string{"to be or TO", "?!", "Be", "", "to be, or to?"} {
		examples = append(examples, nlu.Example{Text: text})
	}
	corpus, err := Index(t.Context(), sdk.NewBatch(nlu.Words, examples...).Utterances)
	want := &Corpus{
		Words: []string{"to", "be", "or"}, Rows: [][]int32{{0, 1, 2, 0}, {1}},
		Copies: []float64{2, 1}, First: []int32{0, 2}, RowOf: []int32{0, -1, 1, -1, 0},
	}
	if err != nil || !reflect.DeepEqual(corpus, want) {
		t.Fatalf("got %+v, %v", corpus, err)
	}
	matrix := &Matrix{
		Columns: 3, Start: []int{0, 3, 4}, Column: []int32{0, 1, 2, 1},
		Value: []float64{0.5, 0.25, 0.25, 1}, Weight: []float64{2, 1},
	}
	if got := corpus.Matrix(); !reflect.DeepEqual(got, matrix) {
		t.Fatalf("got %+v", got)
	}
}
