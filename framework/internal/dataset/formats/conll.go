package formats

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
)

// conllReader reads columns of words and tags.
type conllReader struct{}

func (conllReader) matches(in input, by clue) bool {
	return by == byName && hasTagsExtension(in) || by == byLikeness && looksCoNLL(in.text)
}

func hasTagsExtension(in input) bool {
	return in.hasExtension(".conll", ".conllu", ".bio", ".iob", ".iob2", ".bioes", ".bmes")
}

func (conllReader) read(f *File, in input) { readCoNLL(f, in.text) }

// fullLabels is the value of a "# labels" comment which says that the tags carry roles and groups.
// Without it, a colon is part of a name.
const fullLabels = "entity:role#group"

// conllLayout says which of a line's fields hold what. intent is -1 if none does.
type conllLayout struct {
	width, word, tag, intent int
	// sure is set if most lines fit, which is enough to tell the format by.
	sure bool
}

// conllFields splits a line at tabs if it has any, so that a word may hold a space.
func conllFields(dst []string, line string) []string {
	dst = dst[:0]
	line = strings.TrimSpace(line)
	if !strings.Contains(line, "\t") {
		return slices.AppendSeq(dst, strings.FieldsSeq(line))
	}
	for field := range strings.SplitSeq(line, "\t") {
		field = strings.TrimSpace(field)
		if field != "" {
			dst = append(dst, field)
		}
	}
	return dst
}

// isComment tells "# text = ..." from the word "#" with its tag.
func isComment(line string, fields []string) bool {
	if strings.HasPrefix(line, "-DOCSTART-") {
		return true
	}
	if !strings.HasPrefix(line, "#") {
		return false
	}
	words := strings.Fields(line)
	return len(words) > 2 && (words[2] == "=" || strings.HasSuffix(words[1], ":")) ||
		!slices.ContainsFunc(fields[1:], isTag)
}

// findLayout chooses the columns from a file's first lines. It fails if no column has tags.
func findLayout(text string) (conllLayout, bool) {
	var rows [][]string
	widths := map[int]int{}
	layout := conllLayout{tag: -1, intent: -1}
	for _, line := range opening(text) {
		if fields := conllFields(nil, line); !isComment(line, fields) {
			rows = append(rows, fields)
			widths[len(fields)]++
			if widths[len(fields)] > widths[layout.width] {
				layout.width = len(fields)
			}
		}
	}
	count := func(test func(row []string) bool) int {
		n := 0
		for _, row := range rows {
			if len(row) == layout.width && test(row) {
				n++
			}
		}
		return n
	}
	// Of several columns of tags, the last holds the entities; those before it are chunks.
	best := 1
	for c := range layout.width {
		if n := count(func(row []string) bool { return isTag(row[c]) }); n >= best {
			layout.tag, layout.sure, best = c, 2*n > len(rows), n
		}
	}
	isIndex := func(row []string) bool { _, err := strconv.Atoi(row[0]); return err == nil }
	if layout.tag == 0 {
		layout.word = 1
	} else if layout.width > 2 && count(isIndex) == widths[layout.width] {
		layout.word = 1
		if layout.width == 4 && layout.tag == 3 {
			layout.intent = 2
		}
	}
	return layout, layout.tag >= 0 && layout.width > 1
}

func looksCoNLL(text string) bool {
	layout, ok := findLayout(text)
	return ok && layout.sure
}

// sentence is the lines of a CoNLL file between two blank ones.
type sentence struct {
	line                 int
	text, intent         string
	words, tags, intents []string
	broken, full         bool
}

// readCoNLL reads a word and its tag a line, with xSID's comments for the text and the intent.
func readCoNLL(f *File, text string) {
	layout, ok := findLayout(text)
	if !ok {
		f.Fail(1, "found no column of tags; "+
			"write a word and its tag (O, B-entity, I-entity) a line, and a blank line after each utterance")
		return
	}
	var s sentence
	var fields []string
	for n, line := range numbered(text) {
		fields = conllFields(fields, line)
		switch {
		case len(fields) == 0:
			endSentence(f, &s)
			if f.stopped() {
				return
			}
		case isComment(line, fields):
			if len(s.words) > 0 && strings.HasPrefix(line, "# text") {
				endSentence(f, &s)
			}
			s.comment(line)
		case len(fields) != layout.width:
			s.broken = true
			f.Fail(n, "the line has %s, and the others have %d", diag.Counted(len(fields), "column"), layout.width)
		case !isTag(fields[layout.tag]):
			if word, _ := columnNamed(fields[layout.word] + "s"); len(f.Splits)+len(s.words) == 0 && word != noColumn {
				continue // a header such as "word tag"
			}
			s.broken = true
			f.Fail(n, "%v", notATag(fields[layout.tag]))
		default:
			s.line = cmp.Or(s.line, n)
			s.words, s.tags = append(s.words, fields[layout.word]), append(s.tags, fields[layout.tag])
			if layout.intent >= 0 {
				s.intents = append(s.intents, fields[layout.intent])
			}
		}
	}
	endSentence(f, &s)
}

func (s *sentence) comment(line string) {
	at := strings.IndexAny(line, "=:")
	if at < 1 {
		return
	}
	switch value := strings.TrimSpace(line[at+1:]); strings.ToLower(strings.TrimSpace(line[1:at])) {
	case "text":
		s.text = value
	case "intent":
		s.intent = value
	case "labels":
		s.full = value == fullLabels
	}
}

func endSentence(f *File, s *sentence) {
	if len(s.words) == 0 && !s.broken {
		return // Comments may stand apart from their words.
	}
	// A third column that changes from word to word holds parts of speech, not the intent.
	if intents := slices.Compact(s.intents); s.intent == "" && len(intents) == 1 && intents[0] != "_" {
		s.intent = intents[0]
	}
	if !s.broken {
		spans := addTagged(f, s.line, s.text, s.intent, s.words, s.tags)
		for i := 0; s.full && i < len(spans); i++ {
			label := &spans[i].Label
			label.Entity, label.Group, _ = strings.Cut(label.Entity, "#")
			label.Entity, label.Role, _ = strings.Cut(label.Entity, ":")
		}
	}
	*s = sentence{full: s.full, words: s.words[:0], tags: s.tags[:0], intents: s.intents[:0]}
}
