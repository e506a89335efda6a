package e2e

import (
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// answers maps each text to its intent, followed by its slots.
func answers(model string, expected map[string][]string) map[string][]string {
	GinkgoHelper()
	got := map[string][]string{}
	for _, f := range parse(model, slices.Sorted(maps.Keys(expected))...) {
		got[f.Text] = append([]string{f.Intent.Name}, f.slots()...)
	}
	return got
}

var _ = Describe("In a conversation, the default model", func() {
	expect := func(data string, expected map[string][]string) {
		GinkgoHelper()
		Expect(answers(train("--data", data), expected)).To(Equal(expected))
	}

	It("never takes a no for a yes, whatever the intents are called", func() {
		expect(bot("i1:", "yes", "sure", "correct", "that sounds good", "i2:", "no", "nope", "no way",
			"i3:", "thanks", "thank you",
			"mood:", "great", "I feel great", "I am happy today", "doing well today",
			"what a lovely day it is", "feeling good here",
			"pay:", fill("pay my %|I want to pay the %", "card|bill|loan"),
			"subscribe:", "subscribe me", "subscribe to the letter", "I want to subscribe",
			"cancel:", fill("cancel my %|delete the %", "order|booking"),
			"complain:", "my order did not come", "it is not here yet", "the parcel isn't here",
		), map[string][]string{
			"absolutely": {"i1"}, "sí": {"i1"}, "incorrect": {"i2"}, "that doesn't sound good": {"i2"}, "no thank you": {"i2"},
			"of course not": {"i2"}, "нет": {"i2"}, "much obliged": {"i3"},
			"great": {"mood"}, "is that correct?": {"nlu_fallback"},
			"do not pay my card": {"nlu_fallback"}, "stop, don't pay the bill": {"nlu_fallback"},
			"unsubscribe me":         {"nlu_fallback"},
			"do not cancel my order": {"nlu_fallback"},
			"no, pay my card":        {"pay"}, "I can't pay my bill": {"pay"}, "my parcel did not come": {"complain"},
		})
	})

	It("takes any bare value of a kind that the examples show", func() {
		expect(bot(threeIntents,
			"age:", "[25](years)", "I am [31](years)", "[60](years) years old",
			"when:", "[tomorrow](day)", "make it [monday](day)",
			"who:", "[Anna](name)", "my name is [Tom](name)", "I'm [Lee](name)",
			"size:", "[small](size)", "a [large](size) one", "lookup: size:", "small", "medium", "large",
		), map[string][]string{
			"42": {"age", "years 0-2 42"}, "about 7": {"age", "years 6-7 7"}, "March 3rd": {"when", "day 0-9 March 3rd"},
			"Priya": {"who", "name 0-5 Priya"}, "Wei Zhang": {"who", "name 0-9 Wei Zhang"},
			"medium": {"size", "size 0-6 medium"},
			"Qwerty": {"nlu_fallback"}, "Weather": {"weather"},
		})
	})

	It("does not mind missing accents, plurals or slips, and finds synonyms", func() {
		expect(bot("viaje:", fill("quiero ir a [%](ciudad)|tren a [%](ciudad)", "Málaga|Madrid"), "menu:", "menú", "qué hay",
			"fruta:", fill("dame [%](fruta)|quiero comer [%](fruta)", "pera|manzana"),
			"lookup: ciudad:", "Córdoba", "Cádiz", "lookup: fruta:", "albaricoque", "naranja",
			"synonym: CAD:", "Cádiz", "synonym: Madrid:", "la capital", "synonym: damasco:", "albaricoque",
		), map[string][]string{
			"que hay": {"menu"}, "tren a cadiz": {"viaje", "ciudad 7-12 CAD"},
			"tren a Cordoba":    {"viaje", "ciudad 7-14 Córdoba"},
			"tren a la capital": {"viaje", "ciudad 7-17 Madrid"}, "dame naranjas": {"fruta", "fruta 5-13 naranja"},
			"dame albaricoke": {"fruta", "fruta 5-15 albaricoke"}, "dame albaricoqe": {"fruta", "fruta 5-15 damasco"},
		})
	})

	It("is less sure of a respelled value, and finds no names in small talk", func() {
		model := train("--data", bot("order:", fill("get me [%](fruit)|[%](fruit)", "pear|plum|fig"), "deny:", "no", "no way",
			"lookup: fruit:", "apricot"))
		type slots struct {
			Entities []struct {
				Confidence float64 `json:"confidence_entity"`
			}
		}
		slipped := decode[slots](run("parse", "--json", "-m", model, "get me aprikot").stdout).Entities
		Expect(slipped).To(ConsistOf(HaveField("Confidence", And(BeNumerically(">", 0), BeNumerically("<=", 0.7)))))
		Expect(parse(model, "not at all")[0].slots()).To(BeEmpty())
	})

	It("keeps a number out of a name", func() {
		model := train("--data", corpus("samples/rasa-financial"))
		Expect(parse(model, "send $10 to Bob at 5")[0].slots()).To(HaveEach(Not(MatchRegexp(`^PERSON .*5$`))))
	})
})
