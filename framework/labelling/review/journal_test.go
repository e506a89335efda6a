package review

import (
	"bytes"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nluhost/nluhost/framework/internal/files"
)

func fixture(t testing.TB) []byte {
	content, err := os.ReadFile("testdata/version-1.journal")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
}

func TestVersion1OpensWhole(t *testing.T) {
	j := &journal{}
	if err := j.parse(fixture(t)); err != nil {
		t.Fatal(err)
	}
	s, _ := start(unlabelled(), j.decisions...)
	s = s.after(j.entries, j.decisions...)
	city := Slot{Start: 13, End: 16, Entity: "city", Role: "in", Group: "1", Value: "New York"}
	for _, want := range []Line{
		{Label: Label{Text: "fly to Oslo", Intent: "book_flight"}, By: byPerson},
		{Label: Label{Text: "fly to Lima", Intent: "book_flight"}, By: byGroup},
		{Label: Label{Text: "🛏 a hotel in NYC", Intent: "hotel", Slots: []Slot{city}}, By: byPerson},
		{Label: Label{Text: "asdf", Discard: true}, By: byPerson},
		{Label: Label{Text: "rain in Porto", Discard: true}, By: byGroup},
		{Label: Label{Text: "rain in Oslo"}},
	} {
		m := s.markOf(want.Text)
		if diff := cmp.Diff(want, Line{Label: m.Label, By: m.by}); diff != "" {
			t.Error(diff)
		}
	}
	if m := s.markOf("rain in Riga"); m.rejected != "book_flight" || m.group != nil {
		t.Errorf("the line that was taken out stands as %+v", m)
	}
	hotels := s.markOf("a hotel in Oslo").group
	if s.markOf("a hotel in Rome").group != hotels || s.markOf("a hotel in Lima").group == hotels {
		t.Error("the split is lost")
	}
}

func TestVersion1IsWhatIsWritten(t *testing.T) {
	path := outputIn(t)
	j, err := openJournal(path, false, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer j.close()
	_, lines, _ := bytes.Cut(fixture(t), []byte("\n"))
	for line := range bytes.Lines(lines) {
		one := &journal{decisions: []Decision{{}}}
		if err := one.replay(line); err != nil {
			t.Fatal(err)
		}
		d := Decision{Kind: Undo}
		if len(one.decisions) > 0 {
			d = one.decisions[1]
		} else if err := d.Time.UnmarshalText([]byte("2027-01-04T09:00:37Z")); err != nil {
			t.Fatal(err)
		}
		if err := j.add(d); err != nil {
			t.Fatal(err)
		}
	}
	got, _ := os.ReadFile(JournalPath(path))
	if diff := cmp.Diff(string(fixture(t)), string(got)); diff != "" {
		t.Error(diff)
	}
}

// A kill may come after any byte of a decision.
func TestACutJournalKeepsEveryWholeDecisionAndGoesOn(t *testing.T) {
	whole, path := fixture(t), outputIn(t)
	lastLine := bytes.LastIndexByte(whole[:len(whole)-1], '\n') + 1
	for _, cut := range []int{lastLine, lastLine + 1, lastLine + 30, len(whole) - 2, len(whole) - 1, len(whole)} {
		if err := files.Write(JournalPath(path), files.Bytes(whole[:cut])); err != nil {
			t.Fatal(err)
		}
		want := 7
		if cut >= len(whole)-1 {
			want = 8
		}
		for range 2 {
			j, err := openJournal(path, false, nil)
			if err != nil || j.entries != want {
				t.Fatalf("cut at %d: got %+v and %v, want %d entries", cut, j, err, want)
			}
			if err := j.add(Decision{Kind: Undo}); err != nil {
				t.Fatal(err)
			}
			j.close()
			want++
		}
	}
}

func TestABadJournalIsRefusedWithItsLine(t *testing.T) {
	const header = `{"format":"nluhost review journal","version":1}` + "\n"
	for content, want := range map[string]string{
		"my notes": "j:1: this is not the journal",
		`{"format":"nluhost review journal","version":2}`:           "j:1: the journal is of version 2",
		header + "<<<<<<< HEAD\n":                                   "j:2: this line is not a decision",
		header + "\n" + `{"kind":"label","labels":[{"text":"hi"}]}`: `j:3: give either an "intent" or "discard"`,
	} {
		wantError(t, (&journal{path: "j"}).parse([]byte(content)), want)
	}
}

func TestOneReviewAtATime(t *testing.T) {
	path := outputIn(t)
	j, err := openJournal(path, false, nil)
	if err != nil {
		t.Fatal(err)
	}
	_, err = openJournal(path, false, nil)
	wantError(t, err, "another review is writing")
	if err := j.add(judge("fly to Oslo")); err != nil {
		t.Fatal(err)
	}
	j.close()
	_, err = openJournal(path, true, nil)
	wantError(t, err, "a simulation must not replace")
}

func FuzzJournal(f *testing.F) {
	f.Add(fixture(f))
	f.Fuzz(func(t *testing.T, content []byte) {
		j := &journal{}
		if j.parse(content) != nil {
			return
		}
		data := unlabelled()
		data.Examples = data.Examples[:4]
		s, model := start(data, j.decisions...)
		for text, label := range written(data, model.fit(s.after(j.entries, j.decisions...))) {
			if checkText(text) != nil || label[len(label)-1] == ' ' {
				t.Errorf("wrote %q as %q", text, label)
			}
		}
	})
}
