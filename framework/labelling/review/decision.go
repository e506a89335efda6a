package review

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

// longestName bounds the name of an intent or a slot, in code points.
const longestName = 200

// Kind says what a decision does.
type Kind string

// The kinds of decision, and the fields that each needs.
const (
	// Judge gives utterances that were read their Labels.
	Judge Kind = "label"
	// Accept gives the one of Groups an Intent, or with Discard none, Except for some lines. Labels has those read.
	Accept Kind = "accept"
	// Split parts the one of Groups in two.
	Split Kind = "split"
	// Merge joins Groups.
	Merge Kind = "merge"
	// Rename calls an Intent by the name To, which merges the two if that is in use.
	Rename Kind = "rename"
	// Undo takes back the latest decision that still stands.
	Undo Kind = "undo"
)

// Decision is one step of a review, as the API takes it and as the journal holds it.
type Decision struct {
	Kind    Kind     `json:"kind"`
	Labels  []Label  `json:"labels,omitempty"`
	Intent  string   `json:"intent,omitempty"`
	To      string   `json:"to,omitempty"`
	Discard bool     `json:"discard,omitempty"`
	Except  []string `json:"except,omitempty"`
	// Groups holds IDs. They depend on the log, so the journal has the texts instead: Unread and Parts.
	Groups []string `json:"groups,omitempty"`
	// Unread are the other lines of an accepted group.
	Unread []string `json:"unread,omitempty"`
	// Parts are the groups that a split or a merge makes.
	Parts [][]string `json:"parts,omitempty"`
	Time  time.Time  `json:"time,omitzero"`
}

// Label is a judgement of one utterance.
type Label struct {
	Text   string `json:"text"`
	Intent string `json:"intent,omitempty"`
	Slots  []Slot `json:"slots,omitempty"`
	// Discard keeps the utterance out of the training data.
	Discard bool `json:"discard,omitempty"`
}

// Slot is a stretch of a text, in code points.
type Slot struct {
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Entity string `json:"entity"`
	Role   string `json:"role,omitempty"`
	Group  string `json:"group,omitempty"`
	Value  any    `json:"value,omitempty"`
}

// LabelOf returns the judgement that an example stands for.
func LabelOf(example nlu.Example) Label {
	label := Label{Text: example.Text, Intent: example.Intent}
	for _, s := range example.Spans {
		label.Slots = append(label.Slots, Slot{s.Start, s.End, s.Entity, s.Role, s.Group, s.Value})
	}
	return label
}

func (s Slot) span() nlu.Span {
	label := nlu.Label{Entity: s.Entity, Role: s.Role, Group: s.Group}
	return nlu.Span{Label: label, Start: s.Start, End: s.End, Value: s.Value}
}

func (l Label) example() nlu.Example {
	example := nlu.Example{Text: l.Text, Intent: l.Intent}
	for _, slot := range l.Slots {
		example.Spans = append(example.Spans, slot.span())
	}
	return example
}

// Refusal is the error of a decision or a question that is at fault itself.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// check finds what is wrong with a decision whatever the state, so it also serves for the journal's.
func (d *Decision) check() error {
	for _, label := range d.Labels {
		if err := label.check(); err != nil {
			return err
		}
	}
	if len(d.Labels) > 0 && d.Kind != Judge && d.Kind != Accept {
		return refuse(`only "label" and "accept" take labels`)
	}
	switch d.Kind {
	case Judge:
		if len(d.Labels) == 0 {
			return refuse(`"labels" is empty`)
		}
	case Accept:
		if slices.ContainsFunc(d.Unread, func(text string) bool { return checkText(text) != nil }) {
			return refuse(`"unread" has a text that is blank or too long`)
		}
		return checkVerdict(d.Intent, d.Discard)
	case Rename:
		return checkIntent(d.To)
	case Split, Merge, Undo:
	default:
		return refuse("unknown kind %s; use label, accept, split, merge, rename or undo", diag.Quote(string(d.Kind)))
	}
	return nil
}

func (l Label) check() error {
	if err := checkText(l.Text); err != nil {
		return err
	}
	for n, slot := range l.Slots {
		if slot.Start < 0 || slot.End <= slot.Start || slot.End > utf8.RuneCountInString(l.Text) ||
			strings.TrimSpace(nlu.Slice(l.Text, slot.Start, slot.End)) == "" {
			return refuse("the slot from %d to %d covers no text of %s", slot.Start, slot.End, diag.Quote(l.Text))
		}
		if !isName(slot.Entity) {
			return refuse("%s cannot name a slot; use 1 to %d visible characters", diag.Quote(slot.Entity), longestName)
		}
		for _, other := range l.Slots[:n] {
			if other.span().Overlaps(slot.span()) && (other.Start != slot.Start || other.End != slot.End) {
				return refuse("two slots of %s overlap", diag.Quote(l.Text))
			}
		}
	}
	return checkVerdict(l.Intent, l.Discard)
}

