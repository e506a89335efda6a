package dataset

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

var (
	versionDirective = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^%YAML[ \t]+1\.2`) })
	// A doubled backslash is matched too, so that its second half starts no escape.
	surrogatePair = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
	})
	unicodeEscape = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\\\\|\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}`)
	})
)

// ParsableYAML rewrites what Rasa's YAML parser takes and ours does not: the directive "%YAML 1.2",
// and a character escaped as a surrogate pair. Every line keeps its number.
func ParsableYAML(text string) string {
	if strings.Contains(text, "%YAML") {
		text = versionDirective().ReplaceAllString(text, "%YAML 1.1")
	}
	if !strings.Contains(text, `\u`) {
		return text
	}
	return surrogatePair().ReplaceAllStringFunc(text, func(pair string) string {
		if pair == `\\` {
			return pair
		}
		return string(utf16.DecodeRune(hexRune(pair[2:6]), hexRune(pair[8:])))
	})
}

// hexRune is negative for digits that are too large for a character.
func hexRune(digits string) rune {
	n, err := strconv.ParseInt(digits, 16, 32)
	if err != nil {
		return -1
	}
	return rune(n)
}

func hasEscapes(text string) bool {
	return strings.Contains(text, `\u`) || strings.Contains(text, `\U`)
}

// expandEscapes turns "\u00e9" into its character in every scalar, as Rasa does in an ASCII file.
// Double quotes have done so already, and a regex has escapes of its own.
func expandEscapes(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Style&yaml.DoubleQuotedStyle == 0 && hasEscapes(node.Value) {
		node.Value = unicodeEscape().ReplaceAllStringFunc(node.Value, func(escape string) string {
			if r := hexRune(escape[2:]); utf8.ValidRune(r) && !isOdd(r) {
				return string(r)
			}
			return escape
		})
	}
	var patterns *yaml.Node
	if child(node, "regex") != nil {
		patterns = child(node, "examples")
	}
	for _, inner := range node.Content {
		if inner != patterns {
			expandEscapes(inner)
		}
	}
}
