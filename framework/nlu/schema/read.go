package schema

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/yamlpos"
	"github.com/nluhost/nluhost/framework/nlu"
)

// The limits of a file.
const (
	MaxSize    = 16 << 20
	MaxIntents = 2000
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
	text, err := files.Text(name, content)
	if err != nil {
		return nil, err
	}
	root, mistake := onlyDocument(text)
	if mistake != nil {
		return nil, mistake.In(name)
	}
	const howToMerge = "to merge two entries, keep both whole and give them one name"
	r := &reader{yamlpos.Strict{File: name, AnyCase: true, RepeatAdvice: howToMerge}}
	f := r.file(root)
	if err := r.Err(); err != nil {
		return nil, err
	}
	return f, nil
}

// onlyDocument returns the root of the YAML. Empty documents may follow it.
func onlyDocument(text string) (root *yaml.Node, mistake *yamlpos.Error) {
	for document, err := range (yamlpos.Parser{}).Documents(context.Background(), text) {
		switch {
		case err != nil:
			return nil, err
		case root == nil:
			root = document.Content[0]
		case document.Content[0].Value != "" || len(document.Content[0].Content) > 0:
			const second = `a second document starts here; remove the "---" and join the lists`
			return nil, &yamlpos.Error{Line: document.Line, Message: second}
		}
	}
	if root == nil {
		return nil, &yamlpos.Error{Line: 1, Message: "the file is empty; `nluhost discover --frames FILE` drafts one"}
	}
	return root, nil
}

type reader struct{ yamlpos.Strict }

// fields returns the values of a map by key.
func (r *reader) fields(node *yaml.Node, what string, keys ...string) map[string]*yaml.Node {
	return maps.Collect(r.Fields(node, what, keys...))
}

func (r *reader) file(root *yaml.Node) *File {
	// The version comes first, as a later one may have other keys.
	version := yamlpos.Child(root, "version")
	if version == nil {
		r.Fail(root, `this is not a frames file, which starts with "version: %d"`, Version)
		return nil
	}
	if n, err := strconv.ParseFloat(version.Value, 64); err != nil || n != Version {
		r.Fail(version, "the version is %q, and this release reads frames files of version %d", version.Value, Version)
		return nil
	}
	f, fields := &File{}, r.fields(root, "the file", "version", "intents", "classes")
	for i, node := range r.entries(fields["intents"], "intents") {
		if i == MaxIntents {
			r.Fail(node, "there are more intents than the limit of %d", MaxIntents)
			break
		}
		f.Intents = append(f.Intents, r.intent(node))
	}
	contexts := map[[3]string]placedName{}
	for _, node := range r.entries(fields["classes"], "classes") {
		f.Classes = append(f.Classes, r.class(node, contexts))
	}
	if len(f.Intents)+len(f.Classes)+r.Mistakes() == 0 {
		r.Fail(root, "there are no intents and no classes")
	}
	return f
}

func (r *reader) intent(node *yaml.Node) nlu.Group {
	known := r.Mistakes()
	fields := r.fields(node, "an intent", "name", "size", "words", "templates", "examples")
	intent := nlu.Group{
		Name:  r.required(node, fields, "intent"),
		Words: r.texts(fields["words"], ",\n"), Templates: r.texts(fields["templates"], "\n"),
		Examples: r.texts(fields["examples"], "\n"),
	}
	intent.Size, _ = strconv.Atoi(r.text(fields["size"])) // any number marks the entry as drafted
	if isBare(intent) && r.Mistakes() == known {
		r.Fail(node, "the intent %q has no words, templates or examples; give it some, or delete it", intent.Name)
	}
	return intent
}

type placedName struct {
	name string
	line int
}

func (r *reader) class(node *yaml.Node, contexts map[[3]string]placedName) nlu.WordClass {
	known := r.Mistakes()
	fields := r.fields(node, "a class", "name", "enabled", "values", "slots")
	class := nlu.WordClass{Name: r.required(node, fields, "class"), Values: r.texts(fields["values"], ",\n")}
	switch enabled := strings.ToLower(r.text(fields["enabled"])); enabled {
	case "", "true", "yes", "on":
	case "false", "no", "off":
		class.Off = true
	default:
		r.Fail(fields["enabled"], "enabled is %q; write true or false", enabled)
	}
	if len(class.Values) == 0 && r.Mistakes() == known {
		r.Fail(node, "the class %q has no values; give it some, or delete it", class.Name)
	}
	for _, node := range r.entries(fields["slots"], "slots") {
		fields := r.fields(node, "a slot", "name", "after", "before")
		slot := nlu.SlotRule{
			Name: r.required(node, fields, "slot"), After: r.text(fields["after"]), Before: r.text(fields["before"]),
		}
		if slot.Name != "" && Label(slot.Name).Entity == "" {
			r.Fail(node, "the slot %q has a role and no entity; write a name such as city:from", slot.Name)
		}
		context := [3]string{class.Name, nlu.FoldPhrase(slot.After), nlu.FoldPhrase(slot.Before)}
		if other, ok := contexts[context]; ok && !class.Off && other.name != slot.Name && r.Mistakes() == known {
			r.Fail(node, "the slot %q has the same class and context as %q on line %d, so it would never be filled; "+
				"give both one name, or delete one",
				slot.Name, other.name, other.line)
		}
		if !class.Off {
			contexts[context] = placedName{slot.Name, node.Line}
		}
		class.Slots = append(class.Slots, slot)
	}
	return class
}

func (r *reader) required(node *yaml.Node, fields map[string]*yaml.Node, what string) string {
	known := r.Mistakes()
	name := r.text(fields["name"])
	if node.Kind == yaml.MappingNode && r.Mistakes() == known && (name == "" || strings.ContainsAny(name, "\r\n")) {
		r.Fail(node, "this %s needs a name, on one line", what)
	}
	return name
}

func (r *reader) entries(node *yaml.Node, key string) []*yaml.Node {
	if yamlpos.IsEmpty(node) {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		r.Fail(node, `%s must be a list, each entry starting with "- name:"`, key)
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
		r.Fail(node, `expected one text here; put quotes around a text that has ": " or brackets, or starts with "*"`)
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
		isSeparator := func(c rune) bool { return strings.ContainsRune(separators, c) }
		for item := range strings.FieldsFuncSeq(r.text(node), isSeparator) {
			texts = append(texts, strings.TrimPrefix(strings.TrimSpace(item), "- "))
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}
