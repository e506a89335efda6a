package formats

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

var watsonTypes = builtinTypes("sys-", map[string]string{
	"date": "date", "time": "time", "number": "number", "percentage": "percentage", "amountOfMoney": "currency",
	"city": "location", "person": "person",
})

// isWatson is true of a workspace, and of a dialog or actions skill, which may wrap one.
func isWatson(d jsonDocument) bool {
	return d.get("workspace").get("intents") != nil ||
		d.has("intents") && (d.has("dialog_nodes") || d.has("counterexamples") || d.has("workspace_id")) ||
		d.has("entities", "language") && d.get("intents").first().get("intent") != nil &&
			d.get("intents").first().get("examples").first().get("text") != nil
}

func readWatson(f *File, d jsonDocument) {
	e := newExport(f, "Watson Assistant", watsonTypes)
	e.language(d.get("language").text())
	if workspace := d.get("workspace"); workspace.opens('{') {
		d = newJSONDocument(d.jsonText, workspace)
	}
	if d.get("dialog_nodes").first() != nil {
		e.lose("the dialog")
	}
	// An actions skill numbers its intents, and only the actions have names.
	titles := map[string]string{}
	for _, action := range d.list(f, d.get("actions")) {
		titles[action.get("condition").get("intent").text()] = strings.TrimSpace(action.get("title").text())
		e.lose("the steps of actions, and their options")
	}
	w := watsonExport{e, d, map[string]bool{}, map[string]bool{}}
	entities := d.list(f, d.get("entities"))
	for _, entity := range entities {
		w.declared[entity.get("entity").text()] = true
	}
	for _, item := range d.list(f, d.get("intents")) {
		intent := d.name(f, item, "intent")
		intent = cmp.Or(titles[intent], intent)
		e.intent(intent)
		w.readExamples(intent, item.get("examples"))
	}
	w.readExamples(nlu.Fallback, d.get("counterexamples"))
	for _, entity := range entities {
		w.readEntity(entity)
	}
	e.finish()
}

type watsonExport struct {
	*export
	d jsonDocument
	// An entity that is mentioned is found by its context, and any other by its dictionary alone.
	declared, mentioned map[string]bool
}

// watsonReference matches "@entity", "@entity:value" and "@entity:(a value)".
var watsonReference = regexp.MustCompile(`\B@([\pL\pN_-]+)(?::(?:\(([^()]+)\)|([\pL\pN_-]+)))?`)

func (w watsonExport) readExamples(intent string, list jsonValue) {
	for _, item := range w.d.list(w.File, list) {
		line, example := w.d.line(item), nlu.Example{Text: item.get("text").text(), Intent: intent}
		length := utf8.RuneCountInString(example.Text)
		for _, mention := range w.d.list(w.File, item.get("mentions")) {
			span, location := entitySpan(w.d.name(w.File, mention, "entity")), mention.get("location").texts()
			if len(location) == 2 {
				span.Start, _ = strconv.Atoi(location[0])
				span.End, _ = strconv.Atoi(location[1])
			}
			if span.Start < 0 || span.Start >= span.End || span.End > length {
				w.Fail(line, `a mention's "location" must be a start and an end within the %s of %s`,
					diag.Counted(length, "character"), diag.Quote(example.Text))
				continue
			}
			example.Spans, w.mentioned[span.Entity] = append(example.Spans, span), true
		}
		if len(example.Spans) > 0 {
			w.example(line, example, "")
			continue
		}
		w.utterance(line, intent, cutMatches(example.Text, watsonReference, func(m []string) chunk {
			if !w.declared[m[1]] && w.builtins[m[1]] == "" {
				return chunk{text: m[0]}
			}
			return chunk{nlu.Label{Entity: m[1]}, cmp.Or(m[2], m[3])}
		}))
	}
}

// watsonStepEntity matches what an actions skill calls the options of one step.
var watsonStepEntity = regexp.MustCompile(`^action_\d+_step_\d+_entity_\d+`)

func (w watsonExport) readEntity(entity jsonValue) {
	line, name := w.d.line(entity), w.d.name(w.File, entity, "entity")
	if watsonStepEntity.MatchString(name) {
		return
	}
	if entity.get("fuzzy_match").text() == "true" {
		w.lose("fuzzy matching", name)
	}
	var values [][]string
	for _, value := range w.d.list(w.File, entity.get("values")) {
		patterns := w.d.list(w.File, value.get("patterns"))
		for _, pattern := range patterns {
			w.regex(w.d.line(pattern), name, pattern.text())
			w.lose("the names of patterns", name)
		}
		if len(patterns) == 0 {
			values = append(values, w.d.synonyms(w.File, value))
		}
	}
	w.entity(line, name, !w.mentioned[name], values...)
}
