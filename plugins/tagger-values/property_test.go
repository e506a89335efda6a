package values

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

func spell(n int) string {
	small := strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen " +
		"fifteen sixteen seventeen eighteen nineteen")
	tens := strings.Fields("- - twenty thirty forty fifty sixty seventy eighty ninety")
	join := func(head, separator string, rest int) string {
		if rest == 0 {
			return head
		}
		return head + separator + spell(rest)
	}
	switch {
	case n < 20:
		return small[n]
	case n < 100:
		return join(tens[n/10], "-", n%10)
	case n < 1e3:
		return join(small[n/100]+" hundred", " and ", n%100)
	case n < 1e6:
		return join(spell(n/1e3)+" thousand", " ", n%1e3)
	case n < 1e9:
		return join(spell(n/1e6)+" million", " ", n%1e6)
	}
	return join(spell(n/1e9)+" billion", " ", n%1e9)
}

func TestSpelledNumbersAreReadBack(t *testing.T) {
	p, random := everyKind(t), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		n := random.IntN(1 << (1 + random.IntN(39)))
		check(t, p, wednesday, "number", fmt.Sprintf("%s => %d", spell(n), n))
	}
}

func TestWrittenMomentsAreReadBack(t *testing.T) {
	p, random := everyKind(t), rand.New(rand.NewPCG(3, 4))
	layouts := []string{
		"Monday, January 2, 2006 at 3:04 PM", "2 Jan 2006 3:04pm", "1/2/2006 3:04 pm", "2006-01-02T15:04", "2006-01-02 15:04",
	}
	zones := []string{"UTC", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu", "America/Santiago"}
	for i := range 3000 {
		context := nlu.Context{Now: wednesday.Now, Zone: zones[random.IntN(len(zones))]}
		zone, err := time.LoadLocation(context.Zone)
		if err != nil {
			t.Fatal(err)
		}
		moment := time.Unix(60*(1e7+random.Int64N(4e7)), 0).In(zone)
		text := moment.Format(layouts[i%len(layouts)])
		spans := tag(t, p, nlu.Example{Text: text}, context)
		if len(spans) != 1 {
			t.Fatalf("%s: got %v", text, spans)
		}
		// Within a repeated hour either offset is right, so the clock is compared, in the zone.
		got, err := time.Parse(time.RFC3339, spans[0].Value.(string))
		if err != nil || got.In(zone).Format(time.DateTime) != moment.Format(time.DateTime) {
			t.Errorf("%s in %s: got %v, %v", text, zone, spans[0].Value, err)
		}
	}
}

// sound checks what must hold of the answer to any text.
func sound(t *testing.T, p *tagger, e nlu.Example) {
	end := 0
	for _, span := range tag(t, p, e, nlu.Context{Now: wednesday.Now, Zone: "America/Santiago"}) {
		if span.Start < end || span.End <= span.Start || span.End > utf8.RuneCountInString(e.Text) {
			t.Fatalf("%q: a span runs from %d to %d, after one that ends at %d", e.Text, span.Start, span.End, end)
		}
		end = span.End
		if _, err := json.Marshal(span.Value); err != nil || !json.Valid(span.Info) {
			t.Fatalf("%q: got %v and %s", e.Text, span.Value, span.Info)
		}
		if ends, ok := span.Value.(map[string]any); ok && span.Entity == "time" && ends["from"] != nil && ends["to"] != nil {
			from, _ := time.Parse(time.RFC3339, ends["from"].(string))
			if to, _ := time.Parse(time.RFC3339, ends["to"].(string)); to.Before(from) {
				t.Fatalf("%q: the interval %v runs backwards", e.Text, ends)
			}
		}
	}
}

func TestWordSaladGivesSoundAnswers(t *testing.T) {
	p, random := everyKind(t), rand.New(rand.NewPCG(5, 6))
	words := strings.Fields(`0 1 3 12 30 07 2031 999999999999 two twenty hundred million point half a and the of at in
		on from to between after before since next last this end friday may feb today tonight morning weekend winter
		easter diwali every mondays did for km kg
		noon now ago pm am second hours days week month years 1st 31st - / : . , $ % degrees est +1
		[seven](time) [3](number) [may](time) [x](y)`)
	for range 40000 {
		var text strings.Builder
		for range 1 + random.IntN(8) {
			text.WriteString(words[random.IntN(len(words))] + "    "[:min(1, random.IntN(6))])
		}
		sound(t, p, example(text.String()))
	}
}

func FuzzTag(f *testing.F) {
	for _, text := range []string{
		"next friday 2-5pm EST", "$1,250.50 or 2 1/2%", "https://a.org/(b) a@b.org +1 555-010-0199",
	} {
		f.Add(text, uint8(5), uint8(6))
	}
	p := everyKind(f)
	f.Fuzz(func(t *testing.T, text string, start, length uint8) {
		e := nlu.Example{Text: strings.ToValidUTF8(text, "?")}
		sound(t, p, e)
		slot := nlu.Span{Label: nlu.Label{Entity: "time"}, Start: int(start), End: int(start) + int(length) + 1}
		if slot.End <= utf8.RuneCountInString(e.Text) {
			e.Spans = []nlu.Span{slot}
			sound(t, p, e)
		}
	})
}

func TestReadingsGrowLinearly(t *testing.T) {
	r := reader{model: everyKind(t).model}
	for _, unit := range []string{
		"one ", "twenty one thousand and ", "1 ", "1,", "1 day ", "monday to ", "5 may ", "12-", "100 ",
	} {
		r.parse(strings.Repeat(unit, 500))
		short := len(r.chart.Readings)
		r.parse(strings.Repeat(unit, 1000))
		if long := len(r.chart.Readings); short == 0 || long > short*21/10 {
			t.Errorf("%q: %d readings of 500, and %d of 1000", unit, short, long)
		}
	}
}

func BenchmarkTag(b *testing.B) {
	p := everyKind(b)
	for _, c := range []struct{ name, text string }{
		{"none", "show me the cheapest flight from Tacoma to Orlando"},
		{"number", "book a table for four at an Italian restaurant"},
		{"day", "what is the weather in Paris tomorrow"},
		{"moment", "book a flight to Orlando next friday at 7pm"},
		{"recurring", "wake me up at seven am"},
		{"500 words", strings.Repeat("twenty one thousand and ", 125)},
		{"1000 words", strings.Repeat("twenty one thousand and ", 250)},
		{"10000 digits", strings.Repeat("100 ", 2500)},
		{"10000 slashes", strings.Repeat("1/", 5000)},
		{"10000 dots", strings.Repeat("a.", 5000)},
	} {
		for _, zone := range []string{"UTC", "America/New_York"} {
			batch := sdk.Batch{Utterances: []sdk.Utterance{{Text: c.text, Context: nlu.Context{Now: wednesday.Now, Zone: zone}}}}
			b.Run(c.name+"/"+zone, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := p.Tag(b.Context(), &batch); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := compileLocale("en"); err != nil {
			b.Fatal(err)
		}
	}
}
