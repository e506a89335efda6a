package formats

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
)

// jsonExport is a tool's format that is one JSON document, and is known by its keys.
type jsonExport struct {
	matches func(d jsonDocument) bool
	read    func(f *File, d jsonDocument)
}

// jsonExports are tried in order, before a document is taken for Rasa's or for rows.
var jsonExports = slices.Concat([]jsonExport{
	{isSnipsJSON, readSnipsJSON},
	{isAlexa, readAlexa},
	{isAlexaSchema, refuseJSON("this is an Alexa intent schema, which has no samples; " +
		"name the skill's interaction model, from the console's JSON Editor")},
	{isLexV1, readLexV1},
	{isLexV2Part, refuseJSON("this is one file of a Lex V2 bot; name the zip, or the folder that has BotLocales in it")},
	{isWatson, readWatson},
	{isDialogflowIntent, readDialogflowIntent},
	{isDialogflowPart, refuseJSON("this is one file of a Dialogflow agent; " +
		"name the zip, or the folder that has agent.json and intents in it")},
}, refusedExports, []jsonExport{
	{isLUIS, readLUIS},
	{isCLU, readCLU},
	{isNLPjs, readNLPjs},
	{isPatterns, readPatterns},
	{isIntentMap, readIntentMap},
})

// jsonDocument is a whole file's value, an object or not. Its line method places any value within it.
type jsonDocument struct {
	*jsonText
	root jsonValue
	// members spares each format a pass over the file.
	members map[string]jsonValue
}

func newJSONDocument(t *jsonText, root jsonValue) jsonDocument {
	return jsonDocument{t, root, maps.Collect(root.fields())}
}

// get gives a member of the root, or nil.
func (d jsonDocument) get(key string) jsonValue { return d.members[key] }

// has reports whether the root has all of the keys.
func (d jsonDocument) has(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return d.members[key] == nil })
}

// readExport reports whether the document is one of the jsonExports.
func readExport(f *File, d jsonDocument) bool {
	for _, format := range jsonExports {
		if format.matches(d) {
			format.read(f, d)
			// Snips's files have always been read with such keys.
			if isSnipsJSON(d) {
				reportRepeatedKey(d, f.Warn)
			} else if f.HoldsData() {
				reportRepeatedKey(d, f.Fail)
			}
			return true
		}
	}
	return false
}

// list gives the items of a member that may be absent or null, and fails if it is anything else but a list.
func (d jsonDocument) list(f *File, list jsonValue) []jsonValue {
	if list != nil && list.kind() != jx.Array && list.kind() != jx.Null {
		f.Fail(d.line(list), "expected a list in square brackets, not %s", diag.Quote(string(list)))
	}
	return slices.Collect(list.items())
}

// name gives the text that an object must have under a key.
func (d jsonDocument) name(f *File, object jsonValue, key string) string {
	name := strings.TrimSpace(object.get(key).text())
	if name == "" && object != nil {
		f.Fail(d.line(object), "expected an object with a text under %q, not %s", key, diag.Quote(string(object)))
	}
	return name
}

// synonyms gives a value and then its synonyms, as an export lists them.
func (d jsonDocument) synonyms(f *File, entry jsonValue) []string {
	texts := []string{entry.get("value").text()}
	for _, synonym := range d.list(f, entry.get("synonyms")) {
		texts = append(texts, synonym.text())
	}
	return texts
}

// refuseJSON is the reader of a document that is recognised only to say what to do instead.
func refuseJSON(why string) func(*File, jsonDocument) {
	return func(f *File, _ jsonDocument) { f.foreign(0, why) }
}
