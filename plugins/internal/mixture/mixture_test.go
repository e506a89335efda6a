package mixture

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

func draw(texts ...string) *Sample {
	examples := make([]nlu.Example, len(texts))
	for i, text := range texts {
		examples[i].Text = text
	}
	return Draw(sdk.NewBatch(nlu.Words, examples...).Utterances, nil, nlu.Words)
}

// planted gives text i three words of topic i%topics, and three that every topic has.
func planted(n, topics int) []string {
	random := rand.New(rand.NewPCG(1, 1))
	word := func(topic int) string { return fmt.Sprintf("%c%c%c ", 'a'+topic/26, 'a'+topic%26, 'a'+random.IntN(8)) }
	texts := make([]string, n)
	for i := range texts {
		for range 3 {
			texts[i] += word(i%topics) + word(600+random.IntN(3))
		}
	}
	return texts
}

func TestPlantedTopicsAreFound(t *testing.T) {
	for _, asked := range []int{0, 12} {
		s := draw(planted(1200, 12)...)
		m, err := s.Cluster(t.Context(), asked, 1)
		if err != nil || len(m.Sizes) != 12 {
			t.Fatalf("asked for %d: got %d groups, %v", asked, len(m.Sizes), err)
		}
		topics := map[int]int{}
		for _, it := range s.Items {
			if topic, ok := topics[it.Group()]; ok && topic != it.Utterance%12 {
				t.Fatalf("asked for %d: a group has the topics %d and %d", asked, topic, it.Utterance%12)
			}
			topics[it.Group()] = it.Utterance % 12
		}
	}
}

func TestAnyCorpusGetsAsManyGroupsAsAsked(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "fly", "rain", "Oslo", "7", "?", "天", "气"}), 0, 4),
		func(words []string) string { return strings.Join(words, " ") })
	rapid.Check(t, func(t *rapid.T) {
		texts, asked := rapid.SliceOfN(text, 0, 60).Draw(t, "texts"), rapid.IntRange(0, 30).Draw(t, "asked")
		s := draw(texts...)
		m, err := s.Cluster(context.Background(), asked, 1)
		if err != nil || asked > 0 && len(m.Sizes) != min(asked, len(s.Items)) {
			t.Fatalf("got %d groups of %d items, %v", len(m.Sizes), len(s.Items), err)
		}
		filled := make([]bool, len(m.Sizes))
		for _, it := range s.Items {
			filled[it.Group()] = true
		}
		if slices.Contains(filled, false) {
			t.Fatalf("a group is empty: %v", filled)
		}
		slices.Reverse(texts)
		if again, _ := draw(texts...).Cluster(context.Background(), asked, 1); !reflect.DeepEqual(again, m) {
			t.Fatal("the order of the texts changed the model")
		}
	})
}

func TestARepeatedTextIsAGroup(t *testing.T) {
	s := draw(append(planted(600, 3), slices.Repeat([]string{"yes"}, 500)...)...)
	m, err := s.Cluster(t.Context(), 0, 1)
	onlyYes := func(keys []Key) bool { return len(keys) == 1 && keys[0].Term == s.Vocabulary["yes"] }
	if err != nil || !slices.ContainsFunc(m.Keys(3), onlyYes) {
		t.Errorf("no group is only yes: %v", err)
	}
}

func TestTerms(t *testing.T) {
	var got []string
	Terms(nlu.Words.Split("Reservations, 2 bags: 天气"), func(term string, _, _ int) { got = append(got, term) })
	if want := []string{"reser", "<number>", "bag", "天", "气", "天气"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := draw(planted(100, 2)...).Cluster(ctx, 0, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkCluster(b *testing.B) {
	texts := planted(maxItems, 500)
	for _, groups := range []int{0, 150, MaxGroups} {
		b.Run(fmt.Sprint(groups), func(b *testing.B) {
			for b.Loop() {
				if _, err := draw(texts...).Cluster(b.Context(), groups, 1); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
