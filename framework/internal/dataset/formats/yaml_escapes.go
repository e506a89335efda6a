package formats

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/yamlpos"
)

// A doubled backslash is matched too, so that its second half starts no escape.
var unicodeEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\\\|\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}`)
})

func hasEscapes(text string) bool {
	return strings.Contains(text, `\u`) || strings.Contains(text, `\U`)
}

// expandEscapes turns "\u00e9" into its character in every scalar, as Rasa does in an ASCII file.
// Double quotes have done so already, and a regex has escapes of its own.
func expandEscapes(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Style&yaml.DoubleQuotedStyle == 0 && hasEscapes(node.Value) {
		node.Value = unicodeEscape().ReplaceAllStringFunc(node.Value, func(escape string) string {
			n, err := strconv.ParseInt(escape[2:], 16, 32)
			if r := rune(n); err == nil && utf8.ValidRune(r) && !isOdd(r) {
				return string(r)
			}
			return escape
		})
	}
	var patterns *yaml.Node
	if yamlpos.Child(node, "regex") != nil {
		patterns = yamlpos.Child(node, "examples")
	}
	for _, inner := range node.Content {
		if inner != patterns {
			expandEscapes(inner)
		}
	}
}
