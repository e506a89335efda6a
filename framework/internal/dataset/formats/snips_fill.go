package formats

import (
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

// FillSnips turns the files' waiting utterances into examples. A bare slot takes its entity's
// values in turn, from the files for training.
func FillSnips(files, training []*File) {
	var values map[string][]string
	turns := map[string]int{}
	for _, f := range files {
		if values == nil && len(f.pending) > 0 {
			values = snipsValues(training)
		}
		own := annotatedTexts(f)
		for _, utterance := range f.pending {
			var out plainText
			for _, chunk := range utterance.chunks {
				choices := values[chunk.Entity]
				if len(choices) == 0 { // Held-out files lend their texts only to themselves.
					choices = own[chunk.Entity]
				}
				switch {
				case chunk.Role == "":
					out.write(chunk.text)
				case chunk.text != "":
					out.write(chunk.text, nlu.Span{Label: chunk.Label})
				case len(choices) > 0:
					out.write(choices[turns[chunk.Entity]%len(choices)], nlu.Span{Label: chunk.Label})
					turns[chunk.Entity]++
				default:
					f.Fail(utterance.line, "entity %s has no values to fill [%s] with; write [%[2]s](text), or list its values",
						diag.Quote(chunk.Entity), chunk.Role)
				}
			}
			f.add(utterance.line, out.example(utterance.intent), "")
		}
		f.pending = nil
	}
}

// snipsValues lists what may fill each entity: stock phrases for a builtin, its declared values, and
// the texts that training utterances give it.
func snipsValues(training []*File) map[string][]string {
	values := map[string][]string{}
	for name, phrases := range map[string]string{
		"amountOfMoney": "$20,fifteen euros,7.50 dollars",
		"date":          "tomorrow,next Friday,June 3rd",
		"datePeriod":    "next week,this weekend,in March",
		"datetime":      "tomorrow at 9 am,tonight,next Monday,in two hours",
		"duration":      "ten minutes,2 hours,three days",
		"number":        "two,15,forty five",
		"ordinal":       "first,3rd,twelfth",
		"percentage":    "20%,fifty percent",
		"temperature":   "21 degrees,70°F,five degrees celsius",
		"time":          "8 pm,noon,7:45",
		"timePeriod":    "this evening,from 2 to 4 pm",
		"city":          "Lisbon,San Diego,Nairobi",
		"country":       "Norway,South Africa,Peru",
		"region":        "Bavaria,New South Wales,Texas",
	} {
		values["snips/"+name] = strings.Split(phrases, ",")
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
