package conformance

import (
	"math/rand/v2"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// sample makes a small dataset with something for every kind of plugin: roles, lookups, a regex, a
// synonym, typed values, several scripts, and more intents than a ranking holds.
func sample() *nlu.Dataset {
	fillers := map[string][]string{
		"city":      {"Oslo", "São Paulo", "Zürich", "New York", "NYC", "Kraków", "東京", "Cape Town"},
		"dish":      {"soup", "crème brûlée", "pad thai", "pizza", "falafel"},
		"number":    {"2", "three", "12", "five"},
		"time":      {"tomorrow", "next friday", "tonight", "monday at 9 am"},
		"reference": {"AB1234", "ZX9081", "QT5517"},
	}
	templates := [][2]string{
		{"book_flight", "book a flight from $city:from to $city:to $time"},
		{"book_flight", "I'd like to fly to $city:to"},
		{"weather", "what's the weather in $city $time"},
		{"order_food", "order $number portions of $dish"},
		{"cancel", "cancel my booking $reference"},
		{"find_hotel", "find a hotel for $number people in $city"},
		{"recipe", "how do I cook $dish"},
		{"remind", "remind me $time about $reference"},
		{"distance", "how far is $city:from from $city:to"},
		{"greet", "hello there"},
		{"thank", "thanks a lot 🙂"},
		{"help", "what can you do ?"},
		{"leave", "goodbye for now"},
	}
	data := &nlu.Dataset{
		Language: "en",
		Lookups:  []nlu.Lookup{{Name: "city", Entries: fillers["city"]}, {Name: "dish", Entries: fillers["dish"]}},
		Regexes:  []nlu.Regex{{Name: "reference", Pattern: `[A-Z]{2}\d{4}`}},
		Synonyms: []nlu.Synonym{{Entity: "city", Value: "New York", Texts: []string{"NYC"}}},
		Entities: []nlu.Entity{
			{Name: "city"}, {Name: "dish", Closed: true}, {Name: "number"}, {Name: "reference"}, {Name: "time"},
		},
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, opening := range []string{"", "please ", "ok ", "hi , ", "now ", "well , "} {
		for _, template := range templates {
			e := nlu.Example{Intent: template[0], Text: opening}
			for word := range strings.FieldsSeq(template[1]) {
				if label, ok := strings.CutPrefix(word, "$"); ok {
					entity, role, _ := strings.Cut(label, ":")
					word = fillers[entity][random.IntN(len(fillers[entity]))]
					start := utf8.RuneCountInString(e.Text)
					e.Spans = append(e.Spans, nlu.Span{
						Label: nlu.Label{Entity: entity, Role: role}, Start: start, End: start + utf8.RuneCountInString(word),
					})
				}
				e.Text += word + " "
			}
			e.Text = strings.TrimSpace(e.Text)
			data.Examples = append(data.Examples, e)
		}
	}
	return data
}

// probes returns utterances to answer: some of the data's, and some unlike any of them.
func (r *run) probes() []nlu.Example {
	const seen = 16
	var probes []nlu.Example
	for i := range min(seen, len(r.Data.Examples)) {
		probes = append(probes, r.Data.Examples[i*max(1, len(r.Data.Examples)/seen)])
	}
	// After this, offsets that count bytes or UTF-16 units run past the end of the text.
	wide := strings.Repeat("🙂", 40) + " "
	for _, e := range probes {
		probes = append(probes, nlu.Example{Text: wide + e.Text})
	}
	for _, text := range []string{
		"x", "?!", "  spaced \t out\n", "qwzx vbnmk 98765", "明日の天気は", "مرحبا بالعالم", "cafe\u0301 İstanbul STRAẞE",
	} {
		probes = append(probes, nlu.Example{Text: text})
	}
	return probes
}

// cycle repeats examples until there are n.
func cycle(examples []nlu.Example, n int) []nlu.Example {
	many := make([]nlu.Example, n)
	for i := range many {
		many[i] = examples[i%len(examples)]
	}
	return many
}

var sampleShape = wire.Shape{Names: []string{"capital", "digit"}, Width: 2, PerWord: true}

// sampleFeatures stands in for a featurizer, with rows that tokens share as the host's do.
func sampleFeatures(batch *pluginpb.Batch) *pluginpb.Features {
	block := &pluginpb.Features{Rows: []float32{0, 0, 1, 0, 0, 1}}
	for _, text := range batch.Texts {
		for _, token := range nlu.Words.Split(text) {
			row := uint32(0)
			if first, _ := utf8.DecodeRuneInString(token.Text); unicode.IsUpper(first) {
				row = 1
			} else if unicode.IsDigit(first) {
				row = 2
			}
			block.Index = append(block.Index, row)
		}
	}
	return block
}
