package dataset

import (
	"fmt"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Annotated reads one utterance with Rasa's annotations. Broken markup is an error.
func Annotated(text string) (nlu.Example, error) { return parseMarkup(text, false) }

// Leak returns a warning if much of a test is also in the training data, and else "". It passes over
// the few stock phrases that any two samples of real traffic share.
func Leak(train, test []nlu.Example) string {
	trained := map[string]bool{}
	for _, example := range train {
		trained[nlu.FoldPhrase(example.Text)] = true
	}
	shared := 0
	for _, example := range test {
		if trained[nlu.FoldPhrase(example.Text)] {
			shared++
		}
	}
	if 10*shared <= len(test) {
		return ""
	}
	return fmt.Sprintf("%d of the %d test texts are also training texts, so the scores are better than new text would get", shared, len(test))
}
