package formats

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
)

// jsonError reports what is wrong with part of the text.
func jsonError(f *File, t *jsonText, part []byte) {
	at, cause := jsonMistake(part, json.Unmarshal(part, new(json.RawMessage)))
	at += cap(t.content) - cap(part)
	// A whole file may stand on one line.
	column := utf8.RuneCount(t.content[bytes.LastIndexByte(t.content[:at], '\n')+1:at]) + 1
	if f.InFolder {
		cause += "; if this file is no data, name the files or the folder that are"
	}
	f.Fail(t.lineAt(at), "bad JSON at column %d: %s", column, cause)
}

// jsonMistake gives the offset of encoding/json's error in content, and its cause in a user's words.
func jsonMistake(content []byte, err error) (at int, cause string) {
	const unclosed = "it ends before every bracket and quote is closed"
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return 0, unclosed
	}
	at = max(min(int(syntax.Offset), len(content))-1, 0)
	found, _ := utf8.DecodeRune(content[at:])
	while := func(doing string) bool { return strings.Contains(syntax.Error(), doing) }
	switch {
	case while("unexpected end"):
		return at, unclosed
	case while("depth"):
		return at, "it is nested past the limit of depth, 10,000 levels"
	case while("escape"):
		return at, `a backslash in a text must be doubled, as \\`
	case while("in string"):
		return at, `a quote is not closed, or a text holds a line break or a tab; write those as \n and \t`
	case strings.ContainsRune("'‘’“”„", found):
		return at, `texts and keys go in straight double quotes (")`
	case found == '/' || found == '#':
		return at, "JSON has no comments; delete this one"
	case found == '\u00a0':
		return at, "there is a no-break space, as in text copied from a web page; retype it"
	case (found == ']' || found == '}') && bytes.HasSuffix(bytes.TrimSpace(content[:at]), []byte(",")):
		return at, "delete the comma before the closing bracket"
	case while("top-level"):
		return at, "something follows the last closing bracket; delete it"
	case while("pair") || while("element"):
		return at, `a comma or a closing bracket is missing, or a quote inside a text needs a backslash, as \"`
	case while("after object key"):
		return at, "a colon must follow the key"
	case while("object key"):
		return at, "expected a key in double quotes"
	}
	return at, "expected a value: a text in double quotes, a number, true, false, null, a list or an object"
}

// repeatedKey finds the first key that an object of a document has twice, and the second value under it.
func repeatedKey(document jsonValue) (key string, value jsonValue) {
	var walk func(d *jx.Decoder) error
	var open []map[string]bool // a set for each depth, to be used again
	depth := 0
	walk = func(d *jx.Decoder) error {
		if d.Next() == jx.Array {
			return d.Arr(walk)
		} else if d.Next() != jx.Object {
			return d.Skip()
		}
		const small = 64 // clearing a large map again and again would be slow
		if depth == len(open) {
			open = append(open, map[string]bool{})
		} else if len(open[depth]) > small {
			open[depth] = map[string]bool{}
		}
		seen := open[depth]
		clear(seen)
		depth++
		defer func() { depth-- }()
		return d.Obj(func(d *jx.Decoder, name string) error {
			if seen[name] {
				key = name
				value, _ = rawValue(d)
				return errStop
			}
			seen[name] = true
			return walk(d)
		})
	}
	_ = walk(jx.DecodeBytes(document))
	return key, value
}

// reportRepeatedKey tells of a key of which only one value is read, as where two objects have run together.
func reportRepeatedKey(d jsonDocument, report func(line int, format string, args ...any)) {
	if key, value := repeatedKey(d.root); value != nil {
		report(d.line(value), `one object has the key %s twice; delete one, or part two objects with "}, {"`, diag.Quote(key))
	}
}
