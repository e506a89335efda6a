package dataset

import (
	"slices"
	"strings"
)

func looksJointSLU(text string) bool {
	lines := opening(text)
	return slices.ContainsFunc(lines[:min(len(lines), 5)], func(line string) bool {
		fields := strings.Fields(line)
		return fields[0] == "BOS" && slices.Contains(fields, "EOS")
	})
}

// readJointSLU reads ATIS's layout, "BOS words EOS<tab>O tags intent": the intent stands in EOS's place.
func (f *file) readJointSLU(text string) {
	for n, line := range numbered(text) {
		fields := strings.Fields(line)
		end := slices.Index(fields, "EOS")
		switch {
		case f.stopped():
			return
		case len(fields) == 0, strings.HasPrefix(fields[0], "#"):
		case fields[0] != "BOS" || end < 0 || len(fields) < end+3:
			f.fail(n, `expected "BOS words EOS", a tab, then "O", the words' tags and the intent`)
		default:
			last := len(fields) - 1
			f.addTagged(n, "", fields[last], fields[1:end], fields[end+2:last])
		}
	}
}
