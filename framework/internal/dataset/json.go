package dataset

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"strings"

	"github.com/go-faster/jx"
)

// jsonValue is a valid JSON value: a slice of its jsonText, so that its line can be found. Nil is absent.
type jsonValue []byte

var errStop = errors.New("stop")

func (v jsonValue) kind() jx.Type { return jx.DecodeBytes(v).Next() }

func (v jsonValue) opens(with byte) bool { return len(v) > 0 && v[0] == with }

func rawValue(d *jx.Decoder) (jsonValue, error) {
	raw, err := d.Raw()
	return bytes.TrimLeft(raw, " \t\n"), err
}

// fields yields the members of an object; of another value, none.
func (v jsonValue) fields() iter.Seq2[string, jsonValue] {
	return func(yield func(string, jsonValue) bool) {
		if !v.opens('{') {
			return
		}
		_ = jx.DecodeBytes(v).Obj(func(d *jx.Decoder, key string) error {
			value, err := rawValue(d)
			if err == nil && !yield(key, value) {
				return errStop
			}
			return err
		})
	}
}

// items yields the elements of an array; of another value, none.
func (v jsonValue) items() iter.Seq[jsonValue] {
	return func(yield func(jsonValue) bool) {
		if !v.opens('[') {
			return
		}
		_ = jx.DecodeBytes(v).Arr(func(d *jx.Decoder) error {
			value, err := rawValue(d)
			if err == nil && !yield(value) {
				return errStop
			}
			return err
		})
	}
}

func (v jsonValue) first() jsonValue {
	for value := range v.items() {
		return value
	}
	return nil
}

// get is nil if there is no such member. Unlike fields, it makes no string of a key.
func (v jsonValue) get(name string) (found jsonValue) {
	if !v.opens('{') {
		return nil
	}
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(v)
	_ = d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		if string(key) != name {
			return d.Skip()
		}
		found, _ = rawValue(d)
		return errStop
	})
	return found
}

// text gives a string's content, a number or a boolean as it is written, and else "".
func (v jsonValue) text() string {
	switch v.kind() {
	case jx.String:
		s, _ := jx.DecodeBytes(v).Str()
		return s
	case jx.Number, jx.Bool:
		return string(v)
	}
	return ""
}

func (v jsonValue) texts() []string {
	var texts []string
	for value := range v.items() {
		texts = append(texts, value.text())
	}
	return texts
}

// decoded gives the value as encoding/json would.
func (v jsonValue) decoded() any {
	if v.kind() == jx.String {
		return v.text()
	}
	var value any
	_ = json.Unmarshal(v, &value) // It is valid or absent.
	return value
}

// jsonText finds the lines of its values. Asking in the file's order costs one pass in all.
type jsonText struct {
	content          []byte
	offset, newlines int
}

func (t *jsonText) line(v jsonValue) int { return t.lineAt(cap(t.content) - cap(v)) }

func (t *jsonText) lineAt(offset int) int {
	offset = min(offset, len(t.content))
	if offset < t.offset {
		t.newlines -= bytes.Count(t.content[offset:t.offset], []byte("\n"))
	} else {
		t.newlines += bytes.Count(t.content[t.offset:offset], []byte("\n"))
	}
	t.offset = offset
	return t.newlines + 1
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
func (f *file) readJSON(text string) {
	t := &jsonText{content: []byte(text)}
	defer f.reportTextless()
	f.rasa.readable = strings.Contains(text, `"rasa_nlu_data"`)
	broken := false
	for rest, first := bytes.TrimSpace(t.content), true; len(rest) > 0 && !f.hopeless(); first = false {
		within := rest
		if broken { // Else each unclosed row would be followed to the end of the file.
			within, _, _ = bytes.Cut(rest, []byte("\n"))
		}
		value, err := rawValue(jx.DecodeBytes(within))
		if err != nil {
			line, after, _ := bytes.Cut(rest, []byte("\n"))
			next, _, _ := bytes.Cut(bytes.TrimSpace(after), []byte("\n"))
			if first && (!bytes.HasPrefix(after, []byte("{")) || !json.Valid(next) || len(line) < 3) {
				f.jsonError(t, rest)
				return
			}
			f.jsonError(t, line)
			rest, broken = bytes.TrimSpace(after), true
			continue
		}
		if rest = bytes.TrimSpace(rest[len(value):]); first && len(rest) == 0 {
			f.readJSONDocument(t, value)
		} else {
			f.readJSONRow(t, value, "", 0)
		}
	}
}

func (f *file) readJSONDocument(t *jsonText, document jsonValue) {
	if document.kind() == jx.Array {
		f.readJSONRows(t, document, "")
		return
	}
	found := false
	for key, value := range document.fields() {
		switch {
		case key == "rasa_nlu_data":
			f.readRasaJSON(t, value)
		case key == "intents" && isSnipsJSON(value):
			f.readSnipsJSON(t, document)
			return
		case value.kind() != jx.Array:
			continue
		case rowSplit(key) != "": // CLINC's layout
			f.readJSONRows(t, value, rowSplit(key))
		case key == "data" || key == "examples" || key == "sentences" || key == "rows":
			f.readJSONRows(t, value, "")
		default:
			continue
		}
		found = true
	}
	if !found {
		f.readJSONRow(t, document, "", 0)
	}
}
