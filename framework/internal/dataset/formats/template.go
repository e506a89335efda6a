package formats

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
)

// chunk is a piece of an utterance: a slot if it has an Entity, and else plain text.
type chunk struct {
	nlu.Label
	text string
}

// isBare is true of a slot whose text is to be filled in.
func (c chunk) isBare() bool { return c.Entity != "" && c.text == "" }

func joinChunks(intent string, chunks []chunk) nlu.Example {
	var out plainText
	for _, c := range chunks {
		if c.Entity == "" || c.text == "" {
			out.write(c.text)
		} else {
			out.write(c.text, nlu.Span{Label: c.Label})
		}
	}
	return out.example(intent)
}

// cutBraces cuts "fly to {city}" into chunks. slot is given what stands in each pair of braces.
// A brace without its partner is text.
func cutBraces(text string, slot func(inside string) chunk) []chunk {
	var chunks []chunk
	for {
		before, rest, closed := strings.Cut(text, "}")
		if !closed {
			return append(chunks, chunk{text: text})
		}
		if open := strings.LastIndexByte(before, '{'); open >= 0 && !blank(before[open+1:]) {
			chunks = append(chunks, chunk{text: before[:open]}, slot(strings.TrimSpace(before[open+1:])))
		} else {
			chunks = append(chunks, chunk{text: before + "}"})
		}
		text = rest
	}
}

// cutMatches is cutBraces for slots that a pattern matches. slot is given the match and its groups.
func cutMatches(text string, pattern *regexp.Regexp, slot func(match []string) chunk) []chunk {
	var chunks []chunk
	end := 0
	for _, at := range pattern.FindAllStringIndex(text, -1) {
		chunks = append(chunks, chunk{text: text[end:at[0]]}, slot(pattern.FindStringSubmatch(text[at[0]:at[1]])))
		end = at[1]
	}
	return append(chunks, chunk{text: text[end:]})
}

// filler counts the texts that each entity type has given, so that it gives them in turn.
type filler map[string]int

// fill returns the chunks with a text in each bare slot that has choices. Filling backward now and then keeps
// a text from always falling to the same one of two slots.
func (turns filler) fill(chunks []chunk, choices func(nlu.Label) []string, backward bool) []chunk {
	filled, order := slices.Clone(chunks), slices.All[[]chunk]
	if backward {
		order = slices.Backward
	}
	for i, c := range order(chunks) {
		if !c.isBare() {
			continue
		}
		if texts := choices(c.Label); len(texts) > 0 {
			filled[i].text = texts[turns[c.Entity]%len(texts)]
			turns[c.Entity]++
		}
	}
	return filled
}
