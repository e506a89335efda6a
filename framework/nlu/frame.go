package nlu

import (
	"encoding/json"
	"time"
)

// Fallback is the intent of an utterance that the model does not understand.
const Fallback = "nlu_fallback"

// MaxRanking is the most intents that a ranking holds.
const MaxRanking = 10

// Intent is an intent's name and its confidence, from 0 to 1.
type Intent struct {
	Name       string
	Confidence float64
}

// Context is what a caller knows about an utterance beyond its text. The zero value is the usual case.
type Context struct {
	// Intents, if not empty, are the only intents that may be answered.
	Intents []string
	// Now is the moment that "tomorrow" counts from. Zero means the present.
	Now time.Time
	// Zone is an IANA time zone's name. Empty means the model's default.
	Zone string
}

// Frame is a model's answer for one utterance.
type Frame struct {
	Text   string
	Tokens []Token
	// Intent is Fallback if the model is unsure, and has no name if the model knows no intents
	// or the text is blank.
	Intent Intent
	// Ranking is best first, and never holds Fallback: Ranking[0] is the model's real guess.
	Ranking []Intent
	// Slots are in text order and never overlap, except those of a "/intent{...}" payload.
	Slots []Slot
	// Retrieval is set if the model has retrieval intents.
	Retrieval *Retrieval
}

// Slot is a span in a frame. Its Value is always set.
type Slot struct {
	Span
	// Extractor is the name of the plugin that found it.
	Extractor string
	// Mapped is set if a synonym gave the value.
	Mapped bool
	// Refined is set if a refining tagger gave the value to another tagger's span.
	Refined bool
}

// Retrieval holds the choice of a reply for each of a model's retrieval intents.
type Retrieval struct {
	// Intents names every retrieval intent of the model.
	Intents []string
	// Choices has an entry for each of them that is in the frame's ranking.
	Choices []Choice
}

// Choice ranks the whole labels ("faq/hours") of one retrieval intent ("faq").
type Choice struct {
	Intent  string
	Ranking []Intent
	// Responses is the JSON list of replies for Ranking[0], if the data had any.
	Responses json.RawMessage
}
