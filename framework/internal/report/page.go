// Package report writes results as pages that need no other file, no network and no script.
package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/version"
)

//go:embed *.html *.css
var templates embed.FS

// writePage fills the page shell with the template "body", which the named file defines.
func writePage(w io.Writer, file, title string, body any) error {
	funcs := template.FuncMap{"percent": Percent, "score": scorePercent, "name": name}
	page, err := template.New("page.html").Funcs(funcs).ParseFS(templates, "page.html", "page.css", file)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{"Title": title, "Version": version.String(), "Body": body})
}

// Percent shows a share from 0 to 1.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// scorePercent has the digits that the terminal shows: 94.99% does not meet a limit of 95%.
func scorePercent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

var breaks = strings.NewReplacer("_", "_<wbr>", "/", "/<wbr>", ".", ".<wbr>", ":", ":<wbr>", "+", "+<wbr>")

// name shows a user's name for something, which may break between its parts and keeps its own direction.
func name(text string) template.HTML {
	return template.HTML("<bdi>" + breaks.Replace(template.HTMLEscapeString(text)) + "</bdi>")
}
