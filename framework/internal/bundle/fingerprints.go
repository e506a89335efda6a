package bundle

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	fingerprintBytes = 4
	// fingerprintPrecision makes about one new text in 4,096 pass for a training text. A longer hash
	// would let anyone who holds the model confirm a guess at what it was trained on.
	fingerprintPrecision = 12
	// secretDigits is the shortest run of digits that may be a PIN or part of a card's number.
	secretDigits = 3
)

// Fingerprints tell a model's training texts from others, so that scores can leave them out. They are
// short hashes, sorted, of four bytes each with the most significant first.
type Fingerprints []byte

// FingerprintsOf takes the fingerprints of the examples' texts.
func FingerprintsOf(examples []nlu.Example) Fingerprints {
	hashes := make([]uint32, len(examples))
	for i := range examples {
		hashes[i] = fingerprint(examples[i].Text, len(examples))
	}
	slices.Sort(hashes)
	f := make(Fingerprints, 0, fingerprintBytes*len(hashes))
	for _, hash := range hashes {
		f = binary.BigEndian.AppendUint32(f, hash)
	}
	return f
}

// Len is the number of training examples.
func (f Fingerprints) Len() int { return len(f) / fingerprintBytes }

// Has reports whether a text was trained on, whatever its case, its spacing and its long numbers.
func (f Fingerprints) Has(text string) bool {
	at := func(i int) uint32 { return binary.BigEndian.Uint32(f[fingerprintBytes*i:]) }
	hash := fingerprint(text, f.Len())
	i := sort.Search(f.Len(), func(i int) bool { return at(i) >= hash })
	return i < f.Len() && at(i) == hash
}

func fingerprint(text string, among int) uint32 {
	width := min(32, bits.Len(uint(among))+fingerprintPrecision)
	return uint32(xxhash.Sum64String(maskNumbers(nlu.FoldPhrase(text))) >> (64 - width))
}

// maskNumbers hides long numbers, since there are few enough of those to try them all.
func maskNumbers(text string) string {
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		return text
	}
	runes, run := []rune(text), 0
	for i, r := range runes {
		if !unicode.IsDigit(r) {
			run = 0
			continue
		}
		run++
		for j := 0; run >= secretDigits && j < secretDigits; j++ {
			runes[i-j] = '0'
		}
	}
	return string(runes)
}
