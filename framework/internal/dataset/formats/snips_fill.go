package formats

import (
	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

// FillSnips turns the files' waiting utterances into examples. A bare slot takes its entity's
// values in turn, from the files for training.
func FillSnips(files, training []*File) {
	var values map[string][]string
	turns := filler{}
	for _, f := range files {
		if values == nil && len(f.pending) > 0 {
			values = snipsValues(training)
		}
		own := annotatedTexts(f)
		for _, utterance := range f.pending {
			choices := func(slot nlu.Label) []string {
				if listed := values[slot.Entity]; len(listed) > 0 {
					return listed
				}
				return own[slot.Entity] // Held-out files lend their texts only to themselves.
			}
			for _, c := range utterance.chunks {
				if c.isBare() && len(choices(c.Label)) == 0 {
					f.Fail(utterance.line, "entity %s has no values to fill [%s] with; write [%[2]s](text), or list its values",
						diag.Quote(c.Entity), c.Role)
				}
			}
			f.add(utterance.line, joinChunks(utterance.intent, turns.fill(utterance.chunks, choices, false)), "")
		}
		f.pending = nil
	}
}

// snipsValues lists what may fill each entity: stock phrases for a builtin, its declared values, and
// the texts that training utterances give it.
func snipsValues(training []*File) map[string][]string {
	values := map[string][]string{}
	for name := range stock {
		values["snips/"+name] = stockPhrases(name, "")
	}
	for _, f := range training {
		for _, lookup := range f.Data.Lookups {
			if f.fillers[lookup.Name] == nil {
				values[lookup.Name] = append(values[lookup.Name], lookup.Entries...)
			}
		}
		for name, listed := range f.fillers {
			values[name] = append(values[name], listed...)
		}
	}
	known := map[[2]string]bool{}
	for name, texts := range values {
		for _, text := range texts {
			known[[2]string{name, text}] = true
		}
	}
	for _, f := range training {
		for name, texts := range annotatedTexts(f) {
			for _, text := range texts {
				if key := [2]string{name, text}; !known[key] {
					known[key], values[name] = true, append(values[name], text)
				}
			}
		}
	}
	return values
}

// annotatedTexts lists, by entity, the texts that the file's waiting utterances give their slots.
func annotatedTexts(f *File) map[string][]string {
	texts := map[string][]string{}
	for _, utterance := range f.pending {
		for _, chunk := range utterance.chunks {
			if chunk.Role != "" && chunk.text != "" {
				texts[chunk.Entity] = append(texts[chunk.Entity], chunk.text)
			}
		}
	}
	return texts
}
