package rasareport

import (
	"cmp"
	"io"

	"github.com/nluhost/nluhost/framework/internal/report"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Files returns what `rasa test nlu` writes to its results folder. As there, a list is written only
// if it has something in it, and the successes only on request.
func Files(examples []nlu.Example, frames []nlu.Frame, successes bool) report.Folder {
	r, folder := evaluate(examples, frames), report.Folder{}
	for prefix, e := range map[string]*evaluation{
		"intent": r.Intents, extractor: r.Entities[extractor], "response_selection": r.Responses,
	} {
		e := cmp.Or(e, &evaluation{})
		add := func(name string, wanted bool, fill func(io.Writer) error) {
			folder[prefix+name] = nil
			if wanted {
				folder[prefix+name] = fill
			}
		}
		scored := len(e.counts) > 0
		add("_report.json", scored, report.JSON(e.Report))
		add("_errors.json", len(e.Errors) > 0, report.JSON(e.Errors))
		add("_successes.json", successes && len(e.successes) > 0, report.JSON(e.successes))
		matrix, needsKey := report.ConfusionMatrix(e.counts)
		add("_confusion_matrix.png", scored, matrix.WritePNG)
		add("_confusion_matrix.svg", needsKey, matrix.WriteSVG)
		add("_histogram.png", scored, report.Histogram(e.hits, e.misses).WritePNG)
	}
	return folder
}
