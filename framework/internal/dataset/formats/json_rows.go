package formats

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-faster/jx"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
)

func readJSONRows(rows *rowReader, t *jsonText, list jsonValue, part split.Name) {
	number := 0
	for value := range list.items() {
		number++
		if rows.hopeless() {
			return
		}
		readJSONRow(rows, t, value, part, number)
	}
}

// readJSONRow reads an object with a text, or a pair of text and intent. In a list it has a number,
// since a whole list may stand on one line.
func readJSONRow(rows *rowReader, t *jsonText, value jsonValue, part split.Name, number int) {
	if rows.Log != nil {
		if turns := turnsOf(value); turns != nil && value.get(cmp.Or(rows.Log.TextColumn, "text")) == nil {
			readJSONRows(rows, t, turns, part)
			return
		}
	}
	rows.skipBadRows(func() { readJSONFields(rows, t, value, part, number) })
}

func readJSONFields(rows *rowReader, t *jsonText, value jsonValue, part split.Name, number int) {
	empty := row{line: t.line(value), number: number, part: part, log: rows.Log}
	r := empty
	switch value.kind() {
	case jx.Array:
		if pair := value.texts(); len(pair) == 2 {
			r.set(textColumn, 0, pair[0])
			r.set(intentColumn, 0, pair[1])
		}
	case jx.String:
		if rows.raw {
			r.set(textColumn, 0, value.text())
		}
	default:
		names := make([]string, 0, 16)
		for key, field := range value.fields() {
			r.setJSON(key, field)
			names = append(names, key)
		}
		r.markChoices(names)
	}
	if !r.hasText() && value.get("data").kind() == jx.String && value.get("label").opens('[') { // an older doccano
		r.set(textColumn, 0, value.get("data").text())
		r.others = slices.DeleteFunc(r.others, func(other field) bool { return other.name == "data" })
	}
	if strings.HasPrefix(string(part), split.OutOfScope) {
		r.cells[intentColumn] = nlu.Fallback
	}
	switch {
	case r.hasText():
		rows.addRow(&r)
	case readTask(rows, empty, value):
	default:
		rows.noteTextless(&r)
		return
	}
	rows.hasRows = true
}

const expectedJSON = `expected the JSON of Rasa, Snips, Label Studio, doccano ` +
	`or a tool that docs/importing.md lists, or rows such as {"text": "hello", "intent": "greet"}`

// noteTextless puts a row with no text aside, since only the others show whether the file is data.
// It is skipped like an empty text, unless the text may be there under a wrong name.
func (rows *rowReader) noteTextless(r *row) {
	if rows.Log != nil && rows.hasRows {
		return // Logs are full of events without words.
	}
	if len(rows.textless) == 0 {
		for _, other := range r.others {
			rows.textlessKeys = append(rows.textlessKeys, other.name)
		}
	}
	at := rows.at(r.line)
	problem := diag.At(at, diag.Error, "%sthe row has no text; %s", r.prefix(), expectedJSON)
	hasWords := func(other field) bool { return strings.ContainsFunc(other.value, unicode.IsLetter) }
	if r.ranks != [columnCount]int{} && !slices.ContainsFunc(r.others, hasWords) {
		problem = diag.At(at, diag.Warning, "%sskipped a row that has no text", r.prefix())
	}
	rows.textless = append(rows.textless, problem)
}

// hopeless is stopped for a file of rows, which also ends where none of many has had a text.
func (rows *rowReader) hopeless() bool {
	return rows.stopped() || !rows.hasRows && len(rows.textless) >= maxFatal
}

func (rows *rowReader) reportTextless() {
	if len(rows.textless) > 0 && !rows.hasRows && len(rows.Splits) == 0 {
		why := expectedJSON
		if rows.Log != nil && len(rows.textlessKeys) > 0 {
			why = rows.Log.textHint(rows.textlessKeys)
		}
		rows.foreign(rows.textless[0].Line, why)
		return
	}
	if rows.Log != nil {
		return
	}
	for _, problem := range rows.textless {
		if problem.Severity == diag.Error {
			rows.Fail(problem.Line, "%s", problem.Message)
		} else {
			rows.Problems = append(rows.Problems, problem)
		}
	}
	slices.SortStableFunc(rows.Fatal, func(a, b diag.Problem) int { return a.Line - b.Line })
}

// setJSON takes a key of a row, or a table's cell that holds JSON.
func (r *row) setJSON(key string, value jsonValue) {
	column, rank := r.log.column(key)
	if !value.opens('[') && !value.opens('{') {
		r.setNamed(key, column, rank, value.text())
		return
	}
	first := value.first()
	switch {
	case column == answerColumn:
		r.predicted = true
	case isRegion(first), column == intentColumn && isSpan(first):
		r.spans = append(r.spans, value)
	case column == intentColumn && strings.EqualFold(key, "labels") && mostlyTags(value.texts()):
		r.tags = value.texts()
	case column == intentColumn:
		r.setIntents(key, rank, value)
	case key == "annotations" && first.get("label").kind() == jx.Number:
		r.others = append(r.others, field{key, string(value), numberedField})
	case isChoice(value):
		r.others = append(r.others, field{key, chosen(value), choiceField})
	case isChoice(first):
		r.others = append(r.others, field{key, chosen(first), choiceField})
	case column == entitiesColumn && value.opens('{'):
		if string(value) != "{}" {
			r.set(column, rank, string(value)) // It has no offsets, which rowExample reports.
		}
	case column == tokensColumn:
		r.tokens = value.texts()
	case column == tagsColumn && value.opens('[') && !isSpan(first):
		if tags := value.texts(); rank > 0 || mostlyTags(tags) { // Plain "tags" may be topics.
			r.tags = tags
		} else {
			r.others = append(r.others, field{key, string(value), labelsField})
		}
	case column == entitiesColumn && isTag(first.text()):
		r.tags = value.texts()
	case column == entitiesColumn:
		r.spans = append(r.spans, value)
	case isSpan(first), isTag(first.text()) && mostlyTags(value.texts()), value.get("intent") != nil,
		value.get("entities") != nil:
		r.others = append(r.others, field{key, string(value), labelsField})
	default:
		r.others = append(r.others, field{key, string(value), plainField})
	}
}

// setIntents takes an intent that is more than a name: a list of them, a choice, a parse answer's
// {"name", "confidence"}, or spaCy's map of names to 0 or 1.
func (r *row) setIntents(key string, rank int, value jsonValue) {
	items := []jsonValue{value}
	if value.opens('[') {
		items = slices.Collect(value.items())
	}
	var names []string
	for _, item := range items {
		r.predicted = r.predicted || item.get("confidence") != nil || item.get("score") != nil
		switch {
		case isChoice(item):
			names = append(names, chosen(item))
		case item.get("name") != nil:
			names = append(names, item.get("name").text())
		case item.text() != "":
			names = append(names, item.text())
		}
		for name, on := range item.fields() {
			if key == "cats" && (on.text() == "true" || offset(on.text()) == 1) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 && len(items) > 0 {
		r.others = append(r.others, field{key, string(value), labelsField})
	}
	r.setNamed(key, intentColumn, rank, strings.Join(names, "+"))
}
