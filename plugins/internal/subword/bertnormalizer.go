package subword

import (
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// bertNormalizer is Hugging Face's BertNormalizer. With nothing set, it leaves text as it is.
type bertNormalizer struct{ Clean, SpaceIdeographs, StripAccents, Lowercase bool }

// A mark is a combining character that outlasts the stripping of accents, and awaits canonical ordering.
type mark struct {
	r      rune
	class  uint8
	origin span
}

// normalize appends text, whose first code point is number at, to s.normalized.
func (n bertNormalizer) normalize(s *scratch, text []byte, at int32) {
	for i := 0; i < len(text); at++ {
		origin := span{at, at + 1}
		if b := text[i]; ' ' <= b && b <= '~' && len(s.marks) == 0 {
			if n.Lowercase && 'A' <= b && b <= 'Z' {
				b += 'a' - 'A'
			}
			s.normalized.addByte(b, origin)
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		i += size
		switch {
		case n.Clean && (r == '\t' || r == '\n' || r == '\r'):
			n.add(s, ' ', origin)
		case n.Clean && (r == utf8.RuneError || isControl(r)):
		case n.Clean && unicode.IsSpace(r):
			n.add(s, ' ', origin)
		case n.SpaceIdeographs && unicode.Is(ideographs, r):
			n.add(s, ' ', origin)
			n.add(s, r, origin)
			n.add(s, ' ', origin)
		default:
			n.add(s, r, origin)
		}
	}
	s.flushMarks()
}

// add strips r of its accents, which is to drop the nonspacing marks from its NFD, and lowers its case.
// It decomposes a character at a time because norm.NFD reports no offsets, and breaks up long runs of marks.
func (n bertNormalizer) add(s *scratch, r rune, origin span) {
	if !n.StripAccents || r < utf8.RuneSelf || !unicode.Is(unicode9, r) {
		s.flushMarks()
		n.addCased(&s.normalized, r, origin)
		return
	}
	parts := utf8.AppendRune(s.decomposed[:0], r)
	if firstSyllable <= r && r <= lastSyllable {
		parts = appendJamo(parts[:0], r)
	} else if decomposition := norm.NFD.Properties(parts).Decomposition(); decomposition != nil {
		parts = decomposition
	}
	for len(parts) > 0 {
		part, size := utf8.DecodeRune(parts)
		class := norm.NFD.Properties(parts).CCC()
		parts = parts[size:]
		if class == 0 {
			s.flushMarks()
		}
		switch {
		case isNonspacingMark(part):
		case class == 0:
			n.addCased(&s.normalized, part, origin)
		default:
			s.marks = append(s.marks, mark{part, class, origin})
		}
	}
}

func (n bertNormalizer) addCased(out *aligned, r rune, origin span) {
	switch {
	case !n.Lowercase:
		out.addRune(r, origin)
	case r == 'İ': // the one capital whose lower case is two characters
		out.add([]byte("i\u0307"), origin)
	default:
		out.addRune(toLower(r), origin)
	}
}

// flushMarks writes the waiting marks in canonical order. They share one origin, so that origins stay in order.
func (s *scratch) flushMarks() {
	if len(s.marks) == 0 {
		return
	}
	origin := span{s.marks[0].origin.start, s.marks[len(s.marks)-1].origin.end}
	slices.SortStableFunc(s.marks, func(a, b mark) int { return cmp.Compare(a.class, b.class) })
	for _, m := range s.marks {
		s.normalized.addRune(m.r, origin)
	}
	s.marks = s.marks[:0]
}
