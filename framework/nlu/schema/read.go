package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/internal/yamlpos"
	"github.com/nluhost/nluhost/framework/nlu"
)

// The limits of a file.
const (
	MaxSize    = 16 << 20
	MaxIntents = 2000
	// maxProblems keeps an error to a screenful.
	maxProblems = 20
)

// Load reads a frames file. Its error has a line for each mistake.
func Load(path string) (*File, error) {
	content, err := files.Read(path, MaxSize)
	if errors.Is(err, files.ErrTooLarge) {
		return nil, tooLarge(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; `nluhost discover --frames FILE` drafts a frames file", path, err)
	}
	return Parse(path, content)
}

func tooLarge(name string) error {
	return fmt.Errorf("%s is over the limit of %d MiB for a frames file", name, MaxSize>>20)
}

// Parse is Load for a file in memory.
func Parse(name string, content []byte) (*File, error) {
	if len(content) > MaxSize {
		return nil, tooLarge(name)
	}
	r := &reader{name: name}
	var f *File
	if root := r.document(content); root != nil {
		f = r.file(root)
	}
	if len(r.problems) > 0 {
		return nil, errors.Join(r.problems...)
	}
	return f, nil
}

type reader struct {
	name     string
	problems []error
}

func (r *reader) fail(line int, format string, args ...any) {
	if len(r.problems) < maxProblems {
		r.problems = append(r.problems, fmt.Errorf("%s: %s", nlu.Source{File: r.name, Line: line}, fmt.Sprintf(format, args...)))
	}
}

// document returns the root of the YAML, or nil.
func (r *reader) document(content []byte) *yaml.Node {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		r.fail(0, "%v", err)
		return nil
	}
	lines := bytes.SplitAfter(content, []byte("\n"))
	if at := slices.IndexFunc(lines, func(line []byte) bool { return !utf8.Valid(line) }); at >= 0 {
		r.fail(at+1, "this is not UTF-8 text; save the file as UTF-8")
		return nil
	}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	if err = decoder.Decode(&first); err == nil {
		err = decoder.Decode(&second)
	}
	switch {
	case err == nil && (second.Content[0].Value != "" || len(second.Content[0].Content) > 0):
		r.fail(second.Line, `a second document starts here; remove the "---" and join the lists`)
	case err != nil && !errors.Is(err, io.EOF):
		r.syntax(lines, err)
	case len(first.Content) == 0:
		r.fail(1, "the file is empty; `nluhost discover --frames FILE` drafts one")
	default:
		tooMany, refused := errors.AsType[yamlpos.AliasError](new(yamlpos.Aliases).Expand(&first))
		if !refused {
			return first.Content[0]
		}
		r.fail(tooMany.Line, "%v", tooMany)
	}
	return nil
}

// syntax reports an error of the YAML library, which often names the line where the enclosing block
// began. The culprit is the first line that, with those before it, gives the same error.
func (r *reader) syntax(lines [][]byte, err error) {
	message, from := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if _, err := fmt.Sscanf(message, "line %d:", &from); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	from = min(max(from, 1), len(lines))
	line := from + sort.Search(len(lines)-from, func(i int) bool {
		same := yaml.Unmarshal(bytes.Join(lines[:from+i], nil), new(yaml.Node))
		return same != nil && same.Error() == err.Error()
	})
	if text := lines[line-1]; bytes.Contains(text[:len(text)-len(bytes.TrimLeft(text, " \t"))], []byte("\t")) {
		r.fail(line, "a tab is used to indent, which YAML forbids; use spaces")
		return
	}
	r.fail(line, "bad YAML: %s; check the indentation, the brackets and the quotes", message)
}

func (r *reader) file(root *yaml.Node) *File {
	// The version comes first, as a later one may have other keys.
	const at = "version"
	var version *yaml.Node
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		if strings.EqualFold(root.Content[i].Value, at) {
			version = root.Content[i+1]
		}
	}
	if version == nil {
		r.fail(root.Line, `this is not a frames file, which starts with "version: %d"`, Version)
		return nil
	}
	if n, err := strconv.ParseFloat(version.Value, 64); err != nil || n != Version {
		r.fail(version.Line, "the version is %q, and this release reads frames files of version %d", version.Value, Version)
		return nil
	}
	f, fields := &File{}, r.fields(root, "the file", at, "intents", "classes")
	for i, node := range r.entries(fields["intents"], "intents") {
		if i == MaxIntents {
			r.fail(node.Line, "there are more intents than the limit of %d", MaxIntents)
			break
		}
		f.Intents = append(f.Intents, r.intent(node))
	}
	contexts := map[[3]string]placedName{}
	for _, node := range r.entries(fields["classes"], "classes") {
		f.Classes = append(f.Classes, r.class(node, contexts))
	}
	if len(f.Intents)+len(f.Classes)+len(r.problems) == 0 {
		r.fail(root.Line, "there are no intents and no classes")
	}
	return f
}

