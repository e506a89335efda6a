package formats

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
)

const dialogflowAgent = "agent.json"

var dialogflowTypes = builtinTypes("sys.", map[string]string{
	"date": "date", "datePeriod": "date-period", "datetime": "date-time", "time": "time", "timePeriod": "time-period",
	"number": "number cardinal number-integer", "ordinal": "ordinal", "percentage": "percentage",
	"duration": "duration", "temperature": "temperature", "amountOfMoney": "unit-currency",
	"distance": "unit-length", "volume": "unit-volume", "weight": "unit-weight",
	"email": "email", "url": "url", "phone": "phone-number", "digits": "number-sequence zip-code", "code": "flight-number",
	"city": "geo-city geo-city-us geo-city-gb geo-capital location", "country": "geo-country",
	"region": "geo-state geo-state-us geo-state-gb", "address": "address street-address", "airport": "airport",
	"person": "person music-artist", "firstName": "given-name", "lastName": "last-name",
	"color": "color", "language": "language", freeText: "any",
})

// dialogflowReader reads an unpacked agent by its agent.json, so that other data may lie in the same folder.
type dialogflowReader struct{}

func (dialogflowReader) matches(in input, by clue) bool {
	if by != byPath || filepath.Base(in.path) != dialogflowAgent {
		return false
	}
	info, err := os.Stat(filepath.Join(filepath.Dir(in.path), "intents"))
	return err == nil && info.IsDir()
}

func (dialogflowReader) read(f *File, in input) {
	b := folderBundle(f, filepath.Dir(in.path), dialogflowAgent, "intents", "entities", "package.json",
		"customDomainsResponses.json", "entityTypes", "flows") // The last two are CX's.
	f.Used = slices.DeleteFunc(f.Used, func(name string) bool { return name == filepath.Clean(in.path) })
	readDialogflow(f, b)
}

// isInAgentFolder is true of an intent or an entity that happens to be called "agent".
func isInAgentFolder(name string) bool {
	folder := path.Base(path.Dir(name))
	return folder == "intents" || folder == "entities"
}

func readDialogflow(f *File, b bundle) {
	agent := b.document(f, dialogflowAgent)
	if agent.has("defaultLanguageCode") {
		f.foreign(0, "this is a Dialogflow CX agent, and only those of Dialogflow ES are read; "+
			"write its training phrases as CSV")
		return
	}
	e := newExport(f, "Dialogflow", dialogflowTypes)
	usual := cmp.Or(agent.get("language").text(), "en")
	language := f.chooseLanguage(append([]string{usual}, agent.get("supportedLanguages").texts()...), usual)
	e.language(language)
	if zone := agent.get("defaultTimezone").text(); isZone(zone) {
		e.Data.Zone = zone
	}
	readDialogflowFolder(e, b.under("entities"), "entries", language, dialogflowEntity)
	readDialogflowFolder(e, b.under("intents"), "userSays", language, dialogflowIntent)
	e.finish()
}

// dialogflowList adds a list, which is in d, to an intent or an entity.
type dialogflowList func(d jsonDocument, list jsonValue)

// readDialogflowFolder reads each NAME.json, and its list from NAME_key_LANGUAGE.json or, in old exports, under key.
func readDialogflowFolder(e *export, b bundle, key, language string, open func(*export, jsonDocument) dialogflowList) {
	partName := regexp.MustCompile(`(?i)^(.*)_` + key + `_([a-z]{2,3}(?:-[a-z0-9]+)?)\.json$`)
	var heads []string
	parts := map[string][]string{}
	for _, name := range b.ending("*") {
		switch m := partName.FindStringSubmatch(name); {
		case m == nil:
			heads = append(heads, name)
		case !strings.EqualFold(m[2], language) && m[2] != BaseLanguage(language): // A region adds to its language.
		case b.open[m[1]+".json"] == nil:
			e.member = b.pathOf(name)
			e.Warn(0, "skipped this file: %s.json, to which it belongs, is missing", m[1])
		default:
			parts[m[1]+".json"] = append(parts[m[1]+".json"], name)
		}
	}
	for _, name := range heads {
		head := b.document(e.File, name)
		if head.root == nil {
			continue
		}
		add := open(e, head)
		add(head, head.get(key))
		for _, part := range parts[name] {
			d := b.document(e.File, part)
			add(d, d.root)
		}
	}
}

