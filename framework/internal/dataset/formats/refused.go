package formats

import "strings"

// refusal is a format that is recognised only to say what to do instead.
type refusal struct {
	recognise func(in input, by clue) bool
	// line is 0 for the whole file.
	line int
	why  string
}

func (r refusal) matches(in input, by clue) bool { return r.recognise(in, by) }

func (r refusal) read(f *File, _ input) { f.foreign(r.line, r.why) }

// workbook holds only in a folder: a file that is named outright may be CSV under a wrong name.
var workbook = refusal{
	recognise: func(in input, by clue) bool {
		return (by == byName || by == byPath) && in.inFolder && in.hasExtension(".xls", ".xlsb", ".ods", ".numbers")
	},
	why: "this kind of spreadsheet is not read; " + saveSheet,
}

var codeFence = refusal{
	recognise: func(in input, by clue) bool {
		return by == bySignature && strings.HasPrefix(in.text, "```") && !looksMarkdown(in.text)
	},
	line: 1,
	why:  "it starts with a Markdown code fence (```); delete that line and the one that closes it",
}
