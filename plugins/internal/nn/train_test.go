package nn

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/nluhost/nluhost/framework/sdk"
)

// classifier has each kind of Param, in sizes that are worth sharing among threads and do not divide evenly.
type classifier struct {
	words  Lookup
	wide   Wide
	scores Linear
	loss   CrossEntropy
}

func (c *classifier) Build(g *Graph) []Node {
	hidden := g.Dropout(g.Apply(&c.wide, g.Apply(&c.words)), 0.1)
	return []Node{g.Apply(&c.loss, g.Apply(c.scores, hidden))}
}

func (c *classifier) Feed(examples []int, weight float32) {
	c.words.IDs, c.loss.Targets, c.loss.Weight = nil, nil, weight
	for _, e := range examples {
		c.words.IDs, c.loss.Targets = append(c.words.IDs, int32(e%401)), append(c.loss.Targets, int32(e%90))
	}
}

func TestOneSeedGivesOneModelOnAnyNumberOfThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	train := func(shards, threads int) []float32 {
		runtime.GOMAXPROCS(threads)
		rng := rand.New(rand.NewPCG(1, 1))
		table, wide, scores := NewParam(401, 37, 1, rng), NewParam(37, 150, 0.1, rng), NewLinear(150, 90, rng)
		table.Sparse = true
		plan := Plan{Examples: 1000, Epochs: 3, Batch: 333, Rate: 0.01, Shards: shards}
		err := Train(t.Context(), sdk.Job{Seed: 1}, plan, func(*rand.Rand) Net {
			return &classifier{words: Lookup{Table: table}, wide: Wide{W: wide}, scores: scores}
		})
		if err != nil {
			t.Fatal(err)
		}
		return slices.Concat(table.Data, wide.Data, scores.W.Data, scores.B.Data)
	}
	for _, shards := range []int{1, 3} {
		want := train(shards, 1)
		for _, threads := range []int{2, 3, 8} {
			if !slices.Equal(train(shards, threads), want) {
				t.Errorf("%d shards give another model on %d threads than on one", shards, threads)
			}
		}
	}
}