func isZone(name string) bool {
	_, err := time.LoadLocation(name)
	return err == nil && name != "Local"
}

// readDialogflowIntent reads one that was downloaded by itself.
func readDialogflowIntent(f *File, d jsonDocument) {
	e := newExport(f, "Dialogflow", dialogflowTypes)
	dialogflowIntent(e, d)(d, d.get("userSays"))
	e.finish()
}

func isDialogflowIntent(d jsonDocument) bool { return d.has("name", "userSays") }

func isDialogflowPart(d jsonDocument) bool {
	first := d.root.first()
	return first.get("data") != nil && first.get("isTemplate") != nil || d.has("responses", "contexts", "auto") ||
		d.has("name", "isOverridable") || d.has("language", "defaultTimezone")
}

// dialogflowEntity declares an entity, and returns what adds a list of entries to it.
func dialogflowEntity(e *export, head jsonDocument) dialogflowList {
	name := head.name(e.File, head.root, "name")
	if head.get("allowFuzzyExtraction").text() == "true" {
		e.lose("fuzzy matching", name)
	}
	return func(d jsonDocument, entries jsonValue) {
		if entries == nil {
			return
		}
		closed, line := head.get("automatedExpansion").text() != "true", d.line(entries)
		var values [][]string
		for _, entry := range d.list(e.File, entries) {
			switch texts := d.synonyms(e.File, entry); {
			case head.get("isRegexp").text() == "true":
				e.regex(d.line(entry), name, d.name(e.File, entry, "value"))
			case dialogflowReference.MatchString(texts[0]):
				closed = false
				e.lose("the parts of composite entities", name)
			default:
				values = append(values, texts)
			}
		}
		e.entity(line, name, closed, values...)
	}
}

// dialogflowIntent declares an intent, and returns what adds a list of training phrases to it.
func dialogflowIntent(e *export, head jsonDocument) dialogflowList {
	intent := head.name(e.File, head.root, "name")
	switch {
	case head.get("fallbackIntent").text() == "true": // Its phrases are examples of what to turn away.
		intent = nlu.Fallback
	case strings.HasPrefix(head.get("priority").text(), "-"):
		e.lose("intents whose priority is Ignore", intent)
		return func(jsonDocument, jsonValue) {}
	default:
		e.intent(intent)
	}
	e.lose("responses")
	for _, key := range []string{"contexts", "events"} {
		if head.get(key).first() != nil {
			e.lose(key)
		}
	}
	for parameter := range head.get("responses").first().get("parameters").items() {
		if name := strings.TrimPrefix(parameter.get("dataType").text(), "@"); e.kindOf(name) != "" {
			e.entity(head.line(parameter), name, false)
		}
	}
	return func(d jsonDocument, phrases jsonValue) {
		for _, phrase := range d.list(e.File, phrases) {
			e.utterance(d.line(phrase), intent, dialogflowChunks(e, d, phrase))
		}
	}
}

// dialogflowReference matches "@type" or "@type:parameter", in a template or a composite entity.
var dialogflowReference = regexp.MustCompile(`\B@((?:sys\.)?[\w-]+)(?::([\w-]+))?`)

func dialogflowChunks(e *export, d jsonDocument, phrase jsonValue) []chunk {
	var chunks []chunk
	isTemplate := phrase.get("isTemplate").text() == "true"
	for _, part := range d.list(e.File, phrase.get("data")) {
		text := part.get("text").text()
		label := nlu.Label{Entity: strings.TrimPrefix(part.get("meta").text(), "@"), Role: part.get("alias").text()}
		switch {
		case !part.get("text").opens('"'):
			e.Warn(d.line(part), `skipped a part of a training phrase that has no "text"`)
		case isTemplate && dialogflowReference.MatchString(text):
			chunks = append(chunks, cutMatches(text, dialogflowReference, func(m []string) chunk {
				return chunk{Label: nlu.Label{Entity: m[1], Role: m[2]}}
			})...)
		case label.Entity == "" || label.Entity == "sys.ignore" || blank(text):
			chunks = append(chunks, chunk{text: text})
		default: // A selection often takes in a space.
			word := strings.TrimSpace(text)
			start := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
			chunks = append(chunks, chunk{text: text[:start]}, chunk{label, word}, chunk{text: text[start+len(word):]})
		}
	}
	return chunks
}
