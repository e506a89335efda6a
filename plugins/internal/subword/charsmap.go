package subword

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// charsMap is the Precompiled normaliser: SentencePiece's table of replacements, mostly those of NFKC.
type charsMap struct {
	trie         trie   // from what is replaced to an offset in replacements
	replacements []byte // each ends with a NUL
}

const (
	maxReplacementBytes = 64 // NFKC's longest has 33
	maxClusterBytes     = 5  // Hugging Face looks up a longer grapheme cluster a character at a time
)

// openCharsMap reads the trie's length, the trie and the replacements.
func openCharsMap(blob []byte) (charsMap, error) {
	units, replacements, ok := cutSection(blob)
	if !ok {
		return charsMap{}, errors.New("precompiled_charsmap is cut short")
	}
	return charsMap{units, replacements}, nil
}

// check finds what lookup would have to pass over in silence.
func (m charsMap) check() error {
	if len(m.trie)%unitBytes != 0 || !utf8.Valid(m.replacements) || !bytes.HasSuffix(m.replacements, []byte{0}) {
		return errors.New("precompiled_charsmap is damaged")
	}
	for replacement := range bytes.SplitSeq(m.replacements, []byte{0}) {
		if len(replacement) > maxReplacementBytes {
			return fmt.Errorf("precompiled_charsmap has a replacement of over %d bytes", maxReplacementBytes)
		}
	}
	return nil
}

// lookup returns the replacement for the shortest prefix of text that has one.
// SentencePiece takes the longest and keeps the rest of text, but Hugging Face does neither.
func (m charsMap) lookup(text []byte) (replacement []byte, ok bool) {
	n := m.trie.root()
	for _, b := range text {
		next, isKey := m.trie.step(n, b)
		if isKey {
			rest := m.replacements[min(int(m.trie.value(next)), len(m.replacements)):]
			replacement, _, ok = bytes.Cut(rest[:min(len(rest), maxReplacementBytes+1)], []byte{0})
			return replacement, ok
		}
		n = next
	}
	return nil, false
}

// normalize appends text, whose first code point is number at, to out.
func (m charsMap) normalize(out *aligned, text []byte, at int32) {
	root := m.trie.root()
	for len(text) > 0 {
		b := text[0]
		if b < utf8.RuneSelf && b != '\r' && (len(text) == 1 || text[1] < utf8.RuneSelf) { // a cluster by itself
			if _, isKey := m.trie.step(root, b); !isKey {
				out.addByte(b, span{at, at + 1})
				text, at = text[1:], at+1
				continue
			}
		}
		clusters := graphemes.FromBytes(text)
		clusters.Next()
		cluster := clusters.Value()
		at = m.addCluster(out, cluster, at)
		text = text[len(cluster):]
	}
}

// addCluster returns the number of the code point after the cluster.
func (m charsMap) addCluster(out *aligned, cluster []byte, at int32) int32 {
	if len(cluster) <= maxClusterBytes {
		if replacement, ok := m.lookup(cluster); ok {
			end := at + int32(runeCount(cluster))
			out.add(replacement, span{at, end})
			return end
		}
	}
	for ; len(cluster) > 0; at++ {
		_, size := utf8.DecodeRune(cluster)
		replacement, ok := m.lookup(cluster[:size])
		if !ok {
			replacement = cluster[:size]
		}
		out.add(replacement, span{at, at + 1})
		cluster = cluster[size:]
	}
	return at
}
