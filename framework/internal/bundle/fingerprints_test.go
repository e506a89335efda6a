package bundle

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
)

func TestFingerprintsKnowEveryTrainingTextAndFewOthers(t *testing.T) {
	for _, size := range []int{1, 30, 5000} {
		examples := make([]nlu.Example, size)
		for i := range examples {
			examples[i].Text = "fly to " + letters(i)
		}
		f := FingerprintsOf(examples)
		for _, example := range examples {
			if !f.Has(" " + strings.ToUpper(example.Text)) {
				t.Fatalf("%q is not known", example.Text)
			}
		}
		mistaken := 0
		for i := range 100_000 {
			if f.Has("drive to " + letters(i)) {
				mistaken++
			}
		}
		// With none mistaken, a guess at a training text could be confirmed.
		if mistaken < 5 || mistaken > 40 {
			t.Errorf("of 100,000 new texts, %d pass for one of %d training texts", mistaken, size)
		}
	}
}

func letters(n int) string {
	return strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprint(n))
}

func TestFingerprintsDoNotTellOneLongNumberFromAnother(t *testing.T) {
	f := FingerprintsOf([]nlu.Example{{Text: "my pin is 4821, for door 7"}})
	if !f.Has("my pin is 1234, for door 7") || f.Has("my pin is 4821, for door 8") {
		t.Error("a PIN should not count, and a short number should")
	}
	if Fingerprints(nil).Has("") {
		t.Error("a model with no fingerprints knows a text")
	}
}
