package formats

import (
	"path/filepath"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

// RasaIntents are in every Rasa domain, whether it lists them or not.
var RasaIntents = []string{nlu.Fallback, "out_of_scope", "restart", "back", "session_start"}

// block is a named list in Rasa's YAML or Markdown: an intent, a synonym, a regex or a lookup.
type block struct {
	kind, name string
	line       int
	items      []item
	// nameless allows `intent: ""`, which holds examples that have only slots.
	nameless bool
}

type item struct {
	text string
	line int
}

func isBlockKind(kind string) bool {
	return kind == "intent" || kind == "synonym" || kind == "regex" || kind == "lookup"
}

func addBlock(f *File, b block) {
	if b.name == "" && !b.nameless {
		f.Fail(b.line, "the %s has no name", b.kind)
		return
	}
	if len(b.items) == 0 {
		f.Warn(b.line, "%s %s has no examples", b.kind, diag.Quote(b.name))
		return
	}
	switch b.kind {
	case "intent":
		noteRetrieval(f, b.line, b.name)
		for _, it := range b.items {
			if f.stopped() {
				return
			}
			if example, ok := unmark(f, it.line, it.text, false); ok {
				example.Intent = b.name
				f.add(it.line, example, "")
			}
		}
	case "regex":
		for _, it := range b.items {
			f.Data.Regexes = append(f.Data.Regexes, nlu.Regex{Name: b.name, Pattern: it.text, Source: f.at(it.line)})
		}
	case "synonym":
		f.Data.Synonyms = append(f.Data.Synonyms, nlu.Synonym{Value: b.name, Texts: itemTexts(b.items), Source: f.at(b.line)})
	case "lookup":
		f.Data.Lookups = append(f.Data.Lookups, nlu.Lookup{Name: b.name, Entries: itemTexts(b.items), Source: f.at(b.line)})
	}
}

func itemTexts(items []item) []string {
	texts := make([]string, 0, len(items))
	for _, it := range items {
		if it.text != "" {
			texts = append(texts, it.text)
		}
	}
	return texts
}

// noteRetrieval records that Rasa's "faq/hours" makes "faq" a retrieval intent.
func noteRetrieval(f *File, line int, intent string) {
	base, key, ok := strings.Cut(intent, "/")
	switch {
	case !ok:
	case base == "" || key == "" || strings.Contains(key, "/"):
		f.Fail(line, `intent %s: a "/" marks a retrieval intent, and may stand only once, as in "faq/hours"`,
			diag.Quote(intent))
	default:
		f.Data.Retrieval = append(f.Data.Retrieval, base)
	}
}

// lookupFile reads the list that a lookup names. Rasa takes the path from the project's root, so it
// is tried from the file's folder and the few above it, and may not lead out of them.
func lookupFile(f *File, line int, path string) []item {
	local := filepath.FromSlash(strings.ReplaceAll(path, `\`, "/"))
	if !f.onDisk || !filepath.IsLocal(local) {
		f.Fail(line, "the lookup names the file %s, which is not read from here; list the entries themselves, "+
			"or in a project give a path inside it", diag.Quote(path))
		return nil
	}
	const foldersTried = 4
	dir := filepath.Dir(f.Name)
	for range foldersTried {
		name := filepath.Join(dir, local)
		if content, err := readFile(name); err == nil {
			f.Used = append(f.Used, name)
			text, _ := f.decode(name, content)
			var items []item
			for _, entry := range numbered(text) {
				items = append(items, item{strings.TrimSpace(entry), line})
			}
			return items
		}
		dir = filepath.Join(dir, "..")
	}
	f.Fail(line, "cannot read the lookup's file %s; give its path from this file's folder or from the project's",
		diag.Quote(path))
	return nil
}
