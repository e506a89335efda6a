package domain

import (
	"reflect"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/nlu"
)

func TestSlotsAreKnownByUse(t *testing.T) {
	var data nlu.Dataset
	for text, intent := range map[string]string{
		`I would like to fly to [New York]{"entity": "city", "role": "to"}`: "fly",
		"what is it like in [Oslo](city) today":                             "weather",
		"[Rome](city)!":                                                     "answer",
		"I am [25](age)":                                                    "answer",
	} {
		example, _ := formats.Annotated(text)
		example.Intent = intent
		data.Examples = append(data.Examples, example)
	}
	d := Of(&data)
	want := map[string]SlotUse{
		"city":    {Intents: []string{"answer", "fly", "weather"}, Bare: true, Words: 2, Letters: true},
		"city:to": {Intents: []string{"fly"}, Words: 2},
		"age":     {Intents: []string{"answer"}, Bare: true, Words: 1, Digits: true},
	}
	if !reflect.DeepEqual(d.Slots, want) {
		t.Errorf("got %+v", d.Slots)
	}
	for name, want := range map[string]bool{
		"city": true, "city:to": true, "city:from": false, "city:": false, "to": false,
	} {
		if _, ok := d.SlotNamed(name); ok != want {
			t.Errorf("%q: known is %t", name, ok)
		}
	}
	d.Slots = nil
	if label, ok := d.SlotNamed("city:from"); !ok || label.Role != "from" {
		t.Errorf("with no record of roles, got %v, %t", label, ok)
	}
}
