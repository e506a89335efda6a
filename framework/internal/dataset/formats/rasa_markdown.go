package formats

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
)

// markdownReader reads the Markdown of Rasa 1 and 2.
type markdownReader struct{}

func (markdownReader) matches(in input, by clue) bool {
	return by == byName && in.hasExtension(".md", ".markdown") || by == byLikeness && looksMarkdown(in.text)
}

func (markdownReader) read(f *File, in input) { readMarkdown(f, in.text) }

const markdownHeaders = `"## intent:NAME", "## synonym:VALUE", "## regex:NAME" or "## lookup:NAME"`

// markdownHeader reads "## kind:name". The kind is "" if the line is no such header.
func markdownHeader(line string) (kind, name string) {
	kind, name, ok := strings.Cut(strings.TrimLeft(line, "#"), ":")
	kind = strings.ToLower(strings.TrimSpace(kind))
	if !ok || !strings.HasPrefix(line, "#") || !isBlockKind(kind) {
		return "", ""
	}
	return kind, strings.TrimSpace(name)
}

func isMarkdownHeader(line string) bool {
	kind, _ := markdownHeader(strings.TrimSpace(line))
	return kind != ""
}

func looksMarkdown(text string) bool { return slices.ContainsFunc(opening(text), isMarkdownHeader) }

func readMarkdown(f *File, text string) {
	text = withoutComments(f, text)
	if f.InFolder && isOtherMarkdown(f, text) {
		return
	}
	f.Rasa.Readable = true
	var b block
	lost := false // under a bad header, which is reported once
	end := func() {
		if b.kind != "" {
			addBlock(f, b)
		}
	}
	for n, line := range numbered(text) {
		line = strings.TrimSpace(line)
		switch kind, name := markdownHeader(line); {
		case f.stopped():
			return
		case kind != "":
			end()
			b, lost = block{kind: kind, name: name, line: n}, false
		case strings.HasPrefix(line, "##"):
			end()
			b, lost = block{}, true
			f.Fail(n, "header %s must have the form %s", diag.Quote(line), markdownHeaders)
		case lost, strings.Trim(line, "-*_") == "" && len(line) != 1, line[0] == '#':
		case strings.ContainsRune("-*+", rune(line[0])) && b.kind == "":
			lost = true
			f.Fail(n, "an example stands before any header; start with %s", markdownHeaders)
		case strings.ContainsRune("-*+", rune(line[0])):
			b.items = append(b.items, item{strings.TrimSpace(line[1:]), n})
		case b.kind == "lookup":
			b.items = append(b.items, lookupFile(f, n, line)...)
		default:
			f.Warn(n, `skipped %s: an example starts with "- "`, diag.Quote(line))
		}
	}
	end()
}

// isOtherMarkdown recognises the stories and the notes that lie among a project's training files.
// Nothing but headers and one kind of bullet is training data, even if the headers are wrong.
func isOtherMarkdown(f *File, text string) bool {
	story := false
	starts := map[byte]bool{}
	for _, line := range numbered(text) {
		if isMarkdownHeader(line) {
			return false
		}
		line = strings.TrimSpace(line)
		if line != "" {
			starts[line[0]] = true
		}
		story = story || strings.HasPrefix(line, "- utter_") || strings.HasPrefix(line, "- action_")
	}
	switch {
	case story:
	case len(starts) == 2 && starts['#'] && (starts['-'] || starts['*'] || starts['+']):
		return false
	default:
		f.foreign(0, "it has no header of the form "+markdownHeaders)
	}
	return true
}

// withoutComments takes out <!-- comments -->, and keeps every line's number.
func withoutComments(f *File, text string) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "<!--")
		out.WriteString(before)
		if !opened {
			return out.String()
		}
		comment, after, closed := strings.Cut(rest, "-->")
		if !closed {
			f.Fail(strings.Count(out.String(), "\n")+1, `this comment is never closed with "-->"`)
		}
		out.WriteString(strings.Repeat("\n", strings.Count(comment, "\n")))
		text = after
	}
}
