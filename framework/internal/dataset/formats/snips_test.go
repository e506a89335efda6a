package formats_test

import (
	"fmt"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/dataset/datatest"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
)

func TestVariants(t *testing.T) {
	for _, c := range []struct {
		text, language string
		want           []string
	}{
		{"3", "", []string{"three"}},
		{"Room Twenty-One", "en-GB", []string{"room twenty one", "room twentyone", "room 21"}},
		{"1021", "en", []string{"one thousand and twenty-one", "one thousand and twenty one"}},
		{"sales & marketing", "en", []string{"sales and marketing", "sales marketing"}},
		{"T-Mobile", "en", []string{"t mobile", "tmobile"}},
		{"thé et 2", "fr", []string{"the et 2", "thé & 2", "the & 2", "thé 2", "the 2"}},
		{"3.5 -2 007 c++ हिंदी", "en", []string{}},
	} {
		datatest.Equal(t, formats.Variants(c.text, c.language), c.want)
	}
}

func TestSnipsValues(t *testing.T) {
	data, problems := datatest.MustParse(t, "a.yml", `type: intent
name: i
utterances: ['to [city]', 'from [city](Paris)', '[firm] or [firm]']
---
type: entity
name: firm
values: [t-mobile, [orange, fruit, apple], [Apple, fruit], a-b, a.b]
`)
	datatest.Equal(t, datatest.Show(data.Examples), []string{
		"i|to Paris|city:city 3-8", "i|from Paris|city:city 5-10", "i|t-mobile or orange|firm:firm 0-8|firm:firm 12-18",
	})
	var synonyms []string
	for _, s := range data.Synonyms {
		synonyms = append(synonyms, fmt.Sprintf("%s %q", s.Value, s.Texts))
	}
	datatest.Equal(t, synonyms, []string{`t-mobile ["t mobile" "tmobile"]`, `orange ["fruit"]`})
	datatest.Equal(t, data.Lookups[0].Entries,
		[]string{"t-mobile", "orange", "fruit", "Apple", "a-b", "a.b", "t mobile", "tmobile"})
	datatest.ExpectProblems(t, problems, `"apple" stands for "Apple"`, `"fruit" stands for "orange"`)
}
