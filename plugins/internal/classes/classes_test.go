package classes_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/classes"
)

var (
	cities = []string{"oslo", "lima", "cairo", "perth", "san marino", "san remo", "st. gallen", "rio de janeiro"}
	days   = []string{"monday", "tuesday", "friday", "sunday"}
)

// generate fills n patterns, in turn, with a city for each C and a day for each D.
func generate(n int, cities, days []string, patterns ...string) sdk.Batch {
	random := rand.New(rand.NewPCG(1, 2))
	examples := make([]nlu.Example, n)
	for i := range examples {
		for _, r := range patterns[i%len(patterns)] {
			switch r {
			case 'C':
				examples[i].Text += cities[random.IntN(len(cities))]
			case 'D':
				examples[i].Text += days[random.IntN(len(days))]
			default:
				examples[i].Text += string(r)
			}
		}
	}
	return sdk.NewBatch(nlu.Words, examples...)
}

func travel() sdk.Batch {
	return generate(900, cities, days, "trains from C to C on D", "will it rain in C next D", "a hotel near C for D night")
}

func induce(t *testing.T, batch *sdk.Batch) *classes.Set {
	t.Helper()
	set, err := classes.Induce(t.Context(), batch)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func wantClass(t *testing.T, set *classes.Set, members []string) classes.Class {
	t.Helper()
	var found [][]string
	for _, class := range set.Classes {
		var texts []string
		for _, m := range class.Members {
			texts = append(texts, m.Text)
		}
		slices.Sort(texts)
		if slices.Equal(texts, slices.Sorted(slices.Values(members))) {
			return class
		}
		found = append(found, texts)
	}
	t.Fatalf("no class is %q; there are %q", members, found)
	return classes.Class{}
}

func wantTemplate(t *testing.T, set *classes.Set, want string) {
	t.Helper()
	var everyThird []int
	for i := 0; i < 900; i += 3 {
		everyThird = append(everyThird, i)
	}
	if got := set.Templates(everyThird, 3); len(got) == 0 || got[0] != want {
		t.Errorf("templates are %q, want first %q", got, want)
	}
}

func TestPhrasesAreMembers(t *testing.T) {
	batch := travel()
	set := induce(t, &batch)
	city, day := wantClass(t, set, cities), wantClass(t, set, days)
	wantTemplate(t, set, fmt.Sprintf("trains from %s to %[1]s on %s", city.Name, day.Name))
}

func TestChinese(t *testing.T) {
	cities, days := []string{"北京", "上海", "成都", "广州", "哈尔滨", "西安"}, []string{"周末", "明天", "元旦", "春节"}
	batch := generate(900, cities, days, "订D从C到C的票", "C在D会下雨吗", "我想D去C住酒店")
	set := induce(t, &batch)
	city, day := wantClass(t, set, cities), wantClass(t, set, days)
	wantTemplate(t, set, fmt.Sprintf("订 %s 从 %s 到 %[2]s 的票", day.Name, city.Name))
}

func TestFeaturesNameClasses(t *testing.T) {
	batch := travel()
	library := sdk.Features{Names: []string{"dense", "city_name_1"}, Width: 2, Rows: []float32{0.3, 0, 0.9, 1}}
	for _, u := range batch.Utterances {
		for _, token := range u.Tokens {
			row := uint32(0)
			starts := func(city string) bool { return strings.HasPrefix(city, token.Text) && len(token.Text) > 1 }
			if slices.ContainsFunc(cities, starts) {
				row = 1
			}
			library.Index = append(library.Index, row)
		}
	}
	// Blocks without names say nothing, whether the host has left out their rows or not.
	unnamed := sdk.Features{Width: library.Width, Rows: library.Rows, Index: library.Index}
	vectors := sdk.Features{VectorWidth: 1, Vectors: make([]float32, len(batch.Utterances))}
	batch.Features = []sdk.Features{{}, unnamed, library, vectors}
	set := induce(t, &batch)
	day := wantClass(t, set, days)
	if day.Named {
		t.Errorf("the days are named %s", day.Name)
	}
	wantTemplate(t, set, "trains from CITY to CITY on "+day.Name)
}

func TestLittleInput(t *testing.T) {
	for text, want := range map[string][]string{"": nil, "?!": nil, "Hello there!": {"hello there"}} {
		batch := sdk.NewBatch(nlu.Words, nlu.Example{Text: text}, nlu.Example{Text: text})
		if got := induce(t, &batch).Templates([]int{0, 1}, 3); !slices.Equal(got, want) {
			t.Errorf("%q has the templates %q, want %q", text, got, want)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	batch := travel()
	if _, err := classes.Induce(ctx, &batch); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkInduce(b *testing.B) {
	words := make([]string, 100_000)
	for i := range words {
		words[i] = strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprint(i))
	}
	batch := generate(1_000_000, words, words[:3000], "trains from C to D on D", "D D in C next D")
	for b.Loop() {
		if _, err := classes.Induce(b.Context(), &batch); err != nil {
			b.Fatal(err)
		}
	}
}
