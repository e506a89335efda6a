package formats

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/suggest"
)

// The usual names of a column that says who speaks, the surest first, and what it calls each side.
var (
	speakerColumns = strings.Fields(`speaker role speakerrole speakertype authorrole authortype senderrole sendertype
		participantrole usertype direction sender author from who party actor participant side event source type`)
	// The first plainSpeakerColumns mean nothing else. vagueColumns count only if they name both sides.
	plainSpeakerColumns = 2
	vagueColumns        = strings.Fields("side event source type")
	userWords           = strings.Fields(`user usr customer client human visitor caller guest enduser consumer member
		contact inbound incoming in`)
	otherWords = strings.Fields(`bot chatbot assistant agent system sys operator support admin staff advisor ai gpt model
		tool function developer outbound outgoing out`)
)

// turn is what a log's row has beside its example.
type turn struct {
	// speakers has the row's value in each column that may say who speaks.
	speakers []Cell
	others   []Cell
}

// noteTurn keeps what the row of the last example says of it.
func (rows *rowReader) noteTurn(r *row) {
	var t turn
	for _, other := range r.others {
		if slices.Contains(speakerColumns, plainName(other.name)) {
			t.speakers = append(t.speakers, Cell{other.name, plainName(other.value)})
		}
		if rows.Log.Row != nil {
			t.others = append(t.others, Cell{other.name, other.value})
		}
	}
	rows.turns = append(rows.turns, t)
}

// takeUserTurns drops the examples that someone other than the user said.
func (rows *rowReader) takeUserTurns() {
	if rows.Log == nil || len(rows.turns) != len(rows.Splits) {
		return
	}
	column, isUser := rows.findSpeakers()
	kept := 0
	for i, t := range rows.turns {
		at := slices.IndexFunc(t.speakers, func(c Cell) bool { return c.Column == column })
		if at >= 0 && !isUser(t.speakers[at].Value) {
			rows.othersTurns++
			continue
		}
		rows.Data.Examples[kept], rows.Splits[kept] = rows.Data.Examples[i], rows.Splits[i]
		if rows.Log.Row != nil {
			rows.Log.Row(rows.Data.Examples[kept].Text, t.others)
		}
		kept++
	}
	rows.Data.Examples, rows.Splits = rows.Data.Examples[:kept], rows.Splits[:kept]
	switch {
	case rows.othersTurns > 0 && kept == 0:
		rows.foreign(0, "its column "+diag.Quote(column)+" shows no turn of a user; name the user with --speaker")
	case rows.othersTurns > 0:
		rows.Notes = append(rows.Notes, fmt.Sprintf("%s: took %s of the user by the column %s, and left out %d of others",
			rows.Name, diag.Counted(kept, "turn"), diag.Quote(column), rows.othersTurns))
	}
}

// findSpeakers returns the column that says who speaks, if one does, and a test of its values.
func (rows *rowReader) findSpeakers() (column string, isUser func(string) bool) {
	counts := map[string]map[string]int{}
	for _, t := range rows.turns {
		for _, c := range t.speakers {
			if counts[c.Column] == nil {
				counts[c.Column] = map[string]int{}
			}
			counts[c.Column][c.Value]++
		}
	}
	rank := func(column string) int { return slices.Index(speakerColumns, plainName(column)) }
	columns := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(columns, func(a, b string) int { return rank(a) - rank(b) })
	users := userWords
	if rows.Log.Speaker != "" {
		users = []string{plainName(rows.Log.Speaker)}
	}
	for _, column := range columns {
		// Among people's names, one or two may happen to be such words.
		has := func(words []string) bool {
			const oneIn = 20
			n := 0
			for _, word := range words {
				n += counts[column][word]
			}
			return n > 0 && (oneIn*n >= len(rows.turns) || rank(column) < plainSpeakerColumns || rows.Log.Speaker != "")
		}
		hasBoth := has(users) && has(otherWords)
		switch {
		case rows.Log.Speaker == "" && slices.Contains(vagueColumns, plainName(column)) && !hasBoth:
		case has(users):
			return column, func(value string) bool { return slices.Contains(users, value) }
		case has(otherWords) && rows.Log.Speaker == "":
			return column, func(value string) bool { return !slices.Contains(otherWords, value) }
		}
	}
	var values []string
	if len(columns) > 0 {
		values = slices.Sorted(maps.Keys(counts[columns[0]]))
	}
	switch {
	case rows.Log.Speaker == "" && len(values) > 1 && rank(columns[0]) < plainSpeakerColumns:
		rows.Warn(0, "took every turn, since the column %s does not show which of %s is the user; say so with --speaker",
			diag.Quote(columns[0]), diag.Listed(values))
	case rows.Log.Speaker == "" || len(rows.turns) == 0:
	case len(values) == 0:
		rows.Warn(0, `took every row, since no column says who speaks; name that one "speaker"`)
	default:
		rows.Fail(0, "no turn is by %s; %s", diag.Quote(rows.Log.Speaker), suggest.Hint(users[0], values))
	}
	return "", nil
}

// turnsOf returns the list of turns in a JSON row that is a whole conversation, or nil.
func turnsOf(value jsonValue) jsonValue {
	for _, key := range []string{"messages", "turns", "conversation", "conversations", "events"} {
		if list := value.get(key); list.opens('[') && list.first().opens('{') {
			return list
		}
	}
	return nil
}
