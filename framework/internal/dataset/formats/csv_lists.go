package formats

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
)

// namesSeveral is true of a text column whose cells may each list an intent's utterances.
func namesSeveral(name string) bool {
	switch plainName(name) {
	case "pattern", "patterns", "utterances", "examples", "phrases", "trainingphrases", "questions", "sampleutterances":
		return true
	}
	return false
}

// listedTexts cuts such a cell: a list as JSON or Python writes it, or texts parted by line breaks or bars.
func listedTexts(cell string) (texts []string) {
	cell = strings.TrimSpace(cell)
	switch {
	case strings.HasPrefix(cell, `["`) && json.Unmarshal([]byte(cell), &texts) == nil:
	case (strings.HasPrefix(cell, `['`) || strings.HasPrefix(cell, `["`)) && yaml.Unmarshal([]byte(cell), &texts) == nil:
	case strings.Contains(cell, "\n"):
		texts = strings.Split(cell, "\n")
	case !strings.ContainsAny(cell, "([{"): // In brackets, a bar parts alternatives.
		texts = strings.Split(cell, "|")
	default:
		texts = []string{cell}
	}
	return slices.DeleteFunc(texts, blank)
}

// holdsVariants is true of a column such as "Example 2" or "Variation", and of an unnamed one after "Patterns".
func (t table) holdsVariants(name string) bool {
	stem := strings.TrimRight(plainName(name), "0123456789")
	switch strings.TrimSuffix(stem, "s") {
	case "variation", "variant", "alternative", "paraphrase", "alternatequestion", "alternativequestion":
		return t.has(textColumn)
	case "":
		return t.lists && blank(name)
	}
	c, _ := columnNamed(stem)
	return c == textColumn
}

// textsOf gives the texts of a row: those that its text cell lists, and its variants.
func (t table) textsOf(r *row, rec record) []string {
	texts := []string{r.cells[textColumn]}
	if t.lists {
		texts = listedTexts(texts[0])
	}
	for _, i := range t.variants {
		if i < len(rec.cells) {
			texts = append(texts, unguard(rec.cells[i]))
		}
	}
	return slices.DeleteFunc(texts, blank)
}

// addTexts adds a row once for each of its texts.
func (rows *rowReader) addTexts(r *row, texts []string) {
	if len(texts) == 0 || r.spans != nil || r.tags != nil || r.ranks[markedColumn] > 0 {
		rows.addRow(r)
		return
	}
	if len(texts) > 1 && !rows.listed {
		rows.listed = true
		rows.Warn(r.line, "this row has several texts, so each is read as an example, here and below")
	}
	for _, text := range texts {
		one := *r
		one.cells[textColumn], one.others = text, slices.Clip(r.others)
		rows.addRow(&one)
	}
}

// reportOtherTexts warns where a table may mean other texts than those that were read.
func (t table) reportOtherTexts(f *File, runOns []runOn) {
	read, others := -1, []string{}
	for i, c := range t.columns {
		if c.column == textColumn && (read < 0 || c.rank < t.columns[read].rank) {
			read = i
		}
	}
	for i, c := range t.columns {
		if c.column == textColumn && i != read {
			others = append(others, t.names[i])
		}
	}
	if len(others) > 0 && !t.has(markedColumn) {
		f.Warn(t.line, "the texts are read from %s, and not from %s; if those are what users say, rename the first",
			diag.Quote(t.names[read]), diag.Listed(others))
	}
	if len(runOns) > 1 && 2*len(runOns) > len(f.Data.Examples) {
		f.Warn(runOns[0].line, `most texts have several lines; if each line is an example, name the column "utterances"`)
	}
}
