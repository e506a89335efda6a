package nlu

// Discovery is what a discovery plugin finds in a corpus.
type Discovery struct {
	Polytopes []Polytope `json:"polytopes"`
	Groups    []Group    `json:"groups"`
	// Assignments gives each utterance the index of its group.
	Assignments []int `json:"assignments"`
}

// Polytope encloses a corpus projected into Dims dimensions.
type Polytope struct {
	Dims      int       `json:"dims"`
	LogVolume float64   `json:"log_volume"`
	Vertices  []Pattern `json:"vertices"`
}

// Pattern is a vertex of a polytope: a way of speaking that utterances are mixed from.
type Pattern struct {
	TopWords  []string    `json:"top_words"`
	Nearest   []Neighbour `json:"nearest"`
	Templates []string    `json:"templates,omitempty"`
}

// Neighbour is an utterance near a vertex.
type Neighbour struct {
	Text     string  `json:"text"`
	Distance float64 `json:"distance"`
}

// Group is a set of utterances that seem to share an intent.
type Group struct {
	Name string `json:"name"`
	Size int    `json:"size"`
}
