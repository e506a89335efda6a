// Package schema reads and writes what users call a frames file: the intents and slots that discovery drafts, a
// person names, and the plugin tagger-frames applies.
package schema

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Version is that of the format. Every earlier one stays readable.
const Version = 1

// DraftedExamples is the most examples that a draft gives an intent. Any after them are a person's.
const DraftedExamples = 5

// File is the content of a frames file. Entries may share a name, which merges them.
type File struct {
	Intents []nlu.Group
	Classes []nlu.WordClass
}

// Draft returns the intents and slots of a discovery. It leaves out the groups that nothing describes, and names
// leftovers as the fallback, so that they label nothing.
func Draft(found *nlu.Discovery) *File {
	f := &File{Classes: found.Classes}
	for _, group := range found.Groups {
		if group.Kind == nlu.Leftovers {
			group.Name = nlu.Fallback
		}
		group.Examples = group.Examples[:min(len(group.Examples), DraftedExamples)]
		if !isBare(group) {
			f.Intents = append(f.Intents, group)
		}
	}
	return f
}

func isBare(g nlu.Group) bool { return len(g.Words)+len(g.Templates)+len(g.Examples) == 0 }

// Label reads a slot's name, which is "entity" or "entity:role".
func Label(slot string) nlu.Label {
	entity, role, _ := strings.Cut(slot, ":")
	return nlu.Label{Entity: strings.TrimSpace(entity), Role: strings.TrimSpace(role)}
}

const (
	preface = `# Intents and slots drafted by nluhost discover. Edit them, then run nluhost label.
#   rename: change a name    merge: give entries the same name    delete: remove the lines
`
	aboutIntents = `
# An intent takes the utterances that are like its words, templates and examples.
# Its drafted examples are guesses; once you have checked them, remove its size to vouch for them.
`
	aboutClasses = `
# A value of a class fills the slot whose words come just before it (after:) or just behind it
# (before:), or else the slot that has no words. A name such as city:from gives a slot a role.
# A class with "enabled: false" may be only a list of nouns. If it holds values, make that true.
`
)

// Write writes the file, with the comments that explain it.
func (f *File) Write(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "%sversion: %d\n%sintents:\n", preface, Version, aboutIntents)
	for i, intent := range f.Intents {
		writeName(&b, i, intent.Name)
		fmt.Fprintf(&b, "    size: %d\n", intent.Size)
		writeRow(&b, "words", intent.Words)
		writeColumn(&b, "templates", intent.Templates)
		writeColumn(&b, "examples", intent.Examples)
	}
	b.WriteString(aboutClasses + "classes:\n")
	for i, class := range f.Classes {
		writeName(&b, i, class.Name)
		if class.Off {
			b.WriteString("    enabled: false\n")
		}
		writeRow(&b, "values", class.Values)
		b.WriteString("    slots:\n")
		for _, slot := range class.Slots {
			line := "name: " + quote(slot.Name)
			if slot.After != "" {
				line += ", after: " + quote(slot.After)
			}
			if slot.Before != "" {
				line += ", before: " + quote(slot.Before)
			}
			line = "{" + line + "}"
			if slot.Size > 0 {
				line = fmt.Sprintf("%-48s # %d times, as in %q", line, slot.Size, slot.Example)
			}
			b.WriteString("      - " + line + "\n")
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func writeName(b *strings.Builder, index int, name string) {
	if index > 0 {
		b.WriteByte('\n')
	}
	b.WriteString("  - name: " + quote(name) + "\n")
}

// writeRow writes a list in brackets, over as many lines as it needs.
func writeRow(b *strings.Builder, key string, items []string) {
	const width = 110
	line := "    " + key + ": ["
	for i, item := range items {
		item = quote(item)
		switch {
		case i == 0:
			line += item
		case len(line)+len(item) > width:
			b.WriteString(line + ",\n")
			line = "      " + item
		default:
			line += ", " + item
		}
	}
	b.WriteString(line + "]\n")
}

func writeColumn(b *strings.Builder, key string, items []string) {
	if len(items) > 0 {
		b.WriteString("    " + key + ":\n")
	}
	for _, item := range items {
		b.WriteString("      - " + quote(item) + "\n")
	}
}

// quote leaves a text bare if it is plainly safe in any place of a YAML file. Go's escapes are YAML's too.
func quote(text string) string {
	for i, r := range text {
		word := unicode.In(r, unicode.L, unicode.N, unicode.M) || r == '<'
		if !word && (i == 0 || !strings.ContainsRune(" _-/.'’…>", r)) {
			return strconv.Quote(text)
		}
	}
	if text == "" || strings.HasSuffix(text, " ") {
		return strconv.Quote(text)
	}
	return text
}
