package split

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Mark is the split that a path's names mark.
type Mark struct {
	Split Name
	// Doubtful is set where the word may be a topic, as in "covid_test.yml".
	Doubtful bool
}

// neutralWords may stand beside a split in a name, and are no topic.
var neutralWords = []string{"data", "dataset", "set", "nlu", "examples", "split"}

// MarkOf reads a path below the folder that the user named. The outermost sure mark counts.
func MarkOf(relative string) Mark {
	var found Mark
	if Named(strings.TrimPrefix(filepath.Ext(relative), ".")) == "" {
		relative = strings.TrimSuffix(relative, filepath.Ext(relative))
	}
	for name := range strings.SplitSeq(filepath.ToSlash(relative), "/") {
		var mark Mark
		for _, word := range NameWords(name) {
			switch split := Named(word); {
			case split == "":
				mark.Doubtful = mark.Doubtful || !slices.Contains(neutralWords, word)
			case mark.Split == "":
				mark.Split = split
			case mark.Split == Train: // as in "train_booking_test.yml"
				mark = Mark{split, true}
			default:
				mark.Doubtful = true
			}
		}
		if mark.Split == "" {
			continue
		}
		if !mark.Doubtful {
			return mark
		}
		found = mark
	}
	return found
}

// MarkOfFile reads the name of a file that was given outright. Such a file is used whole, so the
// mark only tells `data check` which files to compare.
func MarkOfFile(path string) Mark {
	mark := MarkOf(filepath.Base(path))
	if mark.Split == "" {
		mark.Split = Named(filepath.Base(filepath.Dir(path)))
	}
	return mark
}

// NameWords cuts a name at everything but letters, and inside camelCase.
func NameWords(name string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range name {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		last = r
		if unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(spaced.String())
}
