// Package split names the parts of a corpus, tells them from the names of files, and divides examples into them.
package split

import (
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Name names a part of a corpus.
type Name string

// The splits that can be asked for. The zero Name acts as All.
const (
	Train Name = "train"
	Dev   Name = "dev"
	Test  Name = "test"
	All   Name = "all"
)

// OutOfScope is put before the split of CLINC's rows that no intent covers.
const OutOfScope = "oos_"

// Named returns the split that a word stands for, or "".
func Named(word string) Name {
	switch strings.TrimSuffix(strings.TrimSuffix(nlu.Fold(strings.TrimSpace(word)), "set"), "data") {
	case "train", "training":
		return Train
	case "dev", "devel", "development", "val", "valid", "validation":
		return Dev
	case "test", "tests", "testing", "testa", "testb", "eval", "evaluation", "holdout", "heldout":
		return Test
	}
	return ""
}

// OfRows is Named for CLINC's names too, such as "oos_val".
func OfRows(name string) Name {
	inScope := strings.TrimPrefix(name, OutOfScope)
	if split := Named(inScope); split != "" {
		return Name(strings.TrimSuffix(name, inScope)) + split
	}
	return ""
}
