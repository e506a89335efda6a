// Package polytope holds what a discovery plugin may say of a corpus's geometry, after the Convex Polytopic
// Model of Zhou, Zhang, Feng, Wu and Meng: utterances are points, a polytope encloses them, and its vertices
// are the patterns that they are mixed from. A plugin that only finds groups does not need it.
package polytope

// Projection describes the space that the polytopes are in. Any part may be empty.
type Projection struct {
	// Variances holds the variance of the corpus along each dimension, out of TotalVariance.
	Variances     []float64 `json:"variances,omitempty"`
	TotalVariance float64   `json:"total_variance,omitempty"`
	Picture       *Picture  `json:"picture,omitempty"`
}

// Polytope encloses a corpus projected into Dims dimensions.
type Polytope struct {
	Dims int `json:"dims"`
	// Kind is the plugin's word for the shape, such as "simplex" or "hull".
	Kind      string    `json:"kind,omitempty"`
	LogVolume float64   `json:"log_volume"`
	Vertices  []Pattern `json:"vertices"`
	// Mixes, if asked for, gives each utterance a weight for each vertex, or none if it has no words.
	Mixes [][]float32 `json:"mixes,omitempty"`
}

// Pattern is a vertex of a polytope: a way of speaking that utterances are mixed from.
type Pattern struct {
	TopWords  []string    `json:"top_words"`
	Nearest   []Neighbour `json:"nearest"`
	Templates []string    `json:"templates,omitempty"`
	// Share is the part of the utterances, from 0 to 1, that have more of this vertex than of any other.
	Share float64 `json:"share"`
	// CatchAll marks the vertex that takes the utterances which are like no pattern. Its words do not describe them.
	CatchAll    bool      `json:"catch_all,omitempty"`
	Coordinates []float64 `json:"coordinates,omitempty"`
	// Parent is the index of the vertex that this one comes from, in the polytope before its own.
	// Vertices with one parent have split from it, and a vertex without a parent is new.
	Parent *int `json:"parent,omitempty"`
	// Ancestors is what Parent would be in each earlier polytope, or -1. Each is judged directly,
	// since a line of parents can drift through a vertex that stands for "the rest".
	Ancestors []int `json:"ancestors,omitempty"`
}

// Neighbour is an utterance near a vertex.
type Neighbour struct {
	Text     string  `json:"text"`
	Distance float64 `json:"distance"`
}

// Picture is a corpus in two dimensions. Any part may be empty.
type Picture struct {
	// Points places the utterances, or a few thousand of them.
	Points [][2]float32 `json:"points"`
	// Hull and Simplex are the corners of two polygons, in order. Each has two coordinates.
	Hull    []Pattern `json:"hull"`
	Simplex []Pattern `json:"simplex"`
}
