package host_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

func brief(intent nlu.Intent, slots []nlu.Slot) string {
	s := intent.Name
	for _, slot := range slots {
		s += fmt.Sprintf(" %s=%v", slot.Label, slot.Value)
	}
	return s
}

func TestExpectedSlotTakesItsRoleAndSynonym(t *testing.T) {
	model, _ := travel(t)
	asked := nlu.Context{ExpectedSlot: "city:to", ExpectedIntents: []string{"ask_fare", "greet"}}
	for text, want := range map[string]string{
		"Ouagadougou":                "ask_fare city:to=Ouagadougou",
		"it's NYC":                   "ask_fare city:to=New York",
		"San Luis Obispo, please":    "ask_fare city:to=San Luis Obispo",
		"San Juan de los Lagos":      "ask_fare city:to=San Juan de los Lagos",
		"from Oslo":                  "ask_fare city:from=Oslo",
		"cancel my booking":          "cancel_booking",
		"what's the weather in Oslo": "ask_weather city=Oslo",
		"/greet":                     "greet",
	} {
		frame := must(model.ParseRequest(t.Context(), host.Request{Text: text, Context: asked}))
		if got := brief(frame.Intent, frame.Slots); got != want || !slices.IsSortedFunc(frame.Ranking, nlu.BestFirst) {
			t.Errorf("%q: got %q with %v, want %q", text, got, frame.Ranking, want)
		}
	}
}

func TestExpectedIntentsFavourWithoutBarring(t *testing.T) {
	model, requests := travel(t)
	parse := func(text string, expected ...string) *nlu.Frame {
		request := host.Request{Text: text, Context: nlu.Context{ExpectedIntents: expected}}
		return must(model.ParseRequest(t.Context(), request))
	}
	closeCalls := 0
	// Half of one request and half of another often make a close call.
	for i := range requests[:100] {
		text := requests[i].Text + " " + requests[len(requests)-1-i].Text
		if r := parse(text).Ranking; r[1].Confidence > 0.25 {
			closeCalls++
			if got := parse(text, r[1].Name).Intent.Name; got != r[1].Name {
				t.Errorf("%q is ranked %v; expecting the second, got %s", text, r[:2], got)
			}
		}
	}
	if closeCalls == 0 {
		t.Error("no text was a close call")
	}
	if got := parse("what's the weather in Oslo", "rent_car").Intent.Name; got != "ask_weather" {
		t.Errorf("a clear request became %s", got)
	}
	const offTopic = "photosynthesis needs chlorophyll"
	if got := parse(offTopic, parse(offTopic).Ranking[0].Name).Intent.Name; got != nlu.Fallback {
		t.Errorf("off-topic text became %s", got)
	}
}

func TestSegmentsAreAsIfParsedApart(t *testing.T) {
	model, _ := travel(t)
	for _, c := range []struct {
		joint string
		parts []string
	}{
		{" and ", []string{"book a flight to Oslo 🙂", "what's the weather in Rome"}},
		{", and then ", []string{"cancel my booking", "rent a car in Denver", "find me a hotel in Boston"}},
		{". ", []string{"book a flight from Boston to Denver", "book a flight from Denver to Rome"}},
		{"", []string{"how much are flights between Boston and Denver"}},
		{"", []string{"/greet"}},
		{"", nil},
	} {
		text := strings.Join(c.parts, c.joint)
		frame := must(model.ParseRequest(t.Context(), host.Request{Text: text, Segments: true}))
		if frame.Segments == nil || len(frame.Segments) != len(c.parts) {
			t.Errorf("%q: got %+v", text, frame.Segments)
			continue
		}
		for i, segment := range frame.Segments {
			got, want := segment.Frame(text), must(model.Parse(t.Context(), c.parts[i]))
			want.Tokens = nil
			if !bytes.Equal(got.AppendJSON(nil), want.AppendJSON(nil)) {
				t.Errorf("%q: segment %d is %+v, want %+v", text, i+1, got, want)
			}
		}
	}
}

func TestAskingForMoreLeavesTheAnswerAsItWas(t *testing.T) {
	model, requests := travel(t)
	requests = requests[:60]
	requests[0].Text = strings.Repeat("fly to Oslo, ", 700)
	plain := must(model.ParseBatch(t.Context(), requests))
	for i := range requests {
		requests[i].Segments, requests[i].Explain = true, true
	}
	for i, frame := range must(model.ParseBatch(t.Context(), requests)) {
		alone := must(model.ParseRequest(t.Context(), requests[i]))
		got, want := frame.AppendJSON(nil), bytes.TrimSuffix(plain[i].AppendJSON(nil), []byte("}"))
		if !bytes.HasPrefix(got, append(want, `,"segments":[{`...)) || !bytes.Equal(got, alone.AppendJSON(nil)) {
			t.Errorf("got %.500s, want it to start with %.500s", got, want)
		}
	}
}

func TestExplanationFindsTheWordThatMatters(t *testing.T) {
	model, _ := travel(t)
	e := must(model.ParseRequest(t.Context(), host.Request{Text: "please cancel my booking", Explain: true})).Explanation
	if e.Intent != "cancel_booking" || len(e.Words) != 4 || e.Words[1].Weight < 0.5 {
		t.Errorf("got %+v", e)
	}
}

func TestSizeCountsWhatIsAskedFor(t *testing.T) {
	const text = "book a flight and rent a car"
	if size := (host.Request{Text: text}).Size(); size != len(text) {
		t.Errorf("a plain request has size %d", size)
	}
	for _, r := range []host.Request{{Segments: true}, {Explain: true}, {Context: nlu.Context{ExpectedSlot: "city"}}} {
		r.Text = text
		if r.Size() < 4*len(text) {
			t.Errorf("%+v has size %d", r, r.Size())
		}
	}
}
