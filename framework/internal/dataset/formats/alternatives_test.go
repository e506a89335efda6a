package formats

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestWordingsMatchTheirPatternAndShowEveryChoice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var words []string
		// build gives a pattern, and the same as a regular expression.
		var build func(depth int) (string, string)
		build = func(depth int) (pattern, expression string) {
			words = append(words, fmt.Sprintf("w%d.", len(words)))
			pattern, expression = words[len(words)-1], regexp.QuoteMeta(words[len(words)-1])
			for range random.IntN(depth + 1) {
				p1, e1 := build(depth - 1)
				p2, e2 := build(depth - 1)
				if random.IntN(2) == 0 {
					pattern, expression = pattern+"("+p1+"|"+p2+")", expression+"("+e1+"|"+e2+")"
				} else {
					pattern, expression = pattern+"["+p1+"|"+p2+"]", expression+"("+e1+"|"+e2+")?"
				}
			}
			return pattern, expression
		}
		pattern, expression := build(2)
		texts := wordings(pattern, true)
		fits := regexp.MustCompile("^" + expression + "$").MatchString
		if i := slices.IndexFunc(texts, func(text string) bool { return !fits(text) }); i >= 0 {
			t.Fatalf("%s gave %s", pattern, texts[i])
		}
		for _, word := range words {
			if !strings.Contains(strings.Join(texts, " "), word) {
				t.Fatalf("%s never shows %s: %q", pattern, word, texts)
			}
		}
	}
}
