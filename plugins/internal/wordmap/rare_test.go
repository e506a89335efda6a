package wordmap

import (
	"fmt"
	"testing"
)

func TestThreeDistinctExamplesMakeAWordCommon(t *testing.T) {
	a, b, c := ExampleID([]string{"ab", "c"}), ExampleID([]string{"a", "bc"}), ExampleID([]string{"abc"})
	two := Sightings{}.In(a).In(b).In(a)
	if two.Common() || two.Union(two).Common() || !two.In(c).Common() || !two.Union(Sightings{}.In(c)).Common() {
		t.Error("examples are miscounted")
	}
}

func TestFingerprintsNeverChange(t *testing.T) {
	for word, want := range map[string]string{"wojtkowiak": " ##PEAA", "4929": " VJHAAA", "4929817366502718": " (F$FAA"} {
		if got := Fingerprint(word, 1000); string(got[:]) != want {
			t.Errorf("%q has the fingerprint %q, want %q", word, got, want)
		}
	}
}

func TestAGroupOfDigitsHasManyCandidatesAndNoNearOne(t *testing.T) {
	for _, rareWords := range []int{100, 100_000} {
		candidates := 0
		for n := range 10_000 {
			if Fingerprint(fmt.Sprintf("%04d", n), rareWords) == Fingerprint("4929", rareWords) {
				candidates++
				if n != 4929 && 4829 < n && n < 5029 {
					t.Errorf("%d passes for 4929", n)
				}
			}
		}
		if candidates < 39 {
			t.Errorf("among %d rare words, 4929 has %d candidates", rareWords, candidates)
		}
	}
}

func TestAboutOneUnseenWordIn256Matches(t *testing.T) {
	const rareWords, guesses = 2000, 256_000
	stored, matches := map[[FingerprintSize]byte]bool{}, 0
	for i := range rareWords {
		stored[Fingerprint(fmt.Sprint("seen", i), rareWords)] = true
	}
	for i := range guesses {
		if stored[Fingerprint(fmt.Sprint("guess", i), rareWords)] {
			matches++
		}
	}
	if matches < 850 || matches > 1150 {
		t.Errorf("%d of %d guesses match, want about 1000", matches, guesses)
	}
}
