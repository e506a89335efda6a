package grammar

// numeral is a number that is written with separators.
type numeral struct {
	// last is its last atom.
	last int
	n    float64
	// digits counts all its digits, and places those after the decimal mark.
	digits, places int
	grouped        bool
}

// decimals finds the numbers that are written with separators. The locale's decimal mark decides
// what "1,250" is. A number that can only be another locale's, such as "1.250,50", is read too.
func (g *Grammar) decimals(atoms []Atom, text string) {
	other := ","
	if g.decimal == other {
		other = "."
	}
	for i := 0; i < len(atoms); i++ {
		if atoms[i].class != digits {
			continue
		}
		found, foreign := readNumeral(atoms, text, i, g.decimal), readNumeral(atoms, text, i, other)
		// Keyboards and programs write "1.5" everywhere, but "1,5" may be a list.
		if foreign.last > found.last && foreign.places > 0 && (foreign.grouped || other == ".") {
			found = foreign
		}
		if found.last > i && found.digits <= maxDigits {
			atoms[found.last].decimalAtoms, atoms[found.last].decimal = int32(found.last-i+1), found.n
		}
		i = found.last
	}
}

func readNumeral(atoms []Atom, text string, first int, decimal string) numeral {
	a := &atoms[first]
	found := numeral{last: first, n: a.number, digits: a.End - a.Start}
	if found.digits <= 3 && a.number > 0 && !a.padded {
		found = readGroups(atoms, text, found, decimal)
	}
	if separator, next := digitsAfter(atoms, text, found.last); separator == decimal || separator == "٫" {
		found.last, found.places = next, atoms[next].End-atoms[next].Start
		scale := 1.0
		for range found.places {
			scale *= 10
		}
		found.n, found.digits = (found.n*scale+atoms[next].number)/scale, found.digits+found.places
	}
	return found
}

// readGroups adds the groups of three digits that follow, and those of two before them in India's "12,34,567".
func readGroups(atoms []Atom, text string, found numeral, decimal string) numeral {
	group, next := digitsAfter(atoms, text, found.last)
	switch group {
	case ".", ",":
		if group == decimal {
			return found
		}
	case " ":
		// Where a comma makes groups, "2 500" may be two numbers, but "2 000" is not.
		if decimal == "." && !atoms[next].padded {
			return found
		}
	case "'", "’", "٬", "\u00a0", "\u2009", "\u202f":
	default:
		return found
	}
	for so, separator := found, group; separator == group && so.digits <= maxDigits; {
		a := &atoms[next]
		switch length := a.End - a.Start; {
		case length == 3:
			so = numeral{last: next, n: so.n*1000 + a.number, digits: so.digits + 3, grouped: true}
			found = so
		case length == 2 && group == "," && !found.grouped && found.digits <= 2:
			so.n, so.digits = so.n*100+a.number, so.digits+2
		default:
			return found
		}
		separator, next = digitsAfter(atoms, text, next)
	}
	return found
}

// digitsAfter returns the next run of digits, if at most a mark lies between, and the text that parts them.
func digitsAfter(atoms []Atom, text string, i int) (separator string, next int) {
	next = i + 1
	if next < len(atoms) && atoms[next].class == mark {
		next++
	}
	if next >= len(atoms) || atoms[next].class != digits {
		return "", i
	}
	return text[atoms[i].To:atoms[next].From], next
}
