package grammar

import (
	"strings"
	"testing"
	"testing/fstest"
)

func compile(rules, region string) (*Grammar, error) {
	files := fstest.MapFS{"de.rules": {Data: []byte(rules)}}
	return Compile(files, Locale{Folder: ".", Traits: []string{region}, Decimal: ","}, []string{"Number", "Time"})
}

// german shows that the engine holds nothing of English.
const german = `
@stems fünf und zwanzig
[Digit]
zwei n=2 ; fünf n=5
[Number]
INT|DECIMAL|Digit
Digit und zwanzig +20
[Month]
januar month=1
[Month] only AT
jänner month=1
[Time]
am? INT>day . Month
`

func TestAnotherLanguage(t *testing.T) {
	whole := func(region, text string) *Value {
		g, err := compile(german, region)
		if err != nil {
			t.Fatal(err)
		}
		var c Chart
		c.Lex(g, text)
		c.Parse()
		for _, r := range c.Readings {
			if r.Start == 0 && r.End == len(c.Atoms) {
				return c.Value(r.Item)
			}
		}
		return nil
	}
	for text, want := range map[string]float64{"1.250,50": 1250.5, "FÜNF und zwanzig": 25, "fuenfundzwanzig": 25} {
		if v := whole("DE", text); v == nil || v.N != want {
			t.Errorf("%s: got %+v", text, v)
		}
	}
	if v := whole("AT", "am 3. Jänner"); v == nil || v.Get(Day) != 3 || v.Get(Month) != 1 {
		t.Errorf("got %+v", v)
	}
	if v := whole("DE", "am 3. Jänner"); v != nil {
		t.Errorf("an Austrian word was read in Germany: %+v", v)
	}
}

func TestMistakesInRules(t *testing.T) {
	for rules, want := range map[string]string{
		"one n=1":                "de.rules:1: a rule must stand under a heading",
		"[Time] in US":           `de.rules:1: "in" follows a heading`,
		"[Time]\nmai monat=5":    `de.rules:2: monat=5: there is no field "monat"`,
		"[Time]\nmai month=13":   "month cannot be 13",
		"[Time]\ntag unit=tag":   "the units are second, minute",
		"[Time]\nINT{1-31}>day":  "write a range as {1,31}",
		"[Time]\nam? month=1":    "must match at least one word",
		"[Time]\nam Wochentag":   "there is no section [Wochentag]",
		"[Time]\nINT>tag":        `there is no field "tag"`,
		"[Time]\nINT>day ; ; am": "must match at least one word",
	} {
		if _, err := compile(rules, "DE"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", rules, err, want)
		}
	}
}

func TestRulesThatFeedThemselvesEnd(t *testing.T) {
	g, err := compile("[Number]\nINT ; Number +1", "DE")
	if err != nil {
		t.Fatal(err)
	}
	var c Chart
	c.Lex(g, "1 2 3")
	c.Parse()
	if len(c.items) > 3*maxItems {
		t.Errorf("got %d items", len(c.items))
	}
}
