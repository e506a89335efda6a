package formats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"golang.org/x/text/unicode/norm"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

// readTask reads a task of Label Studio's full export, or an annotation as its storage holds one,
// and reports whether the value was either. A task's "predictions" are never read.
func readTask(rows *rowReader, base row, task jsonValue) bool {
	data := task.get("data")
	annotations := slices.AppendSeq(slices.Collect(task.get("annotations").items()), task.get("completions").items())
	if inner := task.get("task").get("data"); inner != nil {
		data, annotations = inner, []jsonValue{task}
	}
	for key, field := range data.fields() {
		base.setJSON(key, field)
	}
	if text := taskText(data, annotations); text != "" {
		base.cells[textColumn], base.ranks[textColumn] = text, 1
	}
	if !base.hasText() {
		return false
	}
	// The labels are a person's, even where the task was imported from a model's answer.
	if base.predicted || !blank(base.cells[answerColumn]) {
		base.predicted, base.cells[answerColumn], base.cells[intentColumn] = false, "", ""
	}
	base.spans, base.tags, base.cells[entitiesColumn] = []jsonValue{jsonValue("[]")}, nil, ""
	annotations = slices.DeleteFunc(annotations, func(a jsonValue) bool { return a.get("was_cancelled").text() == "true" })
	notTruth := func(a jsonValue) bool { return a.get("ground_truth").text() != "true" }
	if truths := slices.DeleteFunc(slices.Clone(annotations), notTruth); len(truths) > 0 {
		annotations = truths
	}
	switch {
	case rows.raw && len(annotations) == 0:
		rows.addRow(&base)
	case rows.raw:
		annotations = annotations[:1]
	case len(annotations) == 0:
		rows.unannotated.Add(rows.at(base.line))
	}
	for _, annotation := range annotations {
		r := base
		r.spans, r.others = slices.Clone(r.spans), slices.Clip(r.others[:min(len(r.others), maxUnread)])
		for result := range annotation.get("result").items() {
			r.setResult(result)
		}
		rows.addRow(&r)
	}
	return true
}

// taskText finds the text that was annotated, under whatever name it was imported.
func taskText(data jsonValue, annotations []jsonValue) string {
	if len(annotations) == 0 {
		return ""
	}
	var texts []string
	target := annotations[0].get("result").first().get("to_name").text()
	for key, field := range data.fields() {
		if field.kind() != jx.String {
			continue
		}
		if key == target {
			return field.text()
		}
		texts = append(texts, field.text())
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return ""
}

// setResult takes one thing that an annotator did.
func (r *row) setResult(result jsonValue) {
	kind, value := result.get("type").text(), result.get("value")
	name := cmp.Or(result.get("from_name").text(), kind)
	switch column, rank := columnNamed(name); {
	case isRegion(value):
		r.spans = append(r.spans, slices.Concat(jsonValue("["), value, jsonValue("]")))
	case isChoice(value) && column == intentColumn:
		if !r.chosen { // It replaces what the task was imported with.
			r.ranks[intentColumn] = 0
		}
		r.chosen = true
		r.setNamed(name, column, rank, chosen(value))
	case isChoice(value):
		r.others = append(r.others, field{name, chosen(value), choiceField})
	case kind != "textarea" && kind != "rating" && kind != "number":
		r.others = append(r.others, field{name, kind, labelsField})
	}
}

// isRegion recognises a span as Label Studio writes one.
func isRegion(value jsonValue) bool {
	return value.get("start") != nil && value.get("labels").opens('[')
}

// isChoice recognises a choice that is about the whole text.
func isChoice(value jsonValue) bool {
	return (value.get("choices").opens('[') || value.get("taxonomy").opens('[')) && value.get("start") == nil
}

// chosen names a choice. Several are joined as Rasa joins intents, and a path in a taxonomy by "/".
func chosen(value jsonValue) string {
	names := value.get("choices").texts()
	for path := range value.get("taxonomy").items() {
		names = append(names, strings.Join(path.texts(), "/"))
	}
	slices.Sort(names) // They come in the order of the clicks.
	return strings.Join(names, "+")
}

// markChoices finds the single choices in a row of JSON-MIN. They are plain strings, like the
// imported fields, but the export puts those before "id" and the annotation's after it.
func (r *row) markChoices(names []string) {
	id, annotator := slices.Index(names, "id"), slices.Index(names, "annotator")
	isText := func(name string) bool { column, _ := columnNamed(name); return column == textColumn }
	if id < 0 || annotator < id || !slices.ContainsFunc(names[:id], isText) {
		return
	}
	controls := map[string]bool{}
	for _, name := range names[id+1 : annotator] {
		controls[name] = true
	}
	for i, other := range r.others {
		if other.kind == plainField && controls[other.name] && isName(other.value) {
			r.others[i].kind = choiceField
		}
	}
}

// placeRegion checks a span against the words that Label Studio says it covers. Some of its versions
// count UTF-16 units, and a file's accents may have been decomposed since; such offsets are converted.
func placeRegion(text string, span *nlu.Span, said string) error {
	words := func(s string) string { return nlu.FoldPhrase(strings.ReplaceAll(s, `\n`, " ")) }
	covered := nlu.Slice(text, span.Start, span.End)
	if said == "" || words(covered) == words(said) {
		return nil
	}
	units, composed := utf16.Encode([]rune(text)), norm.NFC.String(text)
	for _, convert := range []func(int) int{
		func(at int) int { return len(utf16.Decode(units[:min(at, len(units))])) },
		func(at int) int { return utf8.RuneCountInString(norm.NFD.String(nlu.Slice(composed, 0, at))) },
	} {
		if start, end := convert(span.Start), convert(span.End); words(nlu.Slice(text, start, end)) == words(said) {
			span.Start, span.End = start, end
			return nil
		}
	}
	return fmt.Errorf("covers %s, not %s; annotate it again, or correct the offsets",
		diag.Quote(covered), diag.Quote(said))
}

// isUnannotated recognises a row of JSON-MIN or CSV whose task nobody has done.
func (r *row) isUnannotated() bool {
	return slices.Contains(r.others, field{name: "annotation_id"}) && slices.Contains(r.others, field{name: "annotator"})
}
