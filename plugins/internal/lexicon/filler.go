package lexicon

import (
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
)

// A filler has one of fillerWords, and otherwise only fillerPadding and function words. Both lists are English,
// but for the commonest such words of a few other languages.
var (
	fillerWords = setOf(`ok okay k kk okey alright right fine sure yes yeah yea yep yup no nope nah maybe
		thanks thank thx ty cheers hi hello hey bye goodbye hm hmm hmmm uh um umm er oh ah huh eh meh wow lol haha
		cool great good nice perfect awesome sorry idea dunno idk know whatever nevermind mind nothing got see wait
		test testing understood
		ja nein danke hallo oui non merci bonjour si sí gracias hola vale grazie ciao sim não obrigado
		да нет спасибо 好 嗯 哦 谢`)
	fillerPadding = setOf(`not n't t don don't dont never very much lot lots all then well really anyway now again
		too many sounds i'm im that's thats it's 的 吧 啊`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// IsFiller reports whether an utterance asks for nothing, as "ok", "no idea" and "thanks a lot" do.
func IsFiller(tokens []nlu.Token) bool {
	const mostWords = 5
	words, marked := 0, false
	for _, token := range tokens {
		word := nlu.Fold(token.Text)
		if nlu.IsPunctuation(word) {
			continue
		}
		words, marked = words+1, marked || fillerWords[word]
		if words > mostWords || !fillerWords[word] && !fillerPadding[word] && !IsStopWord(word) {
			return false
		}
	}
	return marked
}
