// Package subword cuts text into the pieces that a pretrained encoder knows, as a Hugging Face tokenizer.json
// prescribes: WordPiece for BERT and its kin, Unigram for XLM-R. The ids equal those of Hugging Face's tokenizers,
// quirks included, since those are what the encoders were trained on.
//
// No Go library serves. sugarme/tokenizer 0.3.0 gets accents, Hangul and Devanagari wrong, and does 200 sentences a
// second in Unigram. gomlx/go-huggingface 0.4.41 lacks SentencePiece's normaliser, needs Go 1.27, and takes 0.9 s to
// load a multilingual vocabulary. Here Compile does that work once, and Open reads its result in place.
package subword

import (
	"sync"
	"unicode/utf8"
)

// A Piece is an entry of the vocabulary, and the code points of the unchanged text that it came from. End is exclusive.
// Pieces overlap where one character gives several, and a character that the normaliser drops may belong to none.
type Piece struct{ ID, Start, End int32 }

// A Tokenizer cuts text into pieces. It is safe for concurrent use.
type Tokenizer struct {
	settings
	vocabulary      trie
	continuation    node   // WordPiece: where the vocabulary's prefix, ##, leads
	scores          []byte // Unigram: each id's log probability, a float64
	charsMap        charsMap
	rawAdded        addedTokens // sought before normalising
	normalizedAdded addedTokens // sought after it
}

// Ends returns the ids that go before and after a text's pieces: [CLS] and [SEP], or <s> and </s>.
func (t *Tokenizer) Ends() (first, last int32) { return int32(t.First), int32(t.Last) }

// Size is above every id that t gives.
func (t *Tokenizer) Size() int { return int(t.IDs) }

// Unknown returns the id of what the vocabulary cannot spell.
func (t *Tokenizer) Unknown() int32 { return int32(t.UnknownID) }

// Append appends all the pieces of text to dst, without the Ends. Their Start never decreases.
// A byte that is not UTF-8 counts as one U+FFFD, as it does in a range loop.
func (t *Tokenizer) Append(dst []Piece, text string) []Piece {
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	s := scratches.Get().(*scratch)
	s.raw = append(s.raw[:0], text...)
	at := int32(0)
	for rest := s.raw; len(rest) > 0; {
		added := t.rawAdded.find(rest)
		t.normalize(s, rest[:added.before], at)
		dst = t.appendNormalized(dst, s)
		if !added.found {
			break
		}
		start := at + int32(runeCount(rest[:added.start]))
		end := start + int32(runeCount(rest[added.start:added.end]))
		dst = append(dst, Piece{t.checked(added.id), start, end})
		at = end + int32(runeCount(rest[added.end:added.after]))
		rest = rest[added.after:]
	}
	if len(text) <= maxPooledText {
		scratches.Put(s)
	}
	return dst
}

// normalize sets s.normalized from text, whose first code point is number at.
func (t *Tokenizer) normalize(s *scratch, text []byte, at int32) {
	s.normalized.reset()
	if t.Precompiled {
		t.charsMap.normalize(&s.normalized, text, at)
	} else {
		t.Bert.normalize(s, text, at)
	}
	t.Spaces.normalize(s)
}

func (t *Tokenizer) appendNormalized(dst []Piece, s *scratch) []Piece {
	for rest := s.normalized; len(rest.bytes) > 0; {
		added := t.normalizedAdded.find(rest.bytes)
		if t.Unigram {
			dst = t.appendUnigram(dst, rest.slice(0, added.before), s)
		} else {
			dst = t.appendWordPiece(dst, rest.slice(0, added.before))
		}
		if !added.found {
			break
		}
		dst = append(dst, rest.piece(t.checked(added.id), added.start, added.end))
		rest = rest.slice(added.after, len(rest.bytes))
	}
	return dst
}

// checked keeps a damaged trie's ids below Size.
func (t *Tokenizer) checked(id uint32) int32 {
	if id >= t.IDs {
		return t.Unknown()
	}
	return int32(id)
}

// scratch holds the buffers of one call of Append.
type scratch struct {
	raw        []byte
	normalized aligned
	spare      aligned
	decomposed [3 * utf8.UTFMax]byte
	marks      []mark
	word       aligned
	lattice    []latticeNode
}

// maxPooledText is the length in bytes past which a text's buffers are not worth keeping.
const maxPooledText = 64 << 10

var scratches = sync.Pool{New: func() any { return new(scratch) }}
