package wordmap

import (
	"slices"
	"unicode"

	"github.com/cespare/xxhash/v2"
)

const (
	// leastCommon is how many distinct examples must have a word, or a piece of one, before a model may store it.
	leastCommon = 3
	// One unseen word in falseMatch has the fingerprint of some rare word.
	falseMatch = 256
	// There are so few short numbers that any hash would tell them all apart. They keep only their length
	// and a remainder, which 40 of the four-digit numbers share, and no two near ones.
	longestShortNumber, numberClasses = 7, 251
)

// ExampleID is the same for examples with the same words, so that copies count once.
func ExampleID(words []string) uint64 {
	var d xxhash.Digest
	d.Reset()
	for _, word := range words {
		_, _ = d.WriteString(word) // a digest takes anything
		_, _ = d.WriteString("\x00")
	}
	return d.Sum64()
}

// Sightings holds the first few distinct examples that have a word, or a piece of one.
type Sightings struct {
	examples [leastCommon]uint64
	n        int
}

// In adds an example, by its ExampleID.
func (s Sightings) In(example uint64) Sightings {
	if !s.Common() && !slices.Contains(s.examples[:s.n], example) {
		s.examples[s.n] = example
		s.n++
	}
	return s
}

// Union adds the examples of other.
func (s Sightings) Union(other Sightings) Sightings {
	for _, example := range other.examples[:other.n] {
		s = s.In(example)
	}
	return s
}

// Common reports whether there are enough examples for the text to be stored in clear.
func (s Sightings) Common() bool { return s.n == leastCommon }

// Public returns the sightings of a word that the model file shows anyway.
func Public() Sightings { return Sightings{}.In(0).In(1).In(2) }

// FingerprintSize is the length of a fingerprint.
const FingerprintSize = 7

// Fingerprint returns what a model with this many rare words, at least one, stores in place of a rare word. It is a
// hash cut so short that many words share it, spelt as no token is. Stored models depend on it: never change it.
func Fingerprint(word string, rareWords int) [FingerprintSize]byte {
	hash := xxhash.Sum64String(word)
	if class, ok := numberClass(word); ok {
		hash = xxhash.Sum64([]byte{0, byte(len(word)), class})
	}
	hash %= falseMatch * uint64(rareWords)
	key := [FingerprintSize]byte{' '}
	for i := range key[1:] {
		key[1+i] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ#$%()*"[hash>>(5*i)&31]
	}
	return key
}

func numberClass(word string) (class byte, ok bool) {
	digits, rest := 0, 0
	for _, r := range word {
		if !unicode.IsDigit(r) {
			return 0, false
		}
		digits, rest = digits+1, (10*rest+int(r))%numberClasses
	}
	return byte(rest), digits <= longestShortNumber
}
