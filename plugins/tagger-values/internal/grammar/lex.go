package grammar

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxDigits is the most digits that a JSON number is sure to keep.
const maxDigits = 15

// longestCapitals is the length of the longest word that a rule can ask for in capitals.
const longestCapitals = 3

type class uint8

const (
	space class = iota
	letters
	digits
	mark
	address
)

// Atom is a run of letters, a run of digits, one other character, or a whole email address or URL.
// The host's tokens will not do, as they vary with the config.
type Atom struct {
	// Start and End count code points, From and To bytes.
	Start, End, From, To int
	// Inside is set if a cut before this atom would fall inside a word or a code, such as "AB-12".
	Inside bool
	// Vouched may be set between Lex and Parse. Rules marked +doubt apply only to such atoms.
	Vouched bool

	class class
	// padded is set for digits that start with a needless zero.
	padded  bool
	symbols [2]symbol
	// decimalAtoms is the length of the number with separators that ends here, and decimal its value.
	decimalAtoms    int32
	number, decimal float64
}

// IsMark reports whether the atom is punctuation or a symbol.
func (a *Atom) IsMark() bool { return a.class == mark }

// In these scripts a word need not end before a number, so each character stands alone, as a mark does.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

const firstUnspaced = 0x0E00

func classAt(text string, i int) (class, int) {
	switch b := text[i]; {
	case b|0x20-'a' < 26:
		return letters, 1
	case b-'0' < 10:
		return digits, 1
	case b <= ' ':
		return space, 1
	case b < utf8.RuneSelf:
		return mark, 1
	}
	switch r, size := utf8.DecodeRuneInString(text[i:]); {
	case r == 'º': // a letter to Unicode, but typed for a degree sign
		return mark, size
	case unicode.IsDigit(r):
		return digits, size
	case r >= firstUnspaced && unicode.In(r, unspaced...):
		return mark, size
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return letters, size
	case unicode.IsSpace(r) || unicode.Is(unicode.Cf, r):
		return space, size
	default:
		return mark, size
	}
}

func (g *Grammar) lex(atoms []Atom, text string) []Atom {
	// No address starts before this byte.
	searched := len(text)
	if strings.IndexByte(text, '.') >= 0 || strings.IndexByte(text, ':') >= 0 {
		searched = 0
	}
	joined := false
	for i, point := 0, 0; i < len(text); {
		class, size := classAt(text, i)
		if class == space {
			i, point = i+size, point+1
			continue
		}
		atoms = append(atoms, Atom{Start: point, From: i, class: class})
		a := &atoms[len(atoms)-1]
		if class != mark && i >= searched {
			var length int
			a.symbols[0], length = findAddress(text[i:])
			searched = i + length
			if a.symbols[0] != 0 {
				a.class, size = address, length
				point += utf8.RuneCountInString(text[i:searched]) - 1
			}
		}
		i, point = i+size, point+1
		for (a.class == letters || a.class == digits) && i < len(text) {
			class, size = classAt(text, i)
			if class != a.class {
				break
			}
			i, point = i+size, point+1
		}
		a.To, a.End = i, point
		g.name(a, text[a.From:i])
		if n := len(atoms); n > 1 && atoms[n-2].class == digits && a.class == digits {
			joined = true // perhaps by a space between groups
		} else if n > 1 && atoms[n-2].To == a.From {
			joined = true
			if before := &atoms[n-2]; before.class == mark || before.class == letters {
				before.symbols[1] = g.tight[before.symbols[0]]
			}
		}
		if a.class == letters && a.symbols[0] == 0 {
			before := len(atoms)
			atoms = g.split(atoms, text)
			joined = joined || len(atoms) > before
		}
	}
	if joined {
		g.bind(atoms, text)
		g.decimals(atoms, text)
	}
	return atoms
}

// name gives an atom its symbols.
func (g *Grammar) name(a *Atom, word string) {
	var lower [24]byte
	switch {
	case a.class == address:
	case a.class == digits:
		if len(word) > a.End-a.Start {
			word = Digits(word)
		}
		a.padded = word[0] == '0' && len(word) > 1
		if len(word) <= maxDigits {
			n, _ := strconv.ParseInt(word, 10, 64) // so few digits always parse
			a.number = float64(n)
			if !a.padded {
				a.symbols[0] = symInt
			}
		}
		if len(word) <= 4 {
			a.symbols[1] = symD1 + symbol(len(word)-1)
		}
	case a.class == letters && len(word) == a.End-a.Start && len(word) <= len(lower):
		if word[len(word)-1] < 'a' && len(word) <= longestCapitals {
			a.symbols[0] = g.words[word]
		}
		for i := range len(word) {
			lower[i] = word[i] | 0x20
		}
		if a.symbols[0] == 0 {
			a.symbols[0] = g.words[string(lower[:len(word)])]
		}
	default:
		a.symbols[0] = g.words[fold(word)]
	}
}

// bind marks the atoms that continue a word or a code.
func (g *Grammar) bind(atoms []Atom, text string) {
	for i := 1; i < len(atoms); i++ {
		left, a := &atoms[i-1], &atoms[i]
		switch {
		case left.To != a.From || left.class == mark:
		case a.class != mark:
			last := i+1 == len(atoms) || atoms[i+1].From != a.To || atoms[i+1].class == mark
			a.Inside = !last || left.class != digits || !slices.Contains(g.units, a.symbols[0])
		case i+1 < len(atoms) && atoms[i+1].From == a.To && atoms[i+1].class != mark:
			right := &atoms[i+1]
			a.Inside = binds(text[a.From:a.To], left, right, text)
			right.Inside = a.Inside
		}
	}
}

// binds reports whether a mark with no space around it makes one thing of its neighbours.
func binds(mark string, left, right *Atom, text string) bool {
	switch mark {
	case "-", "‐", "‑":
		// "5-star" counts something; "one-way", "12-AB" and "4711-abc" do not.
		return left.class != digits || left.End-left.Start > 2 ||
			right.class != letters || right.End-right.Start < 3 || text[right.From] < 'a'
	case "_", "@", "^", "\\":
		return true
	case ".", "/", "+":
		return left.class == digits || right.class == digits
	case ",", ":", "٫", "٬":
		return left.class == digits && right.class == digits
	case "'", "’":
		return left.class == digits
	}
	return false
}
