package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/framework/sdk"
)

func matchesOf(p *pattern, text string) []string {
	s := search{matcher: &matcher{patterns: []rulePattern{{pattern: p}}}}
	var found []string
	for _, m := range s.find(&sdk.Utterance{Text: text}) {
		found = append(found, string([]rune(text)[m.start:m.end]))
	}
	return found
}

func TestPatternsReadAsInPython(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{`\w+`, "größe Ёж नमस्ते", "größe|Ёж|नमस्ते"},
		{`\bété\b`, "ÉTÉ sociétés l'été", "ÉTÉ|été"},
		{`\bcaf\b`, "café", ""},
		{`f\Bé`, "café", "fé"},
		{`\d{3}`, "a ١٢٣ 456", "١٢٣|456"},
		{`[^\W\d_]+`, "né_42 ü", "né|ü"},
		{`[\w.-]+@\S+`, "to jörg.m@ex.de\u00a0now", "jörg.m@ex.de"},
		{`\D\W`, "é! 1!", "é!"},
		{`a\sb`, "a\u00a0b", "a\u00a0b"},
		{`[\u4e00-\u9fa5]{2}\U0001F381`, "去成都🎁", "成都🎁"},
		{`ba{,2}`, "b baaa", "b|baa"},
		{`(?u)(?#price)\€\ \d\Z`, "€ 1 € 2", "€ 2"},
		{`[][]x[[:a]`, "]x: [xa", "]x:|[xa"},
		{`^no$`, "no\n", "no"},
		{`(?P<n>\d*)`, "a12", "12"},
		{`(?-i:AB)\d`, "ab1 AB2", "AB2"},
		{`k`, "\u212a", "\u212a"},
		{`a{2000}`, strings.Repeat("a", 2001), strings.Repeat("a", 2000)},
		{`\N{euro sign}\d+\101`, "€12A", "€12A"},
		{`(?<=#)\d+(?!\d|%)`, "1 #22 #33% #4", "22|4"},
		{`(?<![\w-])(?=\w*\d)\w{3}\b`, "abc a1c x-b2c", "a1c"},
		{`\b(\w+) \1\b`, "so So bad bade", "so So"},
		{`(?P<q>['"]).*?(?P=q)`, `"it's" 'a'`, `"it's"|'a'`},
		{`(<)?\d(?(1)>|!)`, "<1> <2! 3>", "<1>|2!"},
		{`\d++5|(?>ab|a)b`, "125 ab abb", "abb"},
		{"(?x) \\d {2} # digits\n [ ]\\ a", "12  a", "12  a"},
		{`(?a)\b\w+\b`, "größe", "gr|e"},
		{`#(?:a*|b)*`, "#ab", "#a"},
		{`o\Z`, "no\n", ""},
	} {
		p, err := compile(c.pattern, dialect{})
		if err != nil {
			t.Errorf("%s: %v", c.pattern, err)
		} else if got := strings.Join(matchesOf(p, c.text), "|"); got != c.want {
			t.Errorf("%s in %q: got %q, want %q", c.pattern, c.text, got, c.want)
		}
	}
}

func TestAgreesWithRegexpOnASCII(t *testing.T) {
	atom := rapid.SampledFrom([]string{"a", "B", "ab", `\d`, `\w`, `\W`, ".", "[^a]", "(a|ab)", "(?:b1|1|-)"})
	repeat := rapid.SampledFrom([]string{
		"", "", "+", "*", "?", "+?", "*?", "{2}", "{1,3}", "{0,2}", "{2,4}?", `\b`, `\B`, "$", "|^a", "|b",
	})
	rapid.Check(t, func(t *rapid.T) {
		source := ""
		for range rapid.IntRange(1, 4).Draw(t, "atoms") {
			source += atom.Draw(t, "atom") + repeat.Draw(t, "repeat")
		}
		// After an empty match Python and Go differ, so the pattern must consume something.
		source = "(" + source + ")" + atom.Draw(t, "last")
		p, err := compile(source, dialect{})
		if err != nil {
			t.Fatal(err)
		}
		reference := regexp.MustCompile("(?i)" + source)
		for range 20 {
			text := rapid.StringOfN(rapid.SampledFrom([]rune("aAb1-")), 0, 12, -1).Draw(t, "text")
			if got, want := matchesOf(p, text), reference.FindAllString(text, -1); !slices.Equal(got, want) {
				t.Fatalf("%s in %q: got %q, want %q", source, text, got, want)
			}
		}
	})
}

