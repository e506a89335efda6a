package joint

import (
	"math"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// At the optimum every dual is what its sample's error makes it, and zero outside the working set.
func TestWorkingSetsSolveTheWholeProblem(t *testing.T) {
	batch, m := sdk.NewBatch(nlu.Words, helpDesk(2*blockWidth-8, 3)...), &model{}
	c, err := m.newCorpus(&batch)
	if err != nil {
		t.Fatal(err)
	}
	s := newSVM(m, c, 1)
	if err := s.fit(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.first = blockWidth
	s.solve(t.Context(), 0, 0)
	s.fold(m.Words)
	for c, members := range s.working {
		duals := map[int]float32{}
		for _, member := range members {
			duals[int(member.sample)] = member.dual
		}
		for i, sm := range s.samples {
			want := min(0, negativeMargin-s.score(i)[c])
			if int(sm.intent) == s.first+c {
				want = max(0, 1-s.score(i)[c])
			}
			if got := dualRidge * duals[i]; math.Abs(float64(got-want)) > 0.03 {
				t.Fatalf("intent %d, sample %d: the dual stands for an error of %g, not %g", s.first+c, i, got, want)
			}
		}
	}
}
