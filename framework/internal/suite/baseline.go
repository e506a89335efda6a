package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	baselineFormat  = "nluhost-baseline"
	baselineVersion = 1
)

// baseline holds a model's answers by text, and by what else was asked. Holding answers and not scores lets
// both models be scored on the same texts with today's labels, however the test data has been edited since.
type baseline map[string]answer

// answer is as much of a frame as scores and checks look at. It has no confidences, so that the
// file changes only where an answer does.
type answer struct {
	Text string `json:"text"`
	// Asks is what the request held beyond the text.
	Asks   string `json:"asks,omitzero"`
	Intent string `json:"intent,omitzero"`
	// Guess is the best intent before a fallback, and Response the whole label of a retrieval intent.
	Guess    string         `json:"guess,omitzero"`
	Response string         `json:"response,omitzero"`
	Slots    []savedSlot    `json:"slots,omitzero"`
	Segments []savedSegment `json:"segments,omitzero"`
}

// savedSegment is an answer whose offsets count from Start.
type savedSegment struct {
	Start int `json:"start"`
	answer
}

type savedSlot struct {
	Entity string `json:"entity"`
	Role   string `json:"role,omitzero"`
	Group  string `json:"group,omitzero"`
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Value  any    `json:"value,omitzero"`
}

func keyOf(text, asks string) string {
	if asks == "" {
		return text
	}
	return text + "\x00" + asks
}

func (b baseline) add(a answer) { b[keyOf(a.Text, a.Asks)] = a }

// answerOf records a frame. Values are kept only where they are checked, since "today" has a new one daily.
func answerOf(frame *nlu.Frame, values bool) answer {
	a := answer{Text: frame.Text, Intent: frame.Intent.Name}
	if len(frame.Ranking) > 0 {
		best := frame.Ranking[0].Name
		if best != a.Intent {
			a.Guess = best
		}
		if response, ok := score.Response(frame, best); ok {
			a.Response = response.Name
		}
	}
	for _, s := range frame.Slots {
		saved := savedSlot{Entity: s.Entity, Role: s.Role, Group: s.Group, Start: s.Start, End: s.End}
		if values && valueText(s.Value) != nlu.Slice(frame.Text, s.Start, s.End) {
			saved.Value = s.Value
		}
		a.Slots = append(a.Slots, saved)
	}
	for _, s := range frame.Segments {
		a.Segments = append(a.Segments, savedSegment{s.Start, answerOf(new(s.Frame(frame.Text)), values)})
	}
	return a
}

// frame returns the saved answer for the text of a new frame, with that frame's tokens.
func (b baseline) frame(now *nlu.Frame, asks string) (nlu.Frame, bool) {
	a, ok := b[keyOf(now.Text, asks)]
	frame := a.frame()
	frame.Text, frame.Tokens = now.Text, now.Tokens
	return frame, ok
}

func (a answer) frame() nlu.Frame {
	frame := nlu.Frame{Text: a.Text, Intent: nlu.Intent{Name: a.Intent}}
	best := a.Guess
	if best == "" && a.Intent != nlu.Fallback {
		best = a.Intent
	}
	if best != "" {
		frame.Ranking = []nlu.Intent{{Name: best}}
	}
	if a.Response != "" {
		frame.Retrieval = &nlu.Retrieval{Choices: []nlu.Choice{{Intent: best, Ranking: []nlu.Intent{{Name: a.Response}}}}}
	}
	for _, s := range a.Slots {
		span := nlu.Span{
			Label: nlu.Label{Entity: s.Entity, Role: s.Role, Group: s.Group}, Start: s.Start, End: s.End, Value: s.Value,
		}
		frame.Slots = append(frame.Slots, nlu.Slot{Span: span})
	}
	for _, s := range a.Segments {
		frame.Segments = append(frame.Segments, new(s.frame()).SegmentAt(s.Start))
	}
	return frame
}

// sound reports whether every slot lies in its text.
func (a answer) sound() bool {
	length := utf8.RuneCountInString(a.Text)
	outside := func(s savedSlot) bool { return s.Start < 0 || s.End <= s.Start || s.End > length }
	return !slices.ContainsFunc(a.Slots, outside) &&
		!slices.ContainsFunc(a.Segments, func(s savedSegment) bool { return s.Start < 0 || s.Start > length || !s.sound() })
}

// write puts one answer on each line, sorted by text, for diffs that people can review.
func (b baseline) write(w io.Writer) error {
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, text := range slices.Sorted(maps.Keys(b)) {
		if err := encoder.Encode(b[text]); err != nil {
			return err
		}
	}
	answers := strings.ReplaceAll(strings.TrimSuffix(lines.String(), "\n"), "\n", ",\n")
	_, err := fmt.Fprintf(w, "{\"format\":%q,\"version\":%d,\"answers\":[\n%s\n]}\n",
		baselineFormat, baselineVersion, answers)
	return err
}

func readBaseline(path string) (baseline, error) {
	content, err := files.Read(path, formats.MaxFileSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read the baseline %s: %w", path, err)
	}
	return parseBaseline(path, content)
}

func parseBaseline(path string, content []byte) (baseline, error) {
	text, err := files.Text(path, content)
	if err != nil {
		return nil, err
	}
	var file struct {
		Format  string
		Version int
		Answers []answer
	}
	// A later version may have another shape, so the header counts even if the rest does not fit.
	err = json.Unmarshal([]byte(text), &file)
	const remedy = "restore it, or delete it and run with --update-baseline"
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:min(int(syntax.Offset), len(text))], "\n")
		return nil, fmt.Errorf("%s:%d: this is not a baseline, or it is damaged (%w); %s", path, line, err, remedy)
	}
	switch {
	case file.Format != baselineFormat:
		return nil, fmt.Errorf("%s is not a baseline; give baseline.file another name", path)
	case file.Version != baselineVersion:
		return nil, fmt.Errorf("%s is a baseline of version %d, and this nluhost reads version %d; upgrade nluhost",
			path, file.Version, baselineVersion)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged (%w); %s", path, err, remedy)
	}
	b := baseline{}
	for i, a := range file.Answers {
		if !a.sound() {
			return nil, fmt.Errorf("%s is damaged (answer %d has a slot outside its text); %s", path, i+1, remedy)
		}
		b.add(a)
	}
	return b, nil
}