func TestStepsGrowWithTheText(t *testing.T) {
	for source, unit := range map[string]string{
		`(?:\w+ )+street|\d`: "1 ", `(\w+ ?)+$x|!`: "ab ", `(a*)*b|(a|aa)+c`: "a", `\w++x`: "a", `(?>(?:a|b)*)c|a`: "ab",
		`(?=\w*\d)a`: "a", `a(?=a*$)`: "a", `(?>\w+)!*x`: "a", `(\w+)+\1x`: "a", `(.+)\1x`: "a",
	} {
		p, err := compile(source, dialect{})
		if err != nil {
			t.Fatal(err)
		}
		steps := func(n int) int {
			var m machine
			m.reset(p, []rune(strings.Repeat(unit, n)))
			for end, found := 0, true; found; {
				_, end, found = m.find(end)
			}
			return m.steps
		}
		if short, long := steps(500), steps(5000); long > 11*short {
			t.Errorf("%s: %d steps, and %d for ten times the text", source, short, long)
		}
	}
}

func TestSlidingChangesNoMatch(t *testing.T) {
	class := rapid.SampledFrom([]string{"a", `\w`, "[ab]", ".", "(a)", "a*", "a?"})
	count := rapid.SampledFrom([]string{"{2}", "{3}", "{1,3}", "{0,2}", "{2,4}", "{1,3}?", "{2,}", "{1,3}+"})
	rest := rapid.SampledFrom([]string{"", "b", "a", "a?", "a+", `\b`, "(?=b)", "(?<!a)", "|b", "-?", "(?:a|-)", "$"})
	form := rapid.SampledFrom([]string{"(?:%s)%s%s%s", "((?:%s)%s)%s%s", "((?:%s)%s%s)+%s", "(?:(?:%s)%s%s)?%s"})
	rapid.Check(t, func(t *rapid.T) {
		source := fmt.Sprintf(form.Draw(t, "form"),
			class.Draw(t, "class"), count.Draw(t, "count"), rest.Draw(t, "next"), rest.Draw(t, "last"))
		p, err := compile(source, dialect{})
		if err != nil {
			t.Fatal(err)
		}
		plain := *p
		plain.lead = nil
		for range 20 {
			text := rapid.StringOfN(rapid.SampledFrom([]rune("aaab-")), 0, 14, -1).Draw(t, "text")
			if got, want := matchesOf(p, text), matchesOf(&plain, text); !slices.Equal(got, want) {
				t.Fatalf("%s in %q: got %q, want %q", source, text, got, want)
			}
		}
	})
}

func TestALeadingCountIsWalkedOnce(t *testing.T) {
	text := []rune(strings.Repeat("a", 9000) + "@b")
	for _, source := range []string{`\w{1,2000}@`, `([\w.]{0,2000})@\w+`, `\w{2000}@`} {
		p, err := compile(source, dialect{})
		if err != nil {
			t.Fatal(err)
		}
		var m machine
		m.reset(p, text)
		if start, _, found := m.find(0); !found || start != 7000 || m.steps > 5*len(text) {
			t.Errorf("%s: found is %t, at %d, in %d steps", source, found, start, m.steps)
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add(`\b[^\W\d]{,2}\u00e9$`, "café")
	f.Add(`(?x)(?<!a)(?P<n>b*+|(?>c))*(?(n)\1|\N{DIGIT ONE}){2,}?(?=(?a:\B))`, "bb1c")
	f.Fuzz(func(_ *testing.T, source, text string) {
		if p, err := compile(source, dialect{}); err == nil {
			p.isKeyword()
			p.staysInWord()
			p.meansCase()
			spellsOut(p.tree)
			matchesOf(p, text)
		}
	})
}