func (r *reader) intent(node *yaml.Node) nlu.Group {
	known := len(r.problems)
	fields := r.fields(node, "an intent", "name", "size", "words", "templates", "examples")
	intent := nlu.Group{
		Name:  r.required(node, fields, "intent"),
		Words: r.texts(fields["words"], ",\n"), Templates: r.texts(fields["templates"], "\n"), Examples: r.texts(fields["examples"], "\n"),
	}
	intent.Size, _ = strconv.Atoi(r.text(fields["size"])) // it is only for the reader
	if isBare(intent) && len(r.problems) == known {
		r.fail(node.Line, "the intent %q has no words, templates or examples; give it some, or delete it", intent.Name)
	}
	return intent
}

type placedName struct {
	name string
	line int
}

func (r *reader) class(node *yaml.Node, contexts map[[3]string]placedName) nlu.WordClass {
	known := len(r.problems)
	fields := r.fields(node, "a class", "name", "values", "slots")
	class := nlu.WordClass{Name: r.required(node, fields, "class"), Values: r.texts(fields["values"], ",\n")}
	if len(class.Values) == 0 && len(r.problems) == known {
		r.fail(node.Line, "the class %q has no values; give it some, or delete it", class.Name)
	}
	for _, node := range r.entries(fields["slots"], "slots") {
		fields := r.fields(node, "a slot", "name", "after", "before")
		slot := nlu.SlotRule{Name: r.required(node, fields, "slot"), After: r.text(fields["after"]), Before: r.text(fields["before"])}
		if slot.Name != "" && Label(slot.Name).Entity == "" {
			r.fail(node.Line, "the slot %q has a role and no entity; write a name such as city:from", slot.Name)
		}
		context := [3]string{class.Name, nlu.FoldPhrase(slot.After), nlu.FoldPhrase(slot.Before)}
		if other, ok := contexts[context]; ok && other.name != slot.Name && len(r.problems) == known {
			r.fail(node.Line, "the slot %q has the same class and context as %q on line %d, so it would never be filled; give both one name, or delete one",
				slot.Name, other.name, other.line)
		}
		contexts[context] = placedName{slot.Name, node.Line}
		class.Slots = append(class.Slots, slot)
	}
	return class
}

// fields returns the values of a mapping by key, or nil if the node is something else.
func (r *reader) fields(node *yaml.Node, what string, keys ...string) map[string]*yaml.Node {
	if node.Kind != yaml.MappingNode {
		r.fail(node.Line, "expected %s, with the keys %s", what, strings.Join(keys, ", "))
		return nil
	}
	fields := map[string]*yaml.Node{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		switch name := strings.ToLower(key.Value); {
		case !slices.Contains(keys, name):
			r.fail(key.Line, "unknown key %q in %s; %s", key.Value, what, suggest.Hint(key.Value, keys))
		case fields[name] != nil:
			r.fail(key.Line, `%q is given twice; to merge two entries, keep both whole and give them one name`, key.Value)
		default:
			fields[name] = node.Content[i+1]
		}
	}
	return fields
}

func (r *reader) required(node *yaml.Node, fields map[string]*yaml.Node, what string) string {
	known := len(r.problems)
	name := r.text(fields["name"])
	if fields != nil && len(r.problems) == known && (name == "" || strings.ContainsAny(name, "\r\n")) {
		r.fail(node.Line, "this %s needs a name, on one line", what)
	}
	return name
}

func (r *reader) entries(node *yaml.Node, key string) []*yaml.Node {
	if node == nil || node.Kind == yaml.ScalarNode && node.Value == "" {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		r.fail(node.Line, `%s must be a list, each entry starting with "- name:"`, key)
		return nil
	}
	return node.Content
}

// text returns a scalar as it was typed, so that no and 007 stay words.
func (r *reader) text(node *yaml.Node) string {
	if node == nil {
		return ""
	}
	if node.Kind != yaml.ScalarNode {
		r.fail(node.Line, `expected one text here; put quotes around a text that has ": " or brackets, or starts with "*"`)
		return ""
	}
	return strings.TrimSpace(node.Value)
}

// texts reads a list, or one text in which the separators part the items.
func (r *reader) texts(node *yaml.Node, separators string) []string {
	var texts []string
	if node != nil && node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			texts = append(texts, r.text(item))
		}
	} else {
		for item := range strings.FieldsFuncSeq(r.text(node), func(c rune) bool { return strings.ContainsRune(separators, c) }) {
			texts = append(texts, strings.TrimPrefix(strings.TrimSpace(item), "- "))
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}
