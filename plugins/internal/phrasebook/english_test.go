package phrasebook

import (
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

func TestIsEnglish(t *testing.T) {
	const english = "what is my balance|hi|book a table at the café|play Björk|send money to José|no|cancel my order|" +
		"weather in São Paulo|I need a new card|stop|how late are you open"
	for _, c := range []struct {
		declared, texts string
		want            bool
	}{
		{"", english, true},
		{"en-GB", english, true},
		{"", "", true},
		{"", "hi|yes|refund|order status", true},
		{"de", english, false},
		{"", english + "|wo ist meine Bestellung", false},
		{"", english + "|Где мой заказ", false},
		{"en", "quiero pedir una pizza|hola|adios", false},
		{"", "明天天气怎么样|你好", false},
		{"", "niamshe saa tano asubuhi|zima taa jikoni|cheza muziki wangu|habari za leo|weka kengele ya kesho", false},
	} {
		var examples []nlu.Example
		for text := range strings.SplitSeq(c.texts, "|") {
			examples = append(examples, nlu.Example{Text: text})
		}
		if got := IsEnglish(c.declared, sdk.NewBatch(nlu.Words, examples...).Utterances); got != c.want {
			t.Errorf("declared %q, with %q: got %v", c.declared, c.texts, got)
		}
	}
}
