package subword

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	metaspace      = '▁' // begins every word
	unknownPenalty = 10  // how far SentencePiece puts an unknown character's score below the worst piece's
	scoreBytes     = 8
)

// appendUnigram splits text into words, as WhitespaceSplit and then Metaspace do, and spells each.
func (t *Tokenizer) appendUnigram(dst []Piece, text aligned, s *scratch) []Piece {
	s.word.reset()
	for i := 0; i < len(text.bytes); {
		r, size := utf8.DecodeRune(text.bytes[i:])
		switch origin := text.origins[i]; {
		case !t.KeepsSpaces && unicode.IsSpace(r):
			dst = t.appendViterbi(dst, s)
			s.word.reset()
		case r == ' ' || r == metaspace:
			dst = t.appendViterbi(dst, s)
			s.word.reset()
			s.word.addRune(metaspace, origin)
		default:
			if len(s.word.bytes) <= len(string(metaspace)) { // a word starts at its first character, not at the space
				s.word.reset()
				s.word.addRune(metaspace, origin)
			}
			s.word.add(text.bytes[i:i+size], origin)
		}
		i += size
	}
	return t.appendViterbi(dst, s)
}

// A latticeNode is the last piece of the best spelling of a word up to some byte.
type latticeNode struct {
	score  float64 // of the whole spelling
	id     int32
	length int32 // in bytes; 0 until a spelling is found
}

// offer keeps the earlier of two spellings that tie.
func (n *latticeNode) offer(score float64, id int32, length int) {
	if n.length == 0 || score > n.score {
		*n = latticeNode{score, id, int32(length)}
	}
}

// appendViterbi appends the most probable spelling of s.word. Unknown characters in a row become one piece.
func (t *Tokenizer) appendViterbi(dst []Piece, s *scratch) []Piece {
	word := s.word.bytes
	s.lattice = append(s.lattice[:0], make([]latticeNode, len(word)+1)...)
	lattice, root := s.lattice, t.vocabulary.root()
	for start := 0; start < len(word); {
		_, size := utf8.DecodeRune(word[start:])
		sofar, known, n := lattice[start].score, false, root
		for i, b := range word[start:min(len(word), start+maxTokenBytes)] {
			next, isKey := t.vocabulary.step(n, b)
			if next == nowhere {
				break
			}
			if isKey {
				id := t.checked(t.vocabulary.value(next))
				lattice[start+i+1].offer(sofar+t.score(id), id, i+1)
				known = known || i+1 == size
			}
			n = next
		}
		if !known {
			lattice[start+size].offer(sofar+t.UnknownScore, t.Unknown(), size)
		}
		start += size
	}

	before := len(dst)
	for end := len(word); end > 0; end -= int(lattice[end].length) {
		piece := s.word.piece(lattice[end].id, end-int(lattice[end].length), end)
		if last := len(dst) - 1; last >= before && piece.ID == t.Unknown() && dst[last].ID == piece.ID {
			dst[last].Start = piece.Start
		} else {
			dst = append(dst, piece)
		}
	}
	slices.Reverse(dst[before:])
	return dst
}

func (t *Tokenizer) score(id int32) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(t.scores[int(id)*scoreBytes:]))
}
