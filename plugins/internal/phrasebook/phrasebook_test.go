package phrasebook

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
)

// split reads a text as the joint model does, and returns its words' tokens too.
func split(text string) (words []Word, tokens []nlu.Token) {
	marked := false
	for _, token := range nlu.Words.Split(text) {
		if nlu.IsSentencePunctuation(token.Text) {
			marked = true
			continue
		}
		words, tokens, marked = append(words, Word{nlu.Fold(token.Text), marked}), append(tokens, token), false
	}
	return words, tokens
}

func TestActs(t *testing.T) {
	for want, texts := range map[Act]string{
		Affirm: "yes please|YESSS|sure, go ahead|why not|yeah that's right|sí, claro|si|ja gerne|" +
			"oui, c'est ça|sim|certo|jazeker|да, конечно|是的|はい、お願いします|yes thanks",
		Affirm | Weak: "ok|that sounds good|no problem|vale|passt|好的|хорошо",
		Deny: "no thank you|nooo|that's not correct|of course not|that doesn't sound good|incorrect|" +
			"I dont think so|yeah no|not now|" +
			"no, gracias|no es correcto|não, obrigado|das stimmt nicht|nein danke|ce n'est pas correct|" +
			"non è giusto|dat klopt niet|" +
			"нет, спасибо|это не верно|不对|不可以|いいえ、結構です|違います",
		Deny | Weak:   "cancel|stop it|отмена",
		Greet:         "hi there|good morning!|hola|guten Tag|你好|こんにちは|hello?",
		Thank:         "thanks a lot|ok thanks|muchas gracias|merci beaucoup|спасибо большое|谢谢你|ありがとうございます",
		Leave:         "ok bye|see you later|adios|tschüss|до свидания|再见",
		Greet | Leave: "ciao",
		0:             "is that correct|right?|not sure|don't cancel|no pay my card|yes send 40|please|",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			words, _ := split(text)
			if got, _ := For(false).Act(words, strings.HasSuffix(text, "?")); got != want {
				t.Errorf("%q is %05b, want %05b", text, got, want)
			}
		}
	}
}

func TestNothingWithARefusalAffirms(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	others := strings.Fields("yes sure ok correct thanks please that is sí ja да good absolutely well ,")
	refusals := strings.Fields("nope wrong incorrect nein нет never cancel")
	for range 5000 {
		parts := []string{refusals[rng.IntN(len(refusals))]}
		for range rng.IntN(5) {
			parts = append(parts, others[rng.IntN(len(others))])
		}
		rng.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		words, _ := split(strings.Join(parts, " "))
		if act, _ := For(rng.IntN(2) == 0).Act(words, false); act&Affirm != 0 {
			t.Fatalf("%q affirms", parts)
		}
	}
}

func TestScopesOfNegation(t *testing.T) {
	for _, c := range []struct {
		english    bool
		text, want string
	}{
		{true, "do not pay my card", "do not pay my card"},
		{true, "I dont want a hotel but a car", "i dont want a hotel"},
		{true, "I do not really want a hotel", "i do not really want a hotel"},
		{true, "fly to Oslo not Rome", "not rome"},
		{true, "no, pay my card", ""},
		{true, "no smoking room please", ""},
		{true, "I can't see my balance", ""},
		{true, "don't forget to call mum", ""},
		{true, "stop the payment, thanks", "the payment"},
		{false, "no pagues mi tarjeta", "no pagues mi tarjeta"},
		{false, "no, paga mi tarjeta", ""},
		{false, "no puedo pagar", ""},
		{false, "hallo, bezahl die Karte nicht", "bezahl die karte nicht"},
		{false, "не оплачивай карту", "не оплачивай карту"},
		{false, "不要订票", "不 要 订 票"},
	} {
		words, _ := split(c.text)
		var got []string
		For(c.english).Polarity(words, func(_ Polarity, from, to int) {
			for _, word := range words[from:to] {
				got = append(got, word.Text)
			}
		})
		if strings.Join(got, " ") != c.want {
			t.Errorf("in %q the scope is %q, want %q", c.text, got, c.want)
		}
	}
}

func value(b *Book, text string) (Kind, string) {
	words, tokens := split(text)
	written := func(from, to int) string { return nlu.Slice(text, tokens[from].Start, tokens[to-1].End) }
	kind, from, to := b.Value(words, written)
	if kind == "" {
		return "", ""
	}
	return kind, written(from, to)
}

func TestValues(t *testing.T) {
	// A value is between brackets where it is not the whole text.
	for want, texts := range map[Kind]string{
		Number: "42|73.20|2k|forty-two|about [12]|zweiundvierzig|veintidós|сорок два|四十二",
		Amount: "£19.99|twenty bucks|50 €|maybe [$5] please|300 рублей|100块",
		Date:   "next Monday|the [15th]|on [March 3rd]|12/24|2030-05-15|at [5 pm]|el [3 de mayo]|明天|am [Freitag]",
		Phone:  "415-555-0132|+44 20 7946 0958|(030) 1234567",
		Email:  "bob@example.com",
		"":     "the|and|next|pay 42|dollars|hello|",
	} {
		for marked := range strings.SplitSeq(texts, "|") {
			text, core := strings.NewReplacer("[", "", "]", "").Replace(marked), marked
			if _, inner, ok := strings.Cut(marked, "["); ok {
				core, _, _ = strings.Cut(inner, "]")
			}
			if kind, got := value(For(false), text); kind != want || kind != "" && got != core {
				t.Errorf("%q is the %s %q, want the %s %q", text, kind, got, want, core)
			}
		}
	}
	if kind, _ := value(For(true), "once"); kind != "" {
		t.Errorf(`to an English bot, "once" is a %s`, kind)
	}
}

func FuzzBook(f *testing.F) {
	f.Add("no, about +4 (0) zweiund 不 n't may")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		words, _ := split(text)
		For(false).Act(words, false)
		value(For(false), text)
		For(false).Polarity(words, func(_ Polarity, from, to int) {
			if from > to || to > len(words) {
				t.Errorf("a scope from %d to %d of %d words", from, to, len(words))
			}
		})
	})
}
