package subword

import "unicode/utf8"

// span is a range of code points of the unchanged text.
type span struct{ start, end int32 }

// aligned is normalised text that remembers where each of its bytes came from.
type aligned struct {
	bytes   []byte
	origins []span
}

func (a *aligned) reset() { a.bytes, a.origins = a.bytes[:0], a.origins[:0] }

func (a *aligned) addByte(b byte, origin span) {
	a.bytes = append(a.bytes, b)
	a.origins = append(a.origins, origin)
}

func (a *aligned) add(text []byte, origin span) {
	for _, b := range text {
		a.addByte(b, origin)
	}
}

func (a *aligned) addRune(r rune, origin span) {
	var encoded [utf8.UTFMax]byte
	a.add(utf8.AppendRune(encoded[:0], r), origin)
}

func (a *aligned) slice(from, to int) aligned { return aligned{a.bytes[from:to], a.origins[from:to]} }

// piece returns the piece that stands for the bytes from:to, of which there is at least one.
func (a *aligned) piece(id int32, from, to int) Piece {
	return Piece{id, a.origins[from].start, a.origins[to-1].end}
}
