package classes

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/plugins/internal/lexicon"
)

// calendarWords are the English words of dates and small numbers.
var calendarWords = strings.Fields(`monday tuesday wednesday thursday friday saturday sunday weekend
	january february march april may june july august september october november december
	today tomorrow tonight yesterday morning afternoon evening night noon midnight
	one two three four five six seven eight nine ten eleven twelve twenty thirty`)

// isPlainlyValues is true of a class that a featurizer names, of names with capitals, of dates and numbers, and of
// one that mostly comes in pairs, as the ends of a journey do. Most other classes of a real log are only nouns.
func (c *Class) isPlainlyValues(mentions []mention) bool {
	const mostly, pairedShare, minPairedMembers, capitalsOneIn = 0.7, 0.35, 5, 5
	var dated, named float64
	var others, otherCapitals int
	for _, m := range mentions {
		own := m.pieces[m.at]
		isDated := func(word string) bool { return word == lexicon.Number || slices.Contains(calendarWords, word) }
		if slices.ContainsFunc(c.Members[own.member].words, isDated) {
			dated++
		}
		if own.first > 0 && lexicon.IsCapitalised(m.Tokens[own.first].Text) {
			named++
		}
		for _, p := range m.pieces[1:min(len(m.pieces), maxPieces)] {
			if p.class != own.class {
				others++
				if lexicon.IsCapitalised(m.Tokens[p.first].Text) {
					otherCapitals++
				}
			}
		}
	}
	all := float64(len(mentions))
	// Where many words have capitals, as in German, they do not mark names.
	return c.Named || dated > mostly*all || named > mostly*all && capitalsOneIn*otherCapitals <= others ||
		len(c.Members) >= minPairedMembers && float64(countRanks(mentions)[rankLater]) > pairedShare*all
}
