package classes

import (
	"context"
	"math"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/lexicon"
)

const (
	// maxCompared bounds the table of similarities; rarer units can still be adopted.
	maxCompared = 2000
	minMembers  = 3
	// A unit is compared if it is seen minUnitCount times, and once more for every utterancesPerCount
	// utterances, up to maxUnitCount: a small corpus has few words that are seen often.
	minUnitCount, maxUnitCount, utterancesPerCount = 2, 5, 1000
	// The similarity down to which each round merges. The last asks for more of a larger corpus.
	firstCutoff, secondCutoff, cutoffPerCount = 0.5, 0.75, 0.05
)

// classes groups the units that have like neighbours.
func (t *text) classes(ctx context.Context) ([][]int32, error) {
	minCount := min(maxUnitCount, minUnitCount+t.units[edge].count/utterancesPerCount)
	var groups [][]int32
	for id, u := range t.units {
		if u.count >= minCount && !u.mark {
			groups = append(groups, []int32{int32(id)})
		}
	}
	slices.SortStableFunc(groups, func(a, b []int32) int { return t.units[b[0]].count - t.units[a[0]].count })
	groups = groups[:min(len(groups), maxCompared)]
	// Later rounds see classes in place of neighbours, which makes everything more alike.
	for _, cutoff := range []float32{firstCutoff, secondCutoff, firstCutoff + cutoffPerCount*float32(minCount)} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var merged [][]int32
		for _, rows := range averageLinkage(t.similarities(groups), cutoff) {
			var group []int32
			for _, row := range rows {
				group = append(group, groups[row]...)
			}
			merged = append(merged, group)
		}
		groups = merged
	}
	groups = slices.DeleteFunc(groups, func(group []int32) bool {
		return len(group) < minMembers && !slices.ContainsFunc(group, t.isNumber)
	})
	t.adopt(groups, func(u *unit) bool { return u.count >= minCount/2 }, false)
	t.adopt(groups, (*unit).isName, true)
	return groups, nil
}

func (t *text) isNumber(id int32) bool { return t.units[id].text == lexicon.Number }

// symbols returns the run with each unit of a group as the group's index, and every other unit as a
// number beyond those.
func (t *text) symbols(groups [][]int32) []int32 {
	symbols := make([]int32, len(t.units))
	for id := range symbols {
		symbols[id] = int32(len(groups) + id)
	}
	for g, group := range groups {
		for _, id := range group {
			symbols[id] = int32(g)
		}
	}
	run := make([]int32, len(t.run))
	for i, id := range t.run {
		run[i] = symbols[id]
	}
	return run
}

// similarities compares groups by the Bhattacharyya coefficients of their left and of their right
// neighbours. The geometric mean of the two asks for likeness on both sides.
func (t *text) similarities(groups [][]int32) [][]float32 {
	totals := make([]float64, len(groups))
	for g, group := range groups {
		for _, id := range group {
			totals[g] += float64(t.units[id].count)
		}
	}
	pairs, counts := countPairs(t.symbols(groups))
	var sides [2][][]float32
	for side := range sides {
		type entry struct {
			group int32
			root  float32
		}
		beside := make([][]entry, len(groups)+len(t.units))
		for i, p := range pairs {
			if g := p[side]; int(g) < len(groups) {
				root := float32(math.Sqrt(float64(counts[i]) / totals[g]))
				beside[p[1-side]] = append(beside[p[1-side]], entry{g, root})
			}
		}
		sides[side] = make([][]float32, len(groups))
		for g := range groups {
			sides[side][g] = make([]float32, len(groups))
		}
		for _, entries := range beside {
			for _, a := range entries {
				sums := sides[side][a.group]
				for _, b := range entries {
					sums[b.group] += a.root * b.root
				}
			}
		}
	}
	for i, sums := range sides[0] {
		for j := range sums {
			sums[j] = float32(math.Sqrt(float64(sums[j] * sides[1][i][j])))
		}
	}
	return sides[0]
}

// averageLinkage clusters by average linkage, with the nearest-neighbour chain algorithm, until no two clusters
// are as similar as cutoff. It overwrites the table.
func averageLinkage(similar [][]float32, cutoff float32) [][]int {
	open := make([][]int, len(similar))
	for i := range open {
		open[i] = []int{i}
	}
	var done [][]int
	var chain []int
	for next := 0; next < len(open); {
		if len(chain) == 0 {
			if open[next] == nil {
				next++
				continue
			}
			chain = append(chain, next)
		}
		a, b, best, previous := chain[len(chain)-1], -1, cutoff, -1
		if len(chain) > 1 {
			previous = chain[len(chain)-2]
			b, best = previous, similar[a][previous]
		}
		for j, s := range similar[a] {
			if s > best && j != a && open[j] != nil {
				b, best = j, s
			}
		}
		switch b {
		case -1:
			done, open[a], chain = append(done, open[a]), nil, chain[:0]
		case previous:
			a, b = min(a, b), max(a, b)
			share := float32(len(open[a])) / float32(len(open[a])+len(open[b]))
			for j := range similar {
				mean := share*similar[a][j] + (1-share)*similar[b][j]
				similar[a][j], similar[j][a] = mean, mean
			}
			open[a], open[b], chain = append(open[a], open[b]...), nil, chain[:len(chain)-2]
		default:
			chain = append(chain, b)
		}
	}
	return done
}

// adopt adds to each class the eligible units, mostly too rare to be compared, that stand where
// otherwise only that class does. Of names it asks less: that the names in classes that follow the
// same word are of that class.
func (t *text) adopt(groups [][]int32, eligible func(*unit) bool, names bool) {
	const (
		minShare    = 0.7
		pseudoCount = 3 // a place seen this often counts for half
	)
	run := t.symbols(groups)
	around := func(i int) pair {
		if names {
			return pair{run[i-1]}
		}
		return pair{run[i-1], run[i+1]}
	}
	type tally struct {
		total   int
		classes map[int32]int
	}
	places := map[pair]tally{}
	for i := 1; i < len(t.run)-1; i++ {
		if names && (int(run[i]) >= len(groups) || !t.units[t.run[i]].isName()) {
			continue
		}
		place := places[around(i)]
		place.total++
		if int(run[i]) < len(groups) {
			if place.classes == nil {
				place.classes = map[int32]int{}
			}
			place.classes[run[i]]++
		}
		places[around(i)] = place
	}
	shares := make([]map[int32]float64, len(t.units))
	for i := 1; i < len(t.run)-1; i++ {
		id := t.run[i]
		if int(run[i]) < len(groups) || t.units[id].mark || !eligible(&t.units[id]) {
			continue
		}
		place := places[around(i)]
		for class, n := range place.classes {
			if shares[id] == nil {
				shares[id] = map[int32]float64{}
			}
			shares[id][class] += float64(n) / float64(place.total+pseudoCount)
		}
	}
	for id, byClass := range shares {
		for class, sum := range byClass {
			if sum >= minShare*float64(t.units[id].count) {
				groups[class] = append(groups[class], int32(id))
			}
		}
	}
}
