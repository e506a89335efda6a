package nlu

import (
	"encoding/json"
	"fmt"
)

// Source is the place in a user's file that something came from. Line is 0 where it is unknown.
type Source struct {
	File string
	Line int
}

// String gives "file:line".
func (s Source) String() string {
	if s.Line == 0 {
		return s.File
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

// Example is a labelled utterance. It may lack an intent, spans or both.
type Example struct {
	Text string
	// Intent is the whole label; for a retrieval intent that is "faq/hours".
	Intent string
	Spans  []Span
	Source Source
	// Template is set, and the same, in examples that were made by filling one template's slots.
	Template string
}

// Lookup is a named list of literal phrases.
type Lookup struct {
	Name    string
	Entries []string
	// Annotated counts the last of the entries, which no list gave: they come from examples' spans.
	Annotated int
	Source    Source
}

// Regex is a named pattern, as the user wrote it.
type Regex struct {
	Name, Pattern string
	Source        Source
}

// Synonym maps the texts of a slot to one value. With no Entity it applies to every type.
type Synonym struct {
	Entity string
	Value  any
	Texts  []string
	Source Source
}

// Entity is an entity type that the data declares, whether or not an example shows it.
type Entity struct {
	Name string
	// Closed means that a slot must be in the lookup of this name, or have a synonym.
	Closed bool
}

// Dataset is everything that a user's files say, whatever their format.
type Dataset struct {
	Examples []Example
	Lookups  []Lookup
	Regexes  []Regex
	// Synonyms holds those declared apart from examples; a span's own Value defines one too.
	Synonyms []Synonym
	Entities []Entity
	// Intents holds the intents that a domain declares, with or without examples.
	Intents []string
	// Retrieval names the retrieval intents: with "faq" here, "faq/hours" is answered as "faq".
	Retrieval []string
	// Responses holds the JSON list of replies for each whole retrieval label.
	Responses map[string]json.RawMessage
	// Language is a BCP 47 tag, or empty where the data does not say.
	Language string
	// Locale, a BCP 47 tag, and Zone, an IANA name, say how to read values, as Rasa's Duckling settings do.
	Locale, Zone string
}
