package review

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
)

func (s *state) decide(t *testing.T, d Decision) *state {
	t.Helper()
	d, err := s.resolve(d)
	if err != nil {
		t.Fatal(err)
	}
	return s.after(s.version+1, d)
}

func TestFaultyDecisionsAreRefused(t *testing.T) {
	s, _ := start(unlabelled())
	all := s.marks[0].group.id
	label := func(intent string, slots ...Slot) Decision {
		return Decision{Kind: Judge, Labels: []Label{{Text: "fly to Oslo", Intent: intent, Slots: slots}}}
	}
	city := func(start, end int) Slot { return Slot{Start: start, End: end, Entity: "city"} }
	for want, d := range map[string]Decision{
		"unknown kind":          {Kind: "approve"},
		"is empty":              {Kind: Judge},
		"not under review":      {Kind: Judge, Labels: []Label{{Text: "something else", Intent: "a"}}},
		"give either":           label(""),
		"visible characters":    label("a\nb"),
		"between two names":     label("a/b/c"),
		"from 7 to 12":          label("a", city(7, 12)),
		"from 3 to 4":           label("a", city(3, 4)),
		"overlap":               label("a", city(4, 9), city(7, 11)),
		"cannot name a slot":    label("a", Slot{End: 3}),
		"name one group":        {Kind: Accept, Intent: "a"},
		"label at least one":    {Kind: Accept, Intent: "a", Groups: []string{all}},
		"no open group":         {Kind: Split, Groups: []string{"7"}},
		"two or more":           {Kind: Merge, Groups: []string{all, all}},
		"belong to the journal": {Kind: Accept, Intent: "a", Groups: []string{all}, Unread: []string{"x"}},
		"no intent":             {Kind: Rename, Intent: "a", To: "b"},
		"nothing to undo":       {Kind: Undo},
	} {
		_, err := s.resolve(d)
		wantError(t, err, want)
		if _, ok := errors.AsType[Refusal](err); !ok {
			t.Errorf("%v is no Refusal", err)
		}
	}
}

func TestASplitPartsTopicsAndAMergeJoinsThem(t *testing.T) {
	data := unlabelled()
	data.Examples = slices.DeleteFunc(data.Examples, func(e nlu.Example) bool { return truthOf(e.Text) == "flight" })
	s, _ := start(data)
	s = s.decide(t, Decision{Kind: Split, Groups: []string{s.marks[0].group.id}})
	var ids []string
	for g, members := range s.openGroups() {
		ids = append(ids, g.id)
		for _, text := range s.corpus.texts(members) {
			if !strings.Contains(text, g.words[0]) {
				t.Errorf("%q is in %s", text, g.name)
			}
		}
	}
	s = s.decide(t, Decision{Kind: Merge, Groups: ids})
	if len(ids) != 2 || len(s.openGroups()) != 1 {
		t.Errorf("split into %d, and merged into %d", len(ids), len(s.openGroups()))
	}
}

func TestAnAcceptedGroupGivesOnlyTheLinesThatTheModelAgreesWith(t *testing.T) {
	data := unlabelled()
	s, model := start(data)
	d := judge("fly to Oslo", "I need a flight to Rome", "cheap flights to Lima please")
	d.Kind, d.Intent, d.Groups, d.Except = Accept, "flight", []string{s.marks[0].group.id}, []string{"fly to Bern"}
	s = s.decide(t, d)
	out := written(data, model.fit(s))
	if out["fly to Oslo"] != "person flight" || out["I need a flight to Riga"] != "group flight" ||
		out["fly to Bern"] != "" {
		t.Errorf("wrote %v", out)
	}
	for text := range out {
		if truthOf(text) != "flight" {
			t.Errorf("wrote %q as %s", text, out[text])
		}
	}
}

func TestDecisionsOutliveTheirLogAndItsStandIns(t *testing.T) {
	d := Decision{Kind: Judge, Labels: []Label{
		{Text: "write to ann@example.com", Intent: "mail"}, {Text: "last week's line", Intent: "old"},
	}}
	data := &nlu.Dataset{Examples: []nlu.Example{{Text: "Write to  xqv@yhtbnmw.com"}, {Text: "hello"}}}
	s, model := start(data, d)
	s = s.after(1, d)
	if open := s.corpus.texts(s.where((*mark).askable)); !slices.Equal(open, []string{"hello"}) {
		t.Errorf("%q are open", open)
	}
	if out := written(data, model.fit(s)); out["last week's line"] != "person old" {
		t.Errorf("wrote %v", out)
	}
}

func TestTheOutputReplacesOnlyWhatTheJournalCanMakeAgain(t *testing.T) {
	data := unlabelled()
	s, model := start(data)
	s = s.decide(t, judge("fly to Oslo")).decide(t, judge("rain in Oslo"))
	o := &output{path: outputIn(t), data: data}
	if err := errors.Join(o.save(model.fit(s)), o.check(2)); err != nil {
		t.Fatal(err)
	}
	wantError(t, o.check(1), "holds decisions that")
	content, _ := os.ReadFile(o.path)
	if err := os.WriteFile(o.path, []byte(strings.ReplaceAll(string(content), "\n", "\r\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := o.check(2); err != nil {
		t.Errorf("with Git's line ends: %v", err)
	}
	edited := string(content) + "    - snow in Oslo\n"
	if err := os.WriteFile(o.path, []byte(edited), 0o644); err != nil {
		t.Fatal(err)
	}
	wantError(t, o.save(model.fit(s)), "has been edited")
	if now, _ := os.ReadFile(o.path); string(now) != edited {
		t.Error("the edit is lost")
	}
}

func TestTheOutputKeepsLabelledDataThatIsNoLongerGiven(t *testing.T) {
	data := &nlu.Dataset{Examples: labelled()}
	s, model := start(data)
	o := &output{path: outputIn(t), data: data}
	if err := errors.Join(o.save(model.fit(s.decide(t, judge("fly to Oslo")))), o.check(1)); err != nil {
		t.Fatal(err)
	}
	o.data = unlabelled()
	wantError(t, o.check(1), "no longer gives")
}
