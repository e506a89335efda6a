package mixture

import (
	"math"
	"math/rand/v2"
)

const (
	// Local moving ends after maxSweeps, or after a sweep that moves no more than one node in convergedOneIn.
	maxSweeps      = 20
	convergedOneIn = 500
	// resolutionDiscount lowers the estimated resolution, which in full parts the wordings of one intent.
	resolutionDiscount = 0.75
)

// louvain parts a graph by the Louvain method (Blondel, Guillaume, Lambiotte and Lefebvre, 2008), with
// local moving again at each level on the way back. It returns each node's community and their number.
// A higher resolution gives more of them.
//
// gonum's community.Modularize (v0.17.0) loses on measurement. On the training splits of ATIS, HWU64,
// CLINC150 and Snips, with one seed, it took 28 to 220 times the CPU time and allocated 111 to 336 MB against
// 1 to 5. The groups' NMI with the intents was about the same: 0.278, 0.728, 0.865 and 0.875 with it, and
// 0.279, 0.733, 0.863 and 0.864 with this.
func (g graph) louvain(resolution float64, random *rand.Rand) (of []int, n int) {
	of, n = g.localMoving(identity(len(g)), resolution, random)
	if n == len(g) {
		return of, n
	}
	above, _ := g.contract(of, n).louvain(resolution, random)
	for i, c := range of {
		of[i] = above[c]
	}
	return g.localMoving(of, resolution, random)
}

func identity(n int) []int {
	of := make([]int, n)
	for i := range of {
		of[i] = i
	}
	return of
}

// localMoving moves nodes between communities while that raises the modularity, and renumbers them.
func (g graph) localMoving(of []int, resolution float64, random *rand.Rand) ([]int, int) {
	degrees, volumes, total := make([]float64, len(g)), make([]float64, len(g)), 0.0
	for i, links := range g {
		for _, l := range links {
			degrees[i] += float64(l.weight)
		}
		volumes[of[i]] += degrees[i]
		total += degrees[i]
	}
	order, adjacent := random.Perm(len(g)), newAdjacentWeights(len(g))
	for sweep, moved := 0, len(g); sweep < maxSweeps && moved > len(g)/convergedOneIn; sweep++ {
		moved = 0
		for _, i := range order {
			for _, l := range g[i] {
				if int(l.to) != i {
					adjacent.add(of[l.to], l.weight)
				}
			}
			volumes[of[i]] -= degrees[i]
			gain := func(c int) float64 { return float64(adjacent.weights[c]) - resolution*degrees[i]*volumes[c]/total }
			best, bestGain := of[i], gain(of[i])
			for _, c := range adjacent.touched {
				if gain := gain(c); gain > bestGain {
					best, bestGain = c, gain
				}
			}
			if best != of[i] {
				moved++
			}
			of[i] = best
			volumes[best] += degrees[i]
			adjacent.reset()
		}
	}
	return of, renumber(of)
}

// renumber numbers the communities from zero without gaps, and returns how many there are.
func renumber(of []int) int {
	numbers := map[int]int{}
	for i, c := range of {
		if _, ok := numbers[c]; !ok {
			numbers[c] = len(numbers)
		}
		of[i] = numbers[c]
	}
	return len(numbers)
}

// contract returns the graph that has a node for each of n communities. Those of -1 are left out.
func (g graph) contract(of []int, n int) graph {
	members := make([][]int, n)
	for i, c := range of {
		if c >= 0 {
			members[c] = append(members[c], i)
		}
	}
	contracted, adjacent := make(graph, n), newAdjacentWeights(n)
	for c := range members {
		for _, i := range members[c] {
			for _, l := range g[i] {
				if of[l.to] >= 0 {
					adjacent.add(of[l.to], l.weight)
				}
			}
		}
		for _, other := range adjacent.touched {
			contracted[c] = append(contracted[c], link{int32(other), adjacent.weights[other]})
		}
		adjacent.reset()
	}
	return contracted
}

// adjacentWeights sums the weights of links by the community that they lead to.
type adjacentWeights struct {
	weights []float32
	touched []int
}

func newAdjacentWeights(n int) *adjacentWeights { return &adjacentWeights{weights: make([]float32, n)} }

func (t *adjacentWeights) add(community int, weight float32) {
	if t.weights[community] == 0 {
		t.touched = append(t.touched, community)
	}
	t.weights[community] += weight
}

func (t *adjacentWeights) reset() {
	for _, c := range t.touched {
		t.weights[c] = 0
	}
	t.touched = t.touched[:0]
}

// volumes returns, for a contracted graph, the weight inside communities, all the weight, and the sum of the
// squares of each community's.
func (g graph) volumes() (inside, total, squares float64) {
	for a, links := range g {
		volume := 0.0
		for _, l := range links {
			volume += float64(l.weight)
			if int(l.to) == a {
				inside += float64(l.weight)
			}
		}
		total, squares = total+volume, squares+volume*volume
	}
	return inside, total, squares
}

// estimateResolution returns, for a contracted graph, the discounted resolution at which its communities
// are the likeliest under a planted partition model (Newman, 2016).
func (g graph) estimateResolution() float64 {
	inside, total, squares := g.volumes()
	in, out := inside/(squares/total), (total-inside)/(total-squares/total)
	resolution := resolutionDiscount * (in - out) / math.Log(in/out)
	if resolution > resolutionDiscount { // and not NaN
		return resolution
	}
	return 1
}
