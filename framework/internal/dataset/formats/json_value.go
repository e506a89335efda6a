package formats

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"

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
