package phrasebook

import (
	"strings"
	"unicode"

	"golang.org/x/text/language"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
)

// The question is only whether data is English throughout. Language identifiers are unreliable on five words, or
// carry a hundred megabytes of tables, so function words decide. Each list leaves out those of the other.
var (
	englishWords = wordSet(`the this that these those there what what's which who how when where why my our you your
		it it's its they them their i'm i'd i'll i've are were been does did have has had can can't could would should
		don't to of at for from with by about and or but if please want need like not is any some all yes
		thanks thank hello show tell get make give know`)
	foreignWords = wordSet(`que qué por para una uno unos mis quiero cuál cómo dónde está esta gracias hola puedo
		não você quero meu minha uma obrigado olá qual
		der das den dem ein eine einen ich ist und nicht mein meine mir mich bitte für wie auf wird danke
		je est une les pas mon mes moi vous avec dans quel quelle merci bonjour veux c'est
		che non sono della mio vorrei voglio grazie puoi
		het een ik mijn niet wat voor hoe wil bedankt
		jag jeg och og att det ikke inte är hvad hva
		nie jest się jak czy mám jsem
		bir için nasıl lütfen
		saya yang apa untuk tidak aku
		kya hai mujhe nahi`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

const (
	// Data is in several languages if this share of its utterances is plainly not English.
	foreignShare = 0.04
	// Data is in a language that neither list knows if under englishShare of its sentences have an English word.
	// Shorter utterances than sentenceWords often have no function word in any language.
	englishShare, sentenceWords, enoughSentences = 0.4, 3, 5
)

// IsEnglish reports whether data is in English throughout. A declared "en" is not taken on trust: it is
// what Rasa's template says, whatever the examples are.
func IsEnglish(declared string, utterances []sdk.Utterance) bool {
	if tag, err := language.Parse(declared); err == nil && !tag.IsRoot() {
		if base, _ := tag.Base(); base.String() != "en" {
			return false
		}
	}
	var foreign, sentences, english float64
	for i := range utterances {
		words, englishVotes, foreignVotes := vote(&utterances[i])
		if foreignVotes > englishVotes {
			foreign++
		}
		if words >= sentenceWords {
			sentences++
			english += float64(min(englishVotes, 1))
		}
	}
	return foreign <= foreignShare*float64(len(utterances)) &&
		(sentences < enoughSentences || english >= englishShare*sentences)
}

// vote counts an utterance's words, and those that are plainly English or plainly not. A word beyond ASCII
// counts as foreign only in lower case or in a script without case, since English is full of foreign names.
func vote(u *sdk.Utterance) (words, english, foreign int) {
	for _, token := range u.Tokens {
		if !strings.ContainsFunc(token.Text, unicode.IsLetter) {
			continue
		}
		words++
		beyondASCII := strings.ContainsFunc(token.Text, func(r rune) bool {
			return r > unicode.MaxASCII && unicode.IsLetter(r)
		})
		switch word := nlu.Fold(token.Text); {
		case englishWords[word]:
			english++
		case foreignWords[word], beyondASCII && !strings.ContainsFunc(token.Text, unicode.IsUpper):
			foreign++
		}
	}
	return words, english, foreign
}

// IsFunctionWord reports whether a folded word is one that requests of any kind may have.
func IsFunctionWord(word string) bool {
	switch word {
	case "show", "tell", "get", "make", "give", "know", "thanks", "thank", "hello", "yes":
		return false
	}
	return lexicon.IsStopWord(word) || englishWords[word] || foreignWords[word]
}
