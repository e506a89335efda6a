package mixture

import (
	"math"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// Cohesion measures how like the members of a group an utterance is: by the cosine of their vectors, or by that
// of their terms weighted by tf-idf.
type Cohesion struct {
	// Tightness has each group's mean cosine between two distinct members, and 1 for a group of one.
	Tightness []float64
	members   []float64
	scales    []float64
	// The sums of each group's unit vectors are in one of these.
	terms   []map[int32]float64
	vectors kernel.Matrix
}

// Cohesions measures the groups that the items are in now: by vectors if the items have them, and then by terms.
func (s *Sample) Cohesions(groups int) []*Cohesion {
	if s.Mean == nil {
		return []*Cohesion{s.cohesion(groups, 0)}
	}
	return []*Cohesion{s.cohesion(groups, len(s.Mean)), s.cohesion(groups, 0)}
}

func (s *Sample) cohesion(groups, width int) *Cohesion {
	c := &Cohesion{
		Tightness: make([]float64, groups), members: make([]float64, groups), scales: s.Scales(),
		terms: make([]map[int32]float64, groups), vectors: kernel.NewMatrix(groups, width),
	}
	for g := range c.terms {
		c.terms[g] = map[int32]float64{}
	}
	for _, it := range s.Items {
		g := it.Group()
		c.members[g]++
		if width > 0 {
			kernel.Add(c.vectors.Row(g), it.Vector)
			continue
		}
		length := c.length(it.Bag)
		for _, term := range it.Bag {
			c.terms[g][term] += c.scales[term] / length
		}
	}
	for i := range s.Items {
		it := &s.Items[i]
		c.Tightness[it.Group()] += c.OfMember(it) / c.members[it.Group()]
	}
	return c
}

// Scales says how much each term tells items apart: its weight times the root of its idf.
func (s *Sample) Scales() []float64 {
	scales := s.Weights()
	items := make([]float64, len(scales))
	for _, it := range s.Items {
		for _, term := range it.Bag {
			items[term]++
		}
	}
	for term := range scales {
		scales[term] *= math.Sqrt(math.Log(float64(len(s.Items)+1) / max(1, items[term])))
	}
	return scales
}

func (c *Cohesion) length(bag Bag) float64 {
	squares := 1e-12
	for _, term := range bag {
		squares += c.scales[term] * c.scales[term]
	}
	return math.Sqrt(squares)
}

// Of returns the mean cosine of an utterance from outside the sample with the members of a group.
func (c *Cohesion) Of(group int, bag Bag, vector []float32) float64 {
	if c.vectors.Cols > 0 {
		return float64(kernel.Dot(vector, c.vectors.Row(group))) / max(1, c.members[group])
	}
	sum := 0.0
	for _, term := range bag {
		sum += c.scales[term] * c.terms[group][term]
	}
	return sum / c.length(bag) / max(1, c.members[group])
}

// OfMember returns the mean cosine of an item with the other members of its group, or 1 if there are none.
func (c *Cohesion) OfMember(it *Item) float64 {
	n := c.members[it.Group()]
	if n == 1 {
		return 1
	}
	return (n*c.Of(it.Group(), it.Bag, it.Vector) - 1) / (n - 1)
}
