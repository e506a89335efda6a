package phrases

import (
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func phraseOf[W any](words ...W) *rapid.Generator[[]W] {
	return rapid.SliceOfN(rapid.SampledFrom(words), 1, 4)
}

func TestMapAndLookupAgreeWithASearch(t *testing.T) {
	const limit = 4
	phrase := phraseOf("a", "b", "ab", "\x01a")
	rapid.Check(t, func(t *rapid.T) {
		var m Map[int]
		known := map[string]int{}
		for _, words := range rapid.SliceOf(phrase).Draw(t, "phrases") {
			key, class := strings.Join(words, " "), rapid.IntRange(1, limit-1).Draw(t, "class")
			if known[key] == 0 {
				known[key] = class
			}
			if got := m.Add(words, class); got != known[key] {
				t.Fatalf("Add(%q) = %d, want %d", key, got, known[key])
			}
		}
		text, want, longest := phrase.Draw(t, "text"), map[int]int{}, 0
		for i := range text {
			if class := known[strings.Join(text[:i+1], " ")]; class != 0 {
				want[i+1], longest = class, i+1
			}
		}
		if class, length := m.Longest(text); length != longest || class != want[longest] {
			t.Fatalf("Longest = %d, %d; want %d, %d", class, length, want[longest], longest)
		}
		var classes []int32
		for _, node := range m.nodes {
			classes = append(classes, int32(node.value))
		}
		data, err := PackLookup(&m.trie, classes, limit)
		if err != nil {
			t.Fatal(err)
		}
		lookup, err := OpenLookup(data, limit)
		if err != nil {
			t.Fatal(err)
		}
		if got := maps.Collect(lookup.Prefixes(text)); !maps.Equal(got, want) {
			t.Fatalf("Prefixes = %v, want %v", got, want)
		}
	})
}

func TestIDTrieAgreesWithItsTrie(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var trie Trie[int32]
		for _, words := range rapid.SliceOf(phraseOf[int32](0, 1, 2)).Draw(t, "phrases") {
			trie.Add(words)
		}
		data, err := PackIDs(&trie)
		if err != nil {
			t.Fatal(err)
		}
		stored, err := OpenIDs(data, trie.Len())
		if err != nil {
			t.Fatal(err)
		}
		for node := range Node(trie.Len()) {
			for word := range int32(4) {
				if got, want := stored.Step(node, word), trie.Step(node, word); got != want {
					t.Fatalf("Step(%d, %d) = %d, want %d", node, word, got, want)
				}
			}
		}
	})
}

func FuzzLookup(f *testing.F) {
	var trie Trie[string]
	trie.Add([]string{"new", "york"})
	data, _ := PackLookup(&trie, []int32{0, 1, 2}, 3)
	f.Add(data, 3, "new york")
	f.Add(data, 0, "new")
	f.Fuzz(func(t *testing.T, data []byte, limit int, text string) {
		lookup, err := OpenLookup(data, limit)
		if err != nil {
			return
		}
		for _, class := range lookup.Prefixes(strings.Fields(text)) {
			if class < 1 || class >= limit {
				t.Fatalf("class %d with a limit of %d", class, limit)
			}
		}
	})
}
