package nlu

// WordClass is a set of values that stand in for one another, and the slots that they fill.
type WordClass struct {
	Name string `json:"name"`
	// Off is set for a class that fills no slots until a person turns it on.
	Off bool `json:"off,omitempty"`
	// Values are words or phrases, commonest first. The value "<number>" stands for every number.
	Values []string   `json:"values"`
	Slots  []SlotRule `json:"slots"`
}

// SlotRule names the slot that a value of a class fills in one context. A rule without a context
// takes the values that no other does.
type SlotRule struct {
	Name string `json:"name"`
	// After and Before are the words that must come just before and just after the value.
	After  string `json:"after,omitempty"`
	Before string `json:"before,omitempty"`
	// Size is how often the rule applies in the distinct utterances that were studied, and Example
	// is a few words around one of those places.
	Size    int    `json:"size,omitempty"`
	Example string `json:"example,omitempty"`
}
