package domain

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/jsontext"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
)

// payloadExtractor is Rasa's name for what reads payloads; clients look for it.
const payloadExtractor = "RegexMessageHandler"

var payloadPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^\s*/([^\s{@]+)(?:@([0-9.]+))?\s*(\{.*?)?\s*$`)
})

// Payload answers a chat button's "/intent@0.8{...}" without the model, and reports whether the
// frame's text was one. A text that names no intent of the model is ordinary text.
func (d *Domain) Payload(frame *nlu.Frame, allowed []string) bool {
	text := frame.Text
	if len(d.Intents) == 0 || !strings.HasPrefix(strings.TrimSpace(text), "/") {
		return false
	}
	at := payloadPattern().FindStringSubmatchIndex(text)
	if at == nil {
		return false
	}
	intent := nlu.Intent{Name: text[at[2]:at[3]], Confidence: 1}
	known := has(d.Intents, intent.Name) || d.Responses[intent.Name] != nil ||
		slices.Contains(formats.RasaIntents, intent.Name)
	if !known || len(allowed) > 0 && !slices.Contains(allowed, intent.Name) {
		return false
	}
	if at[4] >= 0 {
		// As in Rasa, a number that cannot be read counts as 0.
		confidence, _ := strconv.ParseFloat(text[at[4]:at[5]], 64)
		intent.Confidence = min(confidence, 1)
	}
	if name, ok := d.retrievalIntent(intent.Name); ok {
		choice := nlu.Choice{
			Intent: name, Ranking: []nlu.Intent{{Name: intent.Name, Confidence: 1}}, Responses: d.Responses[intent.Name],
		}
		intent.Name, frame.Retrieval = name, &nlu.Retrieval{Intents: d.Retrieval, Choices: []nlu.Choice{choice}}
	}
	frame.Intent = intent
	if intent.Name != nlu.Fallback {
		frame.Ranking = []nlu.Intent{intent}
	}
	if at[6] >= 0 {
		start := utf8.RuneCountInString(text[:at[6]])
		frame.Slots = d.payloadSlots(text[at[6]:at[7]], start)
	}
	return true
}

func (d *Domain) payloadSlots(object string, start int) []nlu.Slot {
	if !json.Valid([]byte(object)) {
		return nil
	}
	var slots []nlu.Slot
	end := start + utf8.RuneCountInString(object)
	err := jx.DecodeBytes(jsontext.ReplaceLoneSurrogates([]byte(object))).
		Obj(func(decoder *jx.Decoder, entity string) error {
			raw, err := decoder.Raw()
			if err != nil || d.Declared && !has(d.Entities, entity) {
				return err
			}
			value, err := wire.UnpackValue(raw.String())
			values, isList := value.([]any)
			if !isList {
				values = []any{value}
			}
			for _, value := range values {
				span := nlu.Span{
					Label: nlu.Label{Entity: entity}, Start: start, End: end, Value: value, Confidence: 1, Listed: true,
				}
				slots = append(slots, nlu.Slot{Span: span, Extractor: payloadExtractor})
			}
			return err
		})
	if err != nil {
		return nil
	}
	return slots
}
