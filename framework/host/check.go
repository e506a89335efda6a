package host

import (
	"context"

	"github.com/nluhost/nluhost/framework/internal/conformance"
	"github.com/nluhost/nluhost/framework/nlu"
)

// CheckResult is the outcome of one of Check's checks.
type CheckResult = conformance.Result

// Check runs the conformance suite on a plugin, and reports each check as it ends. Options have the
// form NAME=VALUE, and nil data means a small sample. Failed checks are not errors.
func (h *Host) Check(
	ctx context.Context, plugin string, options []string, data *nlu.Dataset, report func(CheckResult),
) error {
	command, err := h.command(plugin)
	if err != nil {
		return err
	}
	suite := conformance.Suite{
		Command: command, Settings: options, Data: data, Options: h.options(),
	}
	return suite.Run(ctx, report)
}
