package redact

import (
	"bytes"
	"crypto/hmac"
	cryptorand "crypto/rand"
	"crypto/sha256"
	"math/rand/v2"
	"unicode"
)

var key = []byte(cryptorand.Text())

// standIn overwrites the letters and digits of a match. Its punctuation, its case and its digits' script stay.
func (m match) standIn(text []rune, series *Series) {
	shape := shadow(string(text))
	code := only(string(shape), isAlphanumeric)
	random := series.source(text)
	for i := m.kept(code); i < len(code)-m.keptLast(shape); i++ {
		if isDigit(code[i]) {
			code[i] = '0' + byte(random.IntN(10))
		} else {
			code[i] = 'a' + byte(random.IntN(26))
		}
	}
	m.mend(code)
	for i, r := range text {
		if !isAlphanumeric(shape[i]) {
			continue
		}
		switch c := rune(code[0]); {
		case isDigit(code[0]):
			text[i] = r - digitValue(r) + c - '0'
		case unicode.IsUpper(r):
			text[i] = unicode.ToUpper(c)
		default:
			text[i] = c
		}
		code = code[1:]
	}
}

// source is seeded by the text's letters and digits: through the process's key, or by their place in a series.
func (r *Series) source(text []rune) *rand.Rand {
	mac := hmac.New(sha256.New, key)
	for _, c := range text {
		if isAlphanumeric(plain(c)) {
			mac.Write([]byte(string(unicode.ToLower(c))))
		}
	}
	sum := [sha256.Size]byte(mac.Sum(nil))
	if r == nil {
		return rand.New(rand.NewChaCha8(sum))
	}
	if r.places[sum] == 0 {
		r.places[sum] = uint64(len(r.places) + 1)
	}
	return rand.New(rand.NewPCG(r.places[sum], 0))
}

// kept is how many letters and digits stay at the start, because they say what kind of thing it is.
func (m match) kept(code []byte) int {
	switch m.kind {
	case iban:
		return 2
	case card:
		return 1
	case phone:
		return min(len(code)-len(bytes.TrimLeft(code, "0")), 2) + 1
	}
	return 0
}

// keptLast is the same for the end: an address keeps a short top-level domain.
func (m match) keptLast(shape []byte) int {
	if n := len(shape) - 1 - bytes.LastIndexByte(shape, '.'); m.kind == email && n <= len("info") {
		return n
	}
	return 0
}

// mend sets the check digits, so that what finds real numbers finds the stand-in.
func (m match) mend(code []byte) {
	switch last := len(code) - 1; m.kind {
	case card:
		code[last] = '0'
		code[last] += byte((10 - luhn(code)) % 10)
	case iban:
		code[2], code[3] = '0', '0'
		check := byte(98 - mod97(code))
		code[2], code[3] = '0'+check/10, '0'+check%10
	}
}
