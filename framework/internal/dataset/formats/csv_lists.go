package formats

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// namesSeveral is true of a text column whose cells may each list an intent's utterances.
func namesSeveral(name string) bool {
	switch plainName(name) {
	case "patterns", "utterances", "examples", "phrases", "trainingphrases", "questions", "sampleutterances":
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

// addListed adds a row once for each text that it lists.
func (rows *rowReader) addListed(r *row) {
	texts := listedTexts(r.cells[textColumn])
	if len(texts) == 0 || r.spans != nil || r.tags != nil || r.ranks[markedColumn] > 0 {
		rows.addRow(r)
		return
	}
	if len(texts) > 1 && !rows.listed {
		rows.listed = true
		rows.Warn(r.line, "this cell lists several texts, so each is read as an example, here and below")
	}
	for _, text := range texts {
		one := *r
		one.cells[textColumn], one.others = text, slices.Clip(r.others)
		rows.addRow(&one)
	}
}
