// Package plugintest runs the checks of `nluhost plugin check` inside a Go test:
//
//	func TestConformance(t *testing.T) {
//		plugintest.Run(t, plugin, "epochs=2")
//	}
//
// The plugin runs in the test's process, so coverage, the debugger and the race detector see it,
// but every call goes through the same encoding and the same scrutiny as the host's.
package plugintest

import (
	"testing"

	"github.com/nluhost/nluhost/framework/internal/conformance"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// Run checks a plugin on a small sample of data, and reports each check as a subtest.
// Options are written as for --set: NAME=VALUE, with the value in YAML.
func Run(t *testing.T, plugin sdk.Plugin, options ...string) {
	t.Helper()
	RunOn(t, plugin, nil, options...)
}

// RunOn is Run on data of your own, for a plugin that the sample leaves idle.
func RunOn(t *testing.T, plugin sdk.Plugin, data *nlu.Dataset, options ...string) {
	t.Helper()
	suite := conformance.Suite{Plugin: plugin, Data: data, Settings: options}
	err := suite.Run(t.Context(), func(r conformance.Result) {
		t.Run(r.Kind+"/"+r.Check, func(t *testing.T) {
			switch r.Status {
			case conformance.Failed:
				t.Errorf("%s\nfix: %s", r.Detail, r.Fix)
			case conformance.Skipped:
				t.Skip(r.Detail)
			}
		})
	})
	if err != nil {
		t.Fatal(err)
	}
}
