package formats

import (
	"strings"
	"unicode"
)

// guard puts an apostrophe before a cell that a spreadsheet would take for a formula, a number or a date.
func guard(cell string) string {
	if needsGuard(cell) {
		return "'" + cell
	}
	return cell
}

func unguard(cell string) string {
	if bare, ok := strings.CutPrefix(cell, "'"); ok && needsGuard(bare) {
		return bare
	}
	return cell
}

func needsGuard(cell string) bool {
	cell = strings.ToLower(strings.TrimLeftFunc(cell, func(r rune) bool { return r == '\'' || unicode.IsSpace(r) }))
	if strings.IndexAny(cell, "=+-@＝＋－＠") == 0 || cell == "true" || cell == "false" {
		return true
	}
	for word := range strings.FieldsFuncSeq(cell, func(r rune) bool { return !unicode.IsLetter(r) }) {
		const months = " january february march april may june july august september october november december"
		if word != "e" && word != "am" && word != "pm" && (len(word) < 3 || !strings.Contains(months, " "+word)) {
			return false
		}
	}
	return strings.ContainsAny(cell, "0123456789")
}
