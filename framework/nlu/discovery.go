package nlu

import "github.com/nluhost/nluhost/framework/polytope"

// NoGroup is the assignment of an utterance that is in no group, such as one without words.
const NoGroup = -1

// Discovery is what a discovery plugin finds in a corpus. It may have only polytopes or only groups.
type Discovery struct {
	// Polytopes are in order of rising dimension.
	Polytopes []polytope.Polytope `json:"polytopes"`
	Groups    []Group             `json:"groups"`
	// Assignments gives each utterance the index of its group, or NoGroup. It may be empty.
	Assignments []int `json:"assignments"`
	// Classes holds the drafted slots.
	Classes []WordClass `json:"classes,omitempty"`
	polytope.Projection
}

// Group is a set of utterances that seem to share an intent.
type Group struct {
	Name string `json:"name"`
	Size int    `json:"size"`
	// Words tell the group from the others, the most telling first.
	Words     []string `json:"words,omitempty"`
	Templates []string `json:"templates,omitempty"`
	Examples  []string `json:"examples,omitempty"`
}
