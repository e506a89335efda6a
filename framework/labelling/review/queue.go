package review

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	// The queue holds queueLength of the candidates, which are the utterances with the smallest margins.
	queueLength, candidates = 50, 1000
	// A label is taken to settle exp(reach * (cosine - 1)) of the doubt about another utterance.
	reach = 4
	// One judgement in sampleEvery goes to the random sample, until that has enoughDraws.
	sampleEvery, enoughDraws = 10, 100
)

// Why a line is shown.
const (
	reasonUnsure   = "unsure"
	reasonRandom   = "random"
	reasonRejected = "rejected"
)

// Queue returns up to count utterances to judge next. Those that were taken out of a group come first, then those
// that teach most, with now and then one of the random sample.
func (r *Review) Queue(ctx context.Context, count int) ([]Line, error) {
	s, f := r.current()
	if !slices.ContainsFunc(f.queue, func(i int) bool { return s.marks[i].askable() }) {
		if err := r.Wait(ctx); err != nil {
			return nil, err
		}
		s, f = r.current()
	}
	read := 0
	for i, u := range s.corpus.utterances {
		if u.times > 0 && s.marks[i].by == byPerson {
			read++
		}
	}
	rejected := s.where(func(m *mark) bool { return m.askable() && m.rejected != "" })
	lines, shown := []Line{}, map[int]bool{}
	pending := func(i int) bool { return s.marks[i].askable() && !shown[i] }
	show := func(from []int, reason string) bool {
		at := slices.IndexFunc(from, pending)
		if at >= 0 {
			lines, shown[from[at]] = append(lines, f.line(s, from[at], reason)), true
		}
		return at >= 0
	}
	for len(lines) < count {
		drawn := slices.IndexFunc(s.corpus.draws, pending)
		due := drawn < min(enoughDraws, (read+len(lines))/sampleEvery)
		found := show(rejected, reasonRejected) || due && show(s.corpus.draws, reasonRandom) ||
			show(f.queue, reasonUnsure) || len(f.queue) < queueLength && show(s.corpus.draws, reasonRandom)
		if !found {
			break
		}
	}
	return r.slots.fill(ctx, s, lines), nil
}

// choose returns the utterances whose labels would settle most doubt, about themselves and the candidates like
// them. It is greedy facility location, weighted by uncertainty and by traffic.
func (f *fit) choose() []int {
	s := f.state
	pool := slices.DeleteFunc(s.where((*mark).askable), func(i int) bool { return s.corpus.utterances[i].heldOut })
	slices.SortStableFunc(pool, func(a, b int) int {
		return cmp.Compare(f.predictions[a].margin(), f.predictions[b].margin())
	})
	pool = pool[:min(candidates, len(pool))]
	if len(pool) == 0 {
		return nil
	}
	// The constant keeps the doubts above zero where all margins are equal.
	widest := f.predictions[pool[len(pool)-1]].margin() + 1e-3
	doubt, settled := make([]float32, len(pool)), make([]float32, len(pool))
	for n, i := range pool {
		traffic := 1 + math.Log(float64(max(1, s.corpus.utterances[i].times)))
		doubt[n] = (1 - f.predictions[i].margin()/widest) * float32(traffic)
	}
	vectors := s.corpus.vectors.pick(pool)
	if supports := chooseSupports(s); len(supports) > 0 {
		cosines := vectors.cosines(s.corpus.vectors.pick(supports))
		for n := range settled {
			settled[n] = settles(slices.Max(cosines.row(n)))
		}
	}
	likeness, gains := vectors.cosines(vectors), make([]float32, len(pool))
	for n := range pool {
		row := likeness.row(n)
		for other, cosine := range row {
			row[other] = settles(cosine)
			gains[n] += doubt[other] * max(0, row[other]-settled[other])
		}
	}
	var queue []int
	for range min(queueLength, len(pool)) {
		best := slices.Index(gains, slices.Max(gains))
		queue, gains[best] = append(queue, pool[best]), float32(math.Inf(-1))
		for other, now := range likeness.row(best) {
			if before := settled[other]; now > before {
				for n, would := range likeness.row(other) {
					gains[n] -= doubt[other] * (max(0, would-before) - max(0, would-now))
				}
				settled[other] = now
			}
		}
	}
	return queue
}

func settles(cosine float32) float32 { return float32(math.Exp(reach * float64(cosine-1))) }
