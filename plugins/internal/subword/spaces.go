package subword

import (
	"bytes"
	"unicode"
)

// spaceNormalizer is the Strip and the Replace with which transformers 4 follows a Precompiled normaliser.
type spaceNormalizer struct {
	StripRight bool
	Run        rune // what two or more spaces become; 0 leaves them
}

func (n spaceNormalizer) normalize(s *scratch) {
	text := s.normalized
	if n.StripRight {
		text = text.slice(0, len(bytes.TrimRightFunc(text.bytes, unicode.IsSpace)))
	}
	if n.Run == 0 {
		s.normalized = text
		return
	}
	s.spare.reset()
	for i := 0; i < len(text.bytes); {
		if run := len(text.bytes[i:]) - len(bytes.TrimLeft(text.bytes[i:], " ")); run > 1 {
			s.spare.addRune(n.Run, span{text.origins[i].start, text.origins[i+run-1].end})
			i += run
		} else {
			s.spare.addByte(text.bytes[i], text.origins[i])
			i++
		}
	}
	s.normalized, s.spare = s.spare, text
}
