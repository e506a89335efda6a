package formats

import (
	"slices"
	"strings"
)

// jointSLUReader reads ATIS as JointSLU lays it out. It shares CoNLL's extensions.
type jointSLUReader struct{}

func (jointSLUReader) matches(in input, by clue) bool {
	return (by == byLikeness || by == byName && hasTagsExtension(in)) && looksJointSLU(in.text)
}

func (jointSLUReader) read(f *File, in input) { readJointSLU(f, in.text) }

func looksJointSLU(text string) bool {
	const linesTried = 5
	lines := opening(text)
	return slices.ContainsFunc(lines[:min(len(lines), linesTried)], func(line string) bool {
		fields := strings.Fields(line)
		return fields[0] == "BOS" && slices.Contains(fields, "EOS")
	})
}

// readJointSLU reads ATIS's layout, "BOS words EOS<tab>O tags intent": the intent stands in EOS's place.
func readJointSLU(f *File, text string) {
	for n, line := range numbered(text) {
		fields := strings.Fields(line)
		end := slices.Index(fields, "EOS")
		switch {
		case f.stopped():
			return
		case len(fields) == 0, strings.HasPrefix(fields[0], "#"):
		case fields[0] != "BOS" || end < 0 || len(fields) < end+3:
			f.Fail(n, `expected "BOS words EOS", a tab, then "O", the words' tags and the intent`)
		default:
			last := len(fields) - 1
			addTagged(f, n, "", fields[last], fields[1:end], fields[end+2:last])
		}
	}
}
