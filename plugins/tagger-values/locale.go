package values

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/text/language"

	"github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
)

// locales has a folder of rules for each language.
//
//go:embed locales
var locales embed.FS

// noRulesError reports a language that has no folder in locales.
type noRulesError struct{ tag string }

func (e noRulesError) Error() string {
	folders, _ := locales.ReadDir("locales") // the folder is embedded
	names := make([]string, len(folders))
	for i, folder := range folders {
		names[i] = folder.Name()
	}
	return fmt.Sprintf("there are no rules for values in the language %q, only in: %s", e.tag, strings.Join(names, ", "))
}

// compileLocale returns the rules for a BCP 47 tag. A tag with no region gets its language's likeliest.
func compileLocale(tag string) (*grammar.Grammar, error) {
	parsed, err := language.Parse(tag)
	if err != nil {
		return nil, noRulesError{tag}
	}
	base, _, _ := parsed.Raw()
	region, _ := parsed.Region()
	folder := "locales/" + base.String()
	if _, err := locales.ReadDir(folder); err != nil {
		return nil, noRulesError{tag}
	}
	rules, err := fs.Sub(locales, folder)
	if err != nil {
		return nil, err
	}
	return grammar.Compile(rules, region.String(), goals[:])
}
