package formats

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/go-faster/jx"

	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/jsontext"
)

// jsonReader reads Rasa's JSON, the jsonExports, and rows: in a list, under a key, or as JSON Lines.
type jsonReader struct{}

func (jsonReader) matches(in input, by clue) bool {
	return by == byName && in.hasExtension(".json", ".jsonl", ".ndjson") ||
		by == byLikeness && looksJSON(in.text)
}

func (jsonReader) read(f *File, in input) {
	rows := newRowReader(f, in)
	readJSON(rows, in.text)
	rows.finish()
}

func looksJSON(text string) bool {
	text = strings.TrimSpace(text)
	if rest, ok := strings.CutPrefix(text, "["); ok {
		rest = strings.TrimSpace(rest)
		return strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "[")
	}
	return strings.HasPrefix(text, "{") && strings.HasPrefix(strings.TrimSpace(text[1:]), `"`)
}

// readJSON reads one document, or a series of rows: JSON Lines.
func readJSON(rows *rowReader, text string) {
	t := &jsonText{content: jsontext.ReplaceLoneSurrogates([]byte(text))}
	defer rows.reportTextless()
	rows.Rasa.Readable = strings.Contains(text, `"rasa_nlu_data"`)
	broken := false
	for rest, first := bytes.TrimSpace(t.content), true; len(rest) > 0 && !rows.hopeless(); first = false {
		within := rest
		if broken { // Else each unclosed row would be followed to the end of the file.
			within, _, _ = bytes.Cut(rest, []byte("\n"))
		}
		value, err := rawValue(jx.DecodeBytes(within))
		if err != nil {
			line, after, _ := bytes.Cut(rest, []byte("\n"))
			next, _, _ := bytes.Cut(bytes.TrimSpace(after), []byte("\n"))
			if first && (!bytes.HasPrefix(after, []byte("{")) || !json.Valid(next) || len(line) < 3) {
				jsonError(rows.File, t, rest)
				return
			}
			rows.skipBadRows(func() { jsonError(rows.File, t, line) })
			rest, broken = bytes.TrimSpace(after), true
			continue
		}
		rest = bytes.TrimSpace(rest[len(value):])
		if first && len(rest) == 0 {
			readJSONDocument(rows, t, value)
		} else {
			readJSONRow(rows, t, value, "", 0)
		}
	}
}

func readJSONDocument(rows *rowReader, t *jsonText, document jsonValue) {
	if readExport(rows.File, newJSONDocument(t, document)) {
		return
	}
	if document.kind() == jx.Array {
		readJSONRows(rows, t, document, "")
		return
	}
	found := false
	for key, value := range document.fields() {
		switch {
		case key == "rasa_nlu_data":
			readRasaJSON(rows, t, value)
		case value.kind() != jx.Array:
			continue
		case split.OfRows(key) != "": // CLINC's layout
			readJSONRows(rows, t, value, split.OfRows(key))
		case key == "data" || key == "examples" || key == "sentences" || key == "rows":
			readJSONRows(rows, t, value, "")
		default:
			continue
		}
		found = true
	}
	if !found {
		readJSONRow(rows, t, document, "", 0)
	}
}
