// Package progress thins what is reported of many trainings.
package progress

import (
	"sync"

	"github.com/nluhost/nluhost/framework/sdk"
)

// WarningsOnce is for training many models on much the same data. It passes on each warning once,
// and no progress.
func WarningsOnce(report sdk.Reporter) sdk.Reporter {
	var seen sync.Map
	return func(e sdk.Event) {
		if _, again := seen.LoadOrStore(e.Warning, true); e.Warning != "" && !again {
			report.Warn(e.Warning)
		}
	}
}
