package supervisor

import (
	"testing"

	"github.com/nluhost/nluhost/framework/pluginpb"
)

func TestAccepts(t *testing.T) {
	for _, c := range []struct {
		own     string
		accepts []string
		written string
		want    bool
	}{
		{"1.4.0", nil, "1.0.0", true},
		{"v1.4.0-rc1", nil, "1", true},
		{"2.0.0", nil, "1.0.0", false},
		{"1.0.0", nil, "10.0.0", false},
		{"2.0.0", []string{"1", "2"}, "1.9.3", true},
		{"1.3.0", []string{"1.2"}, "1.2.7", true},
		{"1.3.0", []string{"1.2"}, "1.20.0", false},
		{"1.3.0", []string{"1.2"}, "1.3.0", true},
		{"nightly", nil, "stable", false},
	} {
		if got := Accepts(&pluginpb.Description{Version: c.own, Accepts: c.accepts}, c.written); got != c.want {
			t.Errorf("%s, accepting %v, given the state of %s: got %v", c.own, c.accepts, c.written, got)
		}
	}
}
