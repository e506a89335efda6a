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
	// Kind is empty for a group that seems to be a request.
	Kind GroupKind `json:"kind,omitempty"`
	// Tightness is the mean cosine between two of its distinct utterances, from 0 to 1. It is 0 if not measured.
	Tightness float64 `json:"tightness,omitempty"`
	// Words tell the group from the others, the most telling first.
	Words     []string `json:"words,omitempty"`
	Templates []string `json:"templates,omitempty"`
	Examples  []string `json:"examples,omitempty"`
}

// GroupKind marks a group that is not a request.
type GroupKind string

// The kinds of group.
const (
	// Filler asks for nothing: "ok", "thanks", "no idea".
	Filler GroupKind = "filler"
	// Leftovers are like no group, and little like one another.
	Leftovers GroupKind = "leftovers"
)
