// Package suggest words the hint that follows a mistyped name.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// mostListed keeps a hint to a line or two.
const mostListed = 20

// Hint returns `did you mean "x"?` if a valid name is near the given one, and else lists them.
func Hint(name string, valid []string) string {
	if len(valid) == 0 {
		return "there are none to choose from"
	}
	valid = slices.Sorted(slices.Values(valid))
	best, least := "", max(2, len(name)/3)+1
	for _, v := range valid {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(v)); d < least {
			best, least = v, d
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	if len(valid) > mostListed {
		valid = append(valid[:mostListed], "...")
	}
	return "choose from " + strings.Join(valid, ", ")
}
