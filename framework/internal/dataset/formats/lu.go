package formats

import (
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

// luReader reads the Bot Framework's .lu files, which describe a LUIS application.
type luReader struct{}

func (luReader) matches(in input, by clue) bool {
	return (by == bySignature || by == byName) && in.hasExtension(".lu")
}

func (luReader) read(f *File, in input) {
	p := luProject{luisApp: newLUISApp(f), files: map[string]*luFile{}, imported: map[*luFile]bool{}}
	root := p.parse(f.Name, in.text)
	if root.hasQnA && len(root.utterances)+len(root.definitions)+len(root.imports) == 0 {
		f.foreign(0, qnaMaker)
		return
	}
	p.take(root)
	p.finish()
}

// luLine is an item of a list, an import, or the head of a definition.
type luLine struct {
	number int
	text   string
}

type luUtterance struct {
	luLine
	intent string
}

// luDefinition is a line that starts with "@" or "$", and the items below it.
type luDefinition struct {
	luLine
	items []luLine
}

// luFile is a file cut into its sections.
type luFile struct {
	name        string
	intents     []string
	utterances  []luUtterance
	definitions []luDefinition
	imports     []luLine
	// settings holds the lines such as "> !# @app.culture = en-us".
	settings map[string]string
	// section is the last "#" heading.
	section string
	hasQnA  bool
}

// luSection says what the items that follow belong to.
type luSection int

const (
	luNowhere luSection = iota
	luIntent
	luEntity
	luQnA
)

func parseLU(f *File, text string) *luFile {
	file := &luFile{name: f.at(0).File, settings: map[string]string{}}
	section, intent, fenced := luNowhere, "", false
	for n, line := range numbered(text) {
		line = strings.Trim(line, " \t\u00a0\ufeff")
		switch fence := strings.Count(line, "```")%2 == 1; {
		case f.stopped():
			return file
		case section == luQnA && (fence || fenced): // An answer may hold anything.
			fenced = fenced != fence
		case line == "":
		case line[0] == '>':
			if setting, ok := strings.CutPrefix(strings.TrimSpace(line[1:]), "!#"); ok {
				key, value, _ := strings.Cut(setting, "=")
				file.settings[strings.TrimSpace(key)] = strings.TrimSpace(value)
			}
		case line[0] == '#' && strings.HasPrefix(strings.TrimLeft(line, "# \t\u00a0"), "?"), strings.HasPrefix(line, "<a "):
			section, file.hasQnA = luQnA, true
		case line[0] == '#':
			section, intent = luIntent, file.heading(line)
			if intent == "" {
				f.Fail(n, `the intent has no name; write it after the "#"`)
			}
		case line[0] == '@' || line[0] == '$':
			section, file.definitions = luEntity, append(file.definitions, luDefinition{luLine: luLine{n, line}})
		case line[0] == '[':
			file.imports = append(file.imports, luLine{n, line})
		case section == luQnA:
		case !strings.ContainsRune("-*+", rune(line[0])) || section == luNowhere:
			f.Fail(n, `cannot place %s; an utterance starts with "- " below "# intent", and a comment with ">"`,
				diag.Quote(line))
		case section == luIntent:
			file.utterances = append(file.utterances, luUtterance{luLine{n, strings.TrimSpace(line[1:])}, intent})
		default:
			last := &file.definitions[len(file.definitions)-1]
			last.items = append(last.items, luLine{n, strings.TrimSpace(line[1:])})
		}
	}
	return file
}

// heading returns the intent that a heading opens. With sections enabled, "##" is a part of the "#" above it.
func (file *luFile) heading(line string) string {
	name := strings.TrimSpace(strings.TrimLeft(line, "#"))
	if file.settings["@enableSections"] != "true" {
		file.intents = append(file.intents, name)
		return name
	}
	switch {
	case !strings.HasPrefix(line, "##") || file.section == "":
		file.section = name
		return name
	case file.settings["@enableMergeIntents"] != "false":
		return file.section
	}
	return file.section + "." + name
}

// luEscapes are the characters that a backslash makes plain.
const luEscapes = `{}[]()|\`

func luUnescaped(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(luEscapes, text[i+1]) >= 0 {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// luMarkup is an utterance without its labels.
type luMarkup struct {
	nlu.Example
	// placeholder is set by a "{city}", and choices by a "[please]" or a "(this|that)".
	placeholder, choices bool
}

func (m luMarkup) isPattern() bool { return m.placeholder || m.choices && len(m.Spans) == 0 }

// parseLUMarkup reads "fly to {@city:to = Oslo}", whose labels may nest. It fails if a brace is not closed.
func parseLUMarkup(s string) (m luMarkup, ok bool) {
	var text []rune
	var open []int
	grouped := false
	for rest := s; rest != ""; {
		at := strings.IndexAny(rest, `\{}[(|`)
		if at < 0 {
			text = append(text, []rune(rest)...)
			break
		}
		mark := rest[at]
		text, rest = append(text, []rune(rest[:at])...), rest[at+1:]
		switch {
		case mark == '\\' && rest != "" && strings.IndexByte(luEscapes, rest[0]) >= 0:
			text, rest = append(text, rune(rest[0])), rest[1:]
		case mark == '{':
			end := strings.IndexAny(rest, "={}")
			if end < 0 || rest[end] == '{' || luisLabel(rest[:end]).Entity == "" {
				return m, false
			}
			if rest[end] == '}' {
				m.placeholder, rest = true, rest[end+1:]
				continue
			}
			open = append(open, len(m.Spans))
			m.Spans = append(m.Spans, nlu.Span{Label: luisLabel(rest[:end]), Start: len(text)})
			rest = strings.TrimLeft(rest[end+1:], " ")
		case mark == '}' && len(open) > 0:
			span := &m.Spans[open[len(open)-1]]
			span.End, open = len(text), open[:len(open)-1]
			for span.End > span.Start && text[span.End-1] == ' ' {
				span.End--
			}
			if rest == "" || rest[0] == ' ' { // Else the space parts two words.
				text = text[:span.End]
			}
			m.placeholder = m.placeholder || span.End == span.Start
		default:
			text, grouped = append(text, rune(mark)), grouped || mark == '('
			m.choices = m.choices || mark == '[' || mark == '|' && grouped
		}
	}
	m.Text = string(text)
	return m, len(open) == 0
}
