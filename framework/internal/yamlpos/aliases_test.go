package yamlpos

import (
	"errors"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestAliasesAreBoundedByWhatTheyStandFor(t *testing.T) {
	many := func(item string, n int) string { return "[" + strings.Repeat(item+",", n) + "]\n" }
	for text, line := range map[string]int{
		"a: &a [x, y]\nb: *a\n": 0,
		"a: &a [*a]\n":          1,
		"a: &a " + many("x", 1000) + "b: " + many("*a", 1000):             2,
		"a: &a " + strings.Repeat("x", 1<<20) + "\nb: " + many("*a", 100): 2,
	} {
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		if refusal, _ := errors.AsType[AliasError](new(Aliases).Expand(&document)); refusal.Line != line {
			t.Errorf("%.30q: refused at line %d, want %d", text, refusal.Line, line)
		}
	}
}
