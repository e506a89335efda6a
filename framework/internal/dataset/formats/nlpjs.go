package formats

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

// isNLPjs recognises a corpus of NLP.js, whole or in domains.
func isNLPjs(d jsonDocument) bool {
	data := d.get("data")
	if data == nil {
		data = d.get("domains").first().get("data")
	}
	return data.first().get("intent") != nil && data.first().get("utterances").opens('[')
}

// nlpjsCorpus knows which words after an "@" are entities.
type nlpjsCorpus struct {
	*export
	jsonDocument
	// samples has a key for each entity, with one of its texts if it lists any.
	samples map[string]string
}

func readNLPjs(f *File, d jsonDocument) {
	c := nlpjsCorpus{newExport(f, "NLP.js", map[string]string{
		"date": "date", "datetime": "datetime", "time": "time", "daterange": "datePeriod", "duration": "duration",
		"number": "number", "ordinal": "ordinal", "percentage": "percentage", "currency": "amountOfMoney",
		"dimension": "distance", "temperature": "temperature", "email": "email", "url": "url", "phonenumber": "phone",
	}), d, map[string]string{}}
	domains := append([]jsonValue{d.root}, slices.Collect(d.get("domains").items())...)
	if locales := distinctTexts(domains, "locale"); len(locales) > 0 {
		c.language(f.chooseLanguage(locales, ""))
	}
	domains = slices.DeleteFunc(domains, func(domain jsonValue) bool {
		base := BaseLanguage(domain.get("locale").text())
		return base != "" && base != BaseLanguage(c.Data.Language)
	})
	for _, domain := range domains {
		for name, entity := range domain.get("entities").fields() {
			c.readEntity(name, entity)
		}
	}
	for _, domain := range domains {
		for intent := range domain.get("data").items() {
			c.readIntent(intent)
		}
	}
	c.finishMatched()
}

func (c nlpjsCorpus) readEntity(name string, entity jsonValue) {
	line := c.line(entity)
	delete(c.builtins, name)
	c.samples[name] = ""
	var values [][]string
	for option, texts := range entity.get("options").fields() {
		values = append(values, slices.DeleteFunc(append([]string{option, texts.text()}, texts.texts()...), blank))
		c.samples[name] = cmp.Or(c.samples[name], texts.first().text(), option)
	}
	trimmed := entity.get("trim").first() != nil
	if len(values) > 0 {
		c.entity(line, name, !trimmed, values...)
	}
	for _, written := range append(entity.get("regex").texts(), entity.get("regex").text(), entity.text()) {
		if !blank(written) {
			c.regex(line, name, slashedRegex(written))
		}
	}
	if trimmed {
		c.lose("trim rules", name)
	}
}

// slashedRegex reads JavaScript's "/pattern/flags".
func slashedRegex(written string) string {
	end := strings.LastIndexByte(written, '/')
	if !strings.HasPrefix(written, "/") || end == 0 {
		return pythonRegex(written)
	}
	if strings.Contains(written[end:], "i") {
		return "(?i)" + pythonRegex(written[1:end])
	}
	return pythonRegex(written[1:end])
}

func (c nlpjsCorpus) readIntent(intent jsonValue) {
	name := fallbackFor(intent.get("intent").text())
	if name == "" {
		c.Fail(c.line(intent), `this item of "data" has no "intent"`)
		return
	}
	c.intent(name)
	for _, key := range []string{"answers", "actions", "slotFilling"} {
		if value := intent.get(key); value != nil && !isEmpty(string(value)) {
			c.lose(key)
		}
	}
	for u := range intent.get("utterances").items() {
		for _, text := range c.wordings(u) {
			c.utterance(c.line(u), name, c.cut(text))
		}
	}
	for u := range intent.get("tests").items() {
		for _, text := range c.wordings(u) {
			chunks := c.cut(text)
			for i, piece := range chunks {
				if piece.isBare() {
					stocked := stockPhrases(cmp.Or(c.builtins[piece.Entity], freeText), c.Data.Language)
					chunks[i].text = cmp.Or(c.samples[piece.Entity], stocked[0])
				}
			}
			c.example(c.line(u), joinChunks(name, chunks), split.Test)
		}
	}
}

func (c nlpjsCorpus) wordings(utterance jsonValue) []string {
	text := cmp.Or(utterance.text(), utterance.get("utterance").text())
	if !strings.Contains(text, "|") || len(text) > nlu.MaxTextLength {
		return []string{strings.TrimSpace(text)}
	}
	return wordings(text, false)
}

// cut finds the entities in "from @city to @city_1". An "@" before any other word is text.
func (c nlpjsCorpus) cut(text string) (chunks []chunk) {
	inName := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
	for {
		before, rest, found := strings.Cut(text, "@")
		if !found {
			return append(chunks, chunk{text: text})
		}
		text = strings.TrimLeftFunc(rest, inName)
		word := rest[:len(rest)-len(text)]
		name := word
		if _, known := c.samples[name]; !known {
			name = strings.TrimSuffix(strings.TrimRight(word, "0123456789"), "_")
		}
		_, known := c.samples[name]
		if (known || c.builtins[name] != "") && strings.TrimRightFunc(before, inName) == before {
			chunks = append(chunks, chunk{text: before}, chunk{Label: nlu.Label{Entity: name}})
		} else {
			chunks = append(chunks, chunk{text: before + "@" + word})
		}
	}
}

// distinctTexts gives, in order, the texts that objects have under a key.
func distinctTexts(objects []jsonValue, key string) (texts []string) {
	for _, object := range objects {
		if text := object.get(key).text(); text != "" {
			texts = append(texts, text)
		}
	}
	return tally.JoinBy(texts, strings.ToLower, func(*string, string) {})
}
