package joint

import (
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

func TestARareWordIsKnownButNotItsSpelling(t *testing.T) {
	batch := sdk.NewBatch(nlu.Words, nlu.Example{Text: "reset xylozebra 4929", Intent: "check_balance"},
		nlu.Example{Text: "reset xylozebra"}, nlu.Example{Text: "Reset, xylozebra!"}, nlu.Example{Text: "reset"})
	m := &model{}
	if _, err := m.newCorpus(&batch); err != nil {
		t.Fatal(err)
	}
	for word, want := range map[string]struct {
		folded bool
		grams  int
	}{"reset": {true, 9}, "balance": {true, 13}, "xylozebra": {false, 0}, "4929": {false, 2}} {
		tokens := []token{{text: word}}
		m.number(tokens)
		grams, _ := m.appendGrams(nil, word)
		if n := int(tokens[0].word); n == unknown || n < m.Folded != want.folded || len(grams) != want.grams {
			t.Errorf("%q is word %d, of which %d are folded, and has %d grams; want %+v",
				word, n, m.Folded, len(grams), want)
		}
	}
	if near := m.nearest("xylozebr"); near != unknown {
		t.Errorf("a rare word is in the typo index, as word %d", near)
	}
}
