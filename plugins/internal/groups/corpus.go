package groups

import (
	"fmt"
	"runtime/debug"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// Max is the most groups that can be asked for.
const Max = mixture.MaxGroups

// CheckNumber refuses a number of groups above most. Zero leaves the choice to the plugin.
func CheckNumber(wanted, most int) error {
	if wanted < 0 || wanted > most {
		return fmt.Errorf("there can be from 1 to %d groups, not %d", most, wanted)
	}
	return nil
}

// SaveMemory has garbage collected early while a large corpus is worked on. Nearly all of the heap stays in
// use, and by default the process would grow to twice that.
func SaveMemory(corpus *sdk.Corpus) (restore func()) {
	const largeCorpus, percent = 200_000, 15
	if len(corpus.Utterances) < largeCorpus {
		return func() {}
	}
	before := debug.SetGCPercent(percent)
	return func() { debug.SetGCPercent(before) }
}
