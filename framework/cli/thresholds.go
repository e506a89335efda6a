package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/config"
)

func addThresholdFlag(cmd *cobra.Command, entries *[]string) {
	cmd.Flags().StringArrayVar(entries, "threshold", nil,
		"fall back below this confidence, in place of the model's own: `[INTENT=]NUMBER`; may be repeated")
}

// readThresholds reads the values of --threshold.
func readThresholds(entries []string) (change config.FallbackChange, err error) {
	for _, entry := range entries {
		cut := strings.LastIndex(entry, "=")
		var value shareFlag
		if err := value.Set(entry[cut+1:]); err != nil || cut == 0 {
			return change, usageError(fmt.Sprintf("--threshold %s: give a number from 0 to 1, or INTENT=NUMBER", entry))
		}
		change.SetThreshold(entry[:max(cut, 0)], float64(value))
	}
	return change, nil
}

func changed(f host.Fallback, change config.FallbackChange) host.Fallback {
	return host.Fallback(change.Over(config.Fallback(f)))
}
