package formats

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

const rasaName = "Rasa YAML"

func (w *writer) rasaYAML(data *nlu.Dataset) {
	w.comment()
	w.printf("version: \"3.1\"\n")
	w.yamlDeclarations(data)
	w.printf("\nnlu:")
	type key struct{ intent, labeller string }
	groups := map[key][]nlu.Example{}
	var order []key
	for i, example := range data.Examples {
		k := key{intent: example.Intent}
		if w.LabelledBy != nil {
			k.labeller = w.LabelledBy[i]
		}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], example)
	}
	for _, k := range order {
		metadata := w.Metadata
		if k.labeller != "" {
			metadata = map[string]string{"labelled_by": k.labeller}
		}
		w.yamlIntent(w.rasaIntent(data, groups[k][0]), metadata, groups[k])
	}
	for _, synonym := range data.Synonyms {
		if synonym.Entity != "" {
			w.lost.Add(rasaName+" cannot tie a list of synonyms to one entity, so it applies to all", synonym.Source)
		}
		w.yamlList("synonym", fmt.Sprint(synonym.Value), synonym.Texts, synonym.Source)
	}
	for _, lookup := range data.Lookups {
		w.yamlList("lookup", lookup.Name, lookup.Entries, lookup.Source)
	}
	for _, regex := range data.Regexes {
		w.yamlList("regex", regex.Name, []string{regex.Pattern}, regex.Source)
	}
	if len(data.Responses) > 0 {
		w.printf("\nresponses:\n")
	}
	for _, label := range slices.Sorted(maps.Keys(data.Responses)) {
		w.printf("  %s: %s\n", yamlScalar("utter_"+label), w.json(data.Responses[label]))
	}
}

func (w *writer) yamlDeclarations(data *nlu.Dataset) {
	if data.Language != "" {
		w.printf("language: %s\n", yamlScalar(data.Language))
	}
	var entities, closed []string
	for _, entity := range data.Entities {
		entities = append(entities, entity.Name)
		if entity.Closed {
			closed = append(closed, entity.Name)
		}
	}
	if len(closed) > 0 {
		w.lost.Add(rasaName+" cannot close an entity to new values, so these become open: "+diag.Listed(closed), nlu.Source{})
	}
	list := func(key string, names []string) {
		if len(names) > 0 {
			w.printf("\n%s:\n", key)
		}
		for _, name := range names {
			w.printf("- %s\n", yamlScalar(name))
		}
	}
	list("intents", data.Intents)
	list("entities", entities)
}

// rasaIntent gives the name to write an example's intent under.
func (w *writer) rasaIntent(data *nlu.Dataset, example nlu.Example) string {
	base, key, slashed := strings.Cut(example.Intent, "/")
	switch {
	case example.Intent == "":
		w.lost.Add(`examples with no intent are written under the intent "", which nluhost reads and Rasa skips`,
			example.Source)
	case !slashed:
	case base == "" || key == "" || strings.Contains(key, "/"):
		w.lost.Add(rasaName+` allows an intent one "/" between two names, so "_" is written for "/"`, example.Source)
		return strings.ReplaceAll(example.Intent, "/", "_")
	case !slices.Contains(data.Retrieval, base):
		w.lost.Add("in "+rasaName+` a "/" marks a retrieval intent, so an intent with one becomes that`, example.Source)
	}
	return example.Intent
}

func (w *writer) yamlIntent(name string, metadata map[string]string, examples []nlu.Example) {
	texts := make([]string, len(examples))
	for i, example := range examples {
		example = w.apart(rasaName, w.trimmed(rasaName, example), true)
		text, exact := w.markup(example, false)
		if !exact {
			w.lost.Add(rasaName+" cannot hold square brackets that look like markup, so they become round", example.Source)
			example.Text = strings.NewReplacer("[", "(", "]", ")").Replace(example.Text)
			text, _ = w.markup(example, false)
		}
		texts[i] = text
	}
	w.printf("\n- intent: %s\n", yamlScalar(name))
	if len(metadata) > 0 {
		w.printf("  metadata:\n")
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		w.printf("    %s: %s\n", yamlScalar(key), yamlScalar(metadata[key]))
	}
	if !slices.ContainsFunc(texts, needsQuotes) {
		w.yamlBlock(texts)
		return
	}
	w.printf("  examples:\n")
	for _, text := range texts {
		w.printf("  - text: %s\n", strconv.Quote(text))
	}
}

func (w *writer) yamlList(kind, name string, texts []string, at nlu.Source) {
	lines := make([]string, len(texts))
	for i, text := range texts {
		lines[i] = strings.TrimSpace(oneLine(text))
		if lines[i] != text {
			w.lost.Add(rasaName+" cannot hold line ends in an entry or white space around it, so they are taken out", at)
		}
	}
	w.printf("\n- %s: %s\n", kind, yamlScalar(name))
	if slices.ContainsFunc(lines, needsQuotes) {
		w.printf("  examples: %s\n", strconv.Quote("- "+strings.Join(lines, "\n- ")))
	} else {
		w.yamlBlock(lines)
	}
}

func (w *writer) yamlBlock(lines []string) {
	w.printf("  examples: |\n")
	for _, line := range lines {
		w.printf("    - %s\n", line)
	}
}

// needsQuotes is true of text that a block would not give back: there "\u00e9" is an escape.
func needsQuotes(text string) bool {
	return strings.ContainsFunc(text, isOdd) || hasEscapes(text)
}

// yamlScalar quotes a name unless every version of YAML reads it as that string. Go's escapes are
// all YAML's too.
func yamlScalar(name string) string {
	plain := name != "" &&
		!slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(name))
	for i, r := range name {
		plain = plain && (unicode.IsLetter(r) || i > 0 && (unicode.IsDigit(r) || strings.ContainsRune("_-./+ ", r)))
	}
	if plain && !strings.HasSuffix(name, " ") {
		return name
	}
	return strconv.Quote(name)
}
