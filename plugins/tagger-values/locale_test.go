package values

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/sdk"
)

func inLocale(t testing.TB, locale string) *tagger {
	return trained(t, `{"kinds": "all", "locale": "`+locale+`"}`, sdk.Training{})
}

func TestEveryLocaleCompiles(t *testing.T) {
	for _, name := range append(wordedLanguages(), strings.Fields("en-AU en-ZA es-AR pt-PT de-CH fr-CA und ar ja sv")...) {
		if _, err := compileLocale(name); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDigitsInEveryLanguage(t *testing.T) {
	for locale, table := range map[string]string{
		"it": `
			1.250,50 € => amount-of-money 1250.5 EUR
			il 3/4/2031 => [3/4/2031] time 2031-04-03 day
			3 milioni =>
			1/2 litro =>
			scrivi a ugo@example.it => [ugo@example.it] email ugo@example.it
			312 345 6789 => phone-number 3123456789`,
		"sv": "1 250,50 kr => amount-of-money 1250.5 SEK\n2031-04-03 => time 2031-04-03 day",
		"pl": "20 zł => amount-of-money 20 PLN\n03.04.2031 15:30 => time 2031-04-03T15:30 minute",
		"hi": "₹1,25,000 => amount-of-money 125000 INR\n४२ => number 42",
		"ar": "١٢٫٥ => number 12.5",
		"zh": "我要3个 => [3] number 3\n3万元 =>\n2031年4月3日 => time 2031-04-03 day\n付50元 => [50元] amount-of-money 50 CNY",
		"ja": "請求はa@example.jpへ => [a@example.jp] email a@example.jp",
	} {
		check(t, inLocale(t, locale), wednesday, "", table)
	}
}

func TestSpanish(t *testing.T) {
	check(t, inLocale(t, "es"), wednesday, "time", `
		dos mil trescientos cuarenta y cinco => number 2345
		un millón y medio de euros => amount-of-money 1500000 EUR
		veinte euros con cincuenta => amount-of-money 20.5 EUR
		el decimotercer piso => [decimotercer] ordinal 13
		dos horas y media => duration 150 minute
		quiero un café =>
		una mesa para 4 mañana a las 9 de la noche => [4] number 4 [mañana a las 9 de la noche] 05-16T21:00 hour
		manana por la manana => 05-16T04:00..05-16T12:00
		el viernes a las ocho menos cuarto => 05-17T07:45 minute
		del 3 al 9 de junio => 06-03..06-10
		yo gasté mucho en diciembre => [en diciembre] 2029-12-01 month
		todos los lunes a las 9 => every week from 05-20T09:00
		hace dos semanas => 05-01 day`)
	check(t, inLocale(t, "es-MX"), wednesday, "amount-of-money", "$1,250.50 => 1250.5 $")
}

func TestGerman(t *testing.T) {
	check(t, inLocale(t, "de"), wednesday, "time", `
		zweitausenddreihundertfünfundvierzig => number 2345
		fuenfundzwanzig Euro fünfzig => amount-of-money 25.5 EUR
		1.250,- € => amount-of-money 1250 EUR
		der dreiundzwanzigste Stock => [dreiundzwanzigste] ordinal 23
		eine Dreiviertelstunde => duration 45 minute
		zweieinhalb Stunden => duration 150 minute
		Guten Morgen, ich möchte einen Kaffee =>
		morgen um halb acht => 05-16T07:30 minute
		Freitagabend um 8 => 05-17T20:00 hour
		am 3.6. um 14.30 Uhr => 06-03T14:30 minute
		vom 3. bis 9. Juni => 06-03..06-10
		wie viel habe ich im Dezember ausgegeben => [im Dezember] 2029-12-01 month
		jeden Montag um 9 Uhr => every week from 05-20T09:00
		0151 23456789 => phone-number 015123456789`)
}

func TestFrench(t *testing.T) {
	check(t, inLocale(t, "fr"), wednesday, "time", `
		deux mille trois cent quatre-vingt-dix-sept => number 2397
		1 250,50 € => amount-of-money 1250.5 EUR
		12€50 => amount-of-money 12.5 EUR
		le vingt et unième étage => [vingt et unième] ordinal 21
		pendant 2h30 => [2h30] duration 150 minute
		je veux un café =>
		demain à 9h => 05-16T09:00 hour
		vendredi à huit heures moins le quart du soir => 05-17T19:45 minute
		à partir du 8 => 06-08..
		du 3 au 9 juin => 06-03..06-10
		demain de 9h à 11h => 05-16T09:00..05-16T12:00
		combien ai-je dépensé en décembre => [en décembre] 2029-12-01 month
		tous les lundis à 9h => every week from 05-20T09:00
		06 12 34 56 78 => phone-number 0612345678`)
}

func TestPortuguese(t *testing.T) {
	check(t, inLocale(t, "pt"), wednesday, "time", `
		dois mil trezentos e quarenta e cinco => number 2345
		R$ 1.250,50 => amount-of-money 1250.5 BRL
		vinte reais e cinquenta centavos => amount-of-money 20.5 BRL
		o décimo terceiro andar => [décimo terceiro] ordinal 13
		por uma hora e meia => [uma hora e meia] duration 90 minute
		quero um quarto =>
		a segunda via => [segunda] ordinal 2
		amanhã às 9h30 => 05-16T09:30 minute
		na sexta-feira às oito da noite => 05-17T20:00 hour
		de 3 a 9 de junho => 06-03..06-10
		quanto gastei em dezembro => [em dezembro] 2029-12-01 month
		daqui a 20 minutos => 05-15T10:40 second`)
}

func TestEachLanguagesOwnWordsGiveSoundAnswers(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, name := range wordedLanguages() {
		words := strings.Fields("1 3 12 30 07 2031 . , - / : h €")
		files, _ := locales.ReadDir("locales/" + name)
		for _, file := range files {
			text, _ := locales.ReadFile("locales/" + name + "/" + file.Name())
			words = append(words, regexp.MustCompile(`\p{Ll}+`).FindAllString(string(text), -1)...)
		}
		p := inLocale(t, name)
		for range 5000 {
			var text strings.Builder
			for range 1 + random.IntN(6) {
				text.WriteString(words[random.IntN([]int{13, len(words)}[min(1, random.IntN(4))])] + " "[:min(1, random.IntN(6))])
			}
			sound(t, p, example(text.String()))
		}
	}
}
