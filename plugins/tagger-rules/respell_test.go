package rules

import (
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

func TestRespell(t *testing.T) {
	listed := map[string]bool{}
	const list = "apricot apple cherry córdoba león año red green carton carbon berlin"
	for word := range strings.FieldsSeq(list) {
		listed[word] = true
	}
	data := &sdk.Training{Batch: sdk.NewBatch(nlu.Words,
		nlu.Example{Text: "cheery me"}, nlu.Example{Text: "so cheery"}, nlu.Example{Text: "a cheery day"})}
	stored, err := packSpeller(listed, data, true)
	if err != nil {
		t.Fatal(err)
	}
	s, err := openSpeller(stored)
	if err != nil {
		t.Fatal(err)
	}
	for typed, want := range map[string]string{
		"cordoba": "córdoba", "leon": "león", "berlín": "berlin", "apricots": "apricot", "cherries": "cherry", "reds": "red",
		"aprikot": "apricot", "apricto": "apricot", "aprcot": "apricot", "appricot": "apricot", "appel": "apple",
		"apple": "", "ano": "", "greet": "", "apply": "", "read": "", "merlin": "", "cheery": "", "carion": "", "aprikod": "",
	} {
		if got, confidence := s.respell(typed); got != want || got != "" && confidence >= 1 {
			t.Errorf("%q is respelled %q with confidence %g, want %q", typed, got, confidence, want)
		}
	}
}