func checkText(text string) error {
	if strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > nlu.MaxTextLength {
		return refuse("a text must have 1 to %d characters", nlu.MaxTextLength)
	}
	return nil
}

func checkVerdict(intent string, discard bool) error {
	if discard == (intent != "") {
		return refuse(`give either an "intent" or "discard"`)
	}
	if discard {
		return nil
	}
	return checkIntent(intent)
}

func checkIntent(name string) error {
	if !isName(name) {
		return refuse("%s cannot name an intent; use 1 to %d visible characters", diag.Quote(name), longestName)
	}
	if parts := strings.Split(name, "/"); len(parts) > 2 || slices.Contains(parts, "") {
		return refuse(`%s cannot name an intent; a "/" stands between two names, as in faq/hours`, diag.Quote(name))
	}
	return nil
}

func isName(name string) bool {
	return name != "" && name == strings.TrimSpace(name) && utf8.RuneCountInString(name) <= longestName &&
		!strings.ContainsFunc(name, unicode.IsControl)
}

// resolve checks a decision against the state, and returns it as the journal is to hold it.
func (s *state) resolve(d Decision) (Decision, error) {
	if err := d.check(); err != nil {
		return d, err
	}
	if len(d.Unread)+len(d.Parts) > 0 {
		return d, refuse(`"unread" and "parts" belong to the journal; name the groups in "groups"`)
	}
	named := slices.Clone(d.Except)
	for _, label := range d.Labels {
		named = append(named, label.Text)
	}
	for _, text := range named {
		if _, ok := s.corpus.find(text); !ok {
			return d, refuse("%s is not under review", diag.Quote(text))
		}
	}
	members, err := s.membersOf(d)
	if err != nil {
		return d, err
	}
	d.Groups = nil
	switch d.Kind {
	case Accept:
		if !d.Discard && !slices.ContainsFunc(d.Labels, func(l Label) bool { return l.Intent == d.Intent }) {
			return d, refuse("a group is accepted by the lines that were read; label at least one with its intent")
		}
		read := s.corpus.findAll(named)
		d.Unread = s.corpus.texts(slices.DeleteFunc(members, func(i int) bool { return slices.Contains(read, i) }))
	case Split:
		a, b := s.corpus.bisect(members)
		if len(a) == 0 || len(b) == 0 {
			return d, refuse("this group cannot be split any further")
		}
		d.Parts = [][]string{s.corpus.texts(a), s.corpus.texts(b)}
	case Merge:
		d.Parts = [][]string{s.corpus.texts(members)}
	case Rename:
		if !slices.Contains(s.intents(), d.Intent) {
			return d, refuse("there is no intent %s", diag.Quote(d.Intent))
		}
	case Undo:
		if s.last == nil {
			return d, refuse("there is nothing to undo")
		}
	}
	return d, nil
}

// membersOf returns the open utterances of a decision's groups.
func (s *state) membersOf(d Decision) (members []int, err error) {
	ids := slices.Compact(slices.Sorted(slices.Values(d.Groups)))
	switch {
	case d.Kind == Merge && len(ids) < 2:
		return nil, refuse(`a merge needs two or more "groups"`)
	case (d.Kind == Accept || d.Kind == Split) && len(ids) != 1:
		return nil, refuse(`name one group in "groups"`)
	}
	for _, id := range ids {
		_, some, err := s.findGroup(id)
		if err != nil {
			return nil, err
		}
		members = append(members, some...)
	}
	return members, nil
}

// describe says what a decision did, as the object of "undo".
func (d *Decision) describe() string {
	switch {
	case d.Kind == Judge && len(d.Labels) == 1:
		return "the label of " + diag.Quote(d.Labels[0].Text)
	case d.Kind == Judge:
		return diag.Counted(len(d.Labels), "label")
	case d.Kind == Accept && d.Discard:
		return "discarding a group"
	case d.Kind == Accept:
		return "accepting a group as " + d.Intent
	case d.Kind == Rename:
		return "renaming " + d.Intent + " to " + d.To
	}
	return "the " + string(d.Kind)
}
