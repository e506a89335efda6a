// Package report writes results as pages that need no other file, no network and no script.
package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"

	"github.com/nluhost/nluhost/framework/internal/version"
)

//go:embed *.html *.css
var templates embed.FS

// writePage fills the page shell with the template "body", which the named file defines.
func writePage(w io.Writer, file, title string, body any) error {
	page, err := template.New("page.html").Funcs(template.FuncMap{"percent": Percent}).
		ParseFS(templates, "page.html", "page.css", file)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{"Title": title, "Version": version.String(), "Body": body})
}

// Percent shows a share from 0 to 1.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
