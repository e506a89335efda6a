package formats

import (
	"fmt"
	"strings"
	"sync"

	"github.com/nluhost/nluhost/framework/internal/dataset/split"
)

// column is what a table's column, or a JSON row's key, holds.
type column int

const (
	noColumn column = iota
	textColumn
	markedColumn
	intentColumn
	scenarioColumn
	splitColumn
	localeColumn
	entitiesColumn
	tokensColumn
	tagsColumn
	// answerColumn is one that only a model's answer has.
	answerColumn
	acceptedColumn
	columnCount
)

type rankedColumn struct {
	column column
	rank   int
}

// columnNames holds the usual names of each column. Where a row has several, the earliest counts.
var columnNames = sync.OnceValue(func() map[string]rankedColumn {
	names := map[string]rankedColumn{}
	for c, list := range map[column]string{
		textColumn: "text utterance utt answerfromanno sentence query example phrase trainingphrase question message " +
			"utterances examples texts sentences queries phrases trainingphrases questions messages " +
			"userinput userquery usermessage userutterance usersays utterancetext instruction input request prompt content " +
			"pattern patterns sampleutterance sampleutterances exampleutterance trainingexample userquestion " +
			"customermessage customerquery customerquestion inputtext querytext questiontext",
		markedColumn: "annotutt answerannotation annotatedtext annotatedutterance annotated",
		intentColumn: "intent intentname intentlabel labeltext labelname intents label category class labels " +
			"cats tag target topic intenttag intentclass intentcategory intention categoryname classname",
		scenarioColumn: "scenario",
		splitColumn:    "partition split subset set",
		localeColumn:   "locale language lang",
		entitiesColumn: "entities spans slots",
		tokensColumn:   "tokens words",
		tagsColumn:     "tags nertags slottags slotlabels biotags iobtags bio iob",
		answerColumn:   "confidence intentconfidence intentranking texttokens",
		acceptedColumn: "accepted",
	} {
		for rank, name := range strings.Fields(list) {
			names[name] = rankedColumn{c, rank}
		}
	}
	return names
})

// columnNamed ignores letter case, spaces and punctuation.
func columnNamed(name string) (column, int) {
	found, ok := columnNames()[name]
	if !ok {
		found = columnNames()[plainName(name)]
	}
	return found.column, found.rank
}

// row is an example as a table or a JSON object gives it.
type row struct {
	line, number int
	log          *LogOptions
	part         split.Name
	cells        [columnCount]string
	// ranks is 0 for a column that the row lacks, and else one more than its name's rank.
	ranks        [columnCount]int
	tokens, tags []string
	// spans holds JSON lists. With even an empty one, the text is not markup.
	spans []jsonValue
	// names holds the fields that the cells of labels came from.
	names  [columnCount]string
	others []field
	// chosen is set once an annotator's choice has given the intent.
	chosen, predicted bool
}

func (r *row) set(c column, rank int, value string) {
	if r.ranks[c] == 0 || rank+1 < r.ranks[c] {
		r.cells[c], r.ranks[c] = value, rank+1
	}
}

// setNamed is set, and keeps what the row has no use for.
func (r *row) setNamed(name string, c column, rank int, value string) {
	switch c {
	case noColumn:
		r.others = append(r.others, field{name, value, plainField})
		return
	case intentColumn, entitiesColumn:
		lost := field{name, value, labelsField}
		if r.ranks[c] == 0 || rank+1 < r.ranks[c] {
			lost.name, lost.value, r.names[c] = r.names[c], r.cells[c], name
		}
		// A number beside a name is that name's index.
		if r.ranks[c] > 0 && value != r.cells[c] && strings.Trim(lost.value, "0123456789") != "" {
			r.others = append(r.others, lost)
		}
	}
	r.set(c, rank, value)
}

func (r *row) hasText() bool {
	return r.ranks[textColumn]+r.ranks[markedColumn]+r.ranks[tokensColumn] > 0 || r.tokens != nil
}

func (r *row) prefix() string {
	if r.number == 0 {
		return ""
	}
	return fmt.Sprintf("example %d: ", r.number)
}

// intent joins HWU's scenario and intent. MASSIVE's intent has the scenario in front already.
func (r *row) intent() string {
	intent, scenario := strings.TrimSpace(r.cells[intentColumn]), strings.TrimSpace(r.cells[scenarioColumn])
	if scenario == "" || intent == "" || r.ranks[markedColumn] == 0 || strings.HasPrefix(intent, scenario+"_") ||
		strings.Trim(intent, "0123456789") == "" {
		return intent
	}
	return scenario + "_" + intent
}

// IsKnownColumn reports whether a table's column of this name would be read as part of an example.
func IsKnownColumn(name string) bool {
	c, _ := columnNamed(name)
	return c != noColumn
}
