package mixture

import (
	"math"
	"math/rand/v2"
	"slices"
)

// communities parts a graph by the Louvain method, and returns each node's community and their
// number. A higher resolution gives more of them.
func (g graph) communities(resolution float64, random *rand.Rand) (of []int, n int) {
	of, n = g.move(identity(len(g)), resolution, random)
	if n == len(g) {
		return of, n
	}
	above, _ := g.contract(of, n).communities(resolution, random)
	for i, c := range of {
		of[i] = above[c]
	}
	return g.move(of, resolution, random)
}

func identity(n int) []int {
	of := make([]int, n)
	for i := range of {
		of[i] = i
	}
	return of
}

// move moves nodes between communities while that raises the modularity, and renumbers them.
func (g graph) move(of []int, resolution float64, random *rand.Rand) ([]int, int) {
	degrees, volumes, total := make([]float64, len(g)), make([]float64, len(g)), 0.0
	for i, links := range g {
		for _, l := range links {
			degrees[i] += float64(l.weight)
		}
		volumes[of[i]] += degrees[i]
		total += degrees[i]
	}
	order, ties := random.Perm(len(g)), newTies(len(g))
	for sweep, moved := 0, len(g); sweep < 20 && moved > len(g)/500; sweep++ {
		moved = 0
		for _, i := range order {
			for _, l := range g[i] {
				if int(l.to) != i {
					ties.add(of[l.to], l.weight)
				}
			}
			volumes[of[i]] -= degrees[i]
			gain := func(c int) float64 { return float64(ties.weights[c]) - resolution*degrees[i]*volumes[c]/total }
			best, most := of[i], gain(of[i])
			for _, c := range ties.touched {
				if gain := gain(c); gain > most {
					best, most = c, gain
				}
			}
			if best != of[i] {
				moved++
			}
			of[i] = best
			volumes[best] += degrees[i]
			ties.reset()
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
	contracted, ties := make(graph, n), newTies(n)
	for c := range members {
		for _, i := range members[c] {
			for _, l := range g[i] {
				if of[l.to] >= 0 {
					ties.add(of[l.to], l.weight)
				}
			}
		}
		for _, other := range ties.touched {
			contracted[c] = append(contracted[c], link{int32(other), ties.weights[other]})
		}
		ties.reset()
	}
	return contracted
}

// resolution returns, for a contracted graph, three quarters of the resolution at which its
// communities are the likeliest (Newman, 2016). The whole of it parts the wordings of one intent.
func (g graph) resolution() float64 {
	var inside, total, squares float64
	for a, links := range g {
		volume := 0.0
		for _, l := range links {
			if volume += float64(l.weight); int(l.to) == a {
				inside += float64(l.weight)
			}
		}
		total, squares = total+volume, squares+volume*volume
	}
	in, out := inside/(squares/total), (total-inside)/(total-squares/total)
	if resolution := 0.75 * (in - out) / math.Log(in/out); resolution > 0.75 { // and not NaN
		return resolution
	}
	return 1
}

// merge joins the two of n communities that are most tightly linked, until wanted are left.
func (g graph) merge(of []int, n, wanted int) {
	between, volumes := make([][]float32, n), make([]float32, n)
	for a, links := range g.contract(of, n) {
		between[a], volumes[a] = make([]float32, n), 1
		for _, l := range links {
			between[a][l.to] = l.weight
			volumes[a] += l.weight
		}
	}
	left, into := identity(n), identity(n)
	for len(left) > wanted {
		a, b, gone, most := 0, 0, 0, float32(-1)
		for j, y := range left {
			for _, x := range left[:j] {
				// The small addition makes the smallest go first where nothing is linked.
				if tie := (between[y][x] + 1e-3) / (volumes[x] * volumes[y]); tie > most {
					a, b, gone, most = x, y, j, tie
				}
			}
		}
		for c := range into {
			between[a][c] += between[b][c]
			if between[c][a] = between[a][c]; into[c] == b {
				into[c] = a
			}
		}
		volumes[a] += volumes[b]
		left = slices.Delete(left, gone, gone+1)
	}
	for i, c := range of {
		if c >= 0 {
			of[i], _ = slices.BinarySearch(left, into[c])
		}
	}
}

// ties sums the weights of links by the community that they lead to.
type ties struct {
	weights []float32
	touched []int
}

func newTies(n int) *ties { return &ties{weights: make([]float32, n)} }

func (t *ties) add(community int, weight float32) {
	if t.weights[community] == 0 {
		t.touched = append(t.touched, community)
	}
	t.weights[community] += weight
}

func (t *ties) reset() {
	for _, c := range t.touched {
		t.weights[c] = 0
	}
	t.touched = t.touched[:0]
}
