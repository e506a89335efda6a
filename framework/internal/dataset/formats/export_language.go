package formats

import (
	"fmt"
	"slices"
	"strings"
)

// BaseLanguage gives "pt" for "pt-BR" or "pt_BR".
func BaseLanguage(tag string) string {
	base, _, _ := strings.Cut(languageTag(tag), "-")
	return base
}

// chooseLanguage returns the one of an export's languages to read, as the export spells it: the wanted one, else
// the usual one, else the first. A language stands for its regions, and they for it.
func (f *File) chooseLanguage(languages []string, usual string) string {
	chosen := languages[0]
	for _, want := range []string{usual, f.Language} {
		same := func(tag string) bool { return strings.EqualFold(languageTag(tag), languageTag(want)) }
		akin := func(tag string) bool { return BaseLanguage(tag) == BaseLanguage(want) }
		if i := slices.IndexFunc(languages, same); want != "" && i >= 0 {
			chosen = languages[i]
		} else if i := slices.IndexFunc(languages, akin); want != "" && i >= 0 && !akin(chosen) {
			chosen = languages[i]
		}
	}
	if len(languages) > 1 {
		f.Notes = append(f.Notes, fmt.Sprintf("%s: using %s of the languages %s; for another, add @LANGUAGE to the path",
			f.Name, chosen, strings.Join(languages, ", ")))
	}
	return chosen
}
