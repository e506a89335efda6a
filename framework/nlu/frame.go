package nlu

import (
	"encoding/json"
	"time"
	"unicode/utf8"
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
	// ExpectedSlot is the slot that the dialogue has asked for, as "entity" or "entity:role". A reply that gives
	// little more than a value fills it.
	ExpectedSlot string
	// ExpectedIntents are favoured, but others may still be answered.
	// The host applies both expectations itself: a plugin finds them empty.
	ExpectedIntents []string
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
	// Segments has each request of the text, in order, and Explanation the reasons for its best intent.
	// Both are nil unless they were asked for.
	Segments    []Segment
	Explanation *Explanation
}

// Labels ranks the whole labels ("faq/hours") of a retrieval intent ("faq"). It is nil for any other intent.
func (f *Frame) Labels(intent string) []Intent {
	if f.Retrieval != nil {
		for _, choice := range f.Retrieval.Choices {
			if choice.Intent == intent {
				return choice.Ranking
			}
		}
	}
	return nil
}

// Segment is one request of a text. Its fields are as a Frame's, and its offsets count in the whole text.
type Segment struct {
	Start, End int
	Intent     Intent
	Ranking    []Intent
	Slots      []Slot
	Retrieval  *Retrieval
}

// Frame returns the segment of a text as if it had been parsed alone, so that offsets count from its own start.
// It has no tokens.
func (s Segment) Frame(text string) Frame {
	f := Frame{Text: Slice(text, s.Start, s.End), Intent: s.Intent, Ranking: s.Ranking, Retrieval: s.Retrieval}
	for _, slot := range s.Slots {
		slot.Start, slot.End = slot.Start-s.Start, slot.End-s.Start
		f.Slots = append(f.Slots, slot)
	}
	return f
}

// SegmentAt is the inverse of Segment.Frame, for a frame whose text starts at an offset of a longer one.
func (f *Frame) SegmentAt(start int) Segment {
	s := Segment{
		Start: start, End: start + utf8.RuneCountInString(f.Text), Intent: f.Intent, Ranking: f.Ranking,
		Retrieval: f.Retrieval,
	}
	for _, slot := range f.Slots {
		slot.Start, slot.End = slot.Start+start, slot.End+start
		s.Slots = append(s.Slots, slot)
	}
	return s
}

// Explanation says why the best intent of a frame's ranking is the best, even if the answer is the fallback.
type Explanation struct {
	// Intent is a whole label, and empty if nothing was ranked.
	Intent string
	// Words are in text order. In a long text, each is a stretch of several.
	Words []Word
	// Examples is nil unless training data was searched.
	Examples []Neighbour
}

// Word is a word and its share of the evidence, from -1 (against the intent) to 1 (for it).
type Word struct {
	Token
	Weight float64
}

// Neighbour is a training example and how like a text it is worded, from 0 to 1.
type Neighbour struct {
	Example
	Similarity float64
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
