package redact

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Each text has its personal data between « and ».
var marked = []string{
	"write to «sean.o'brien+x@mail.example.co.uk».", "«José.Núñez@correo.es» es mío", "邮箱是«li.wei@example.cn»谢谢",
	"«иван@почта.рф»", "<«a@b.io»>, «c@d.io»",
	"card «4111 1111 1111 1111» 12/25 123", "«4111111111111111» 123", "«4111-1111-1111-1112» is mistyped",
	"amex «3782 822463 10005»", "«378282246310005»", "it is «4111111111111112»", "卡号«４１１１１１１１１１１１１１１１»",
	"«6011 0009 9013 9424»", "«4000 0000 0000 0002»", "«41 11 11 11 11 11 11 11»",
	"pay «DE89 3704 0044 0532 0130 00» now please", "«GB29NWBK60161331926819»", "«fr14 2004 1010 0505 0001 3m02 606» ok",
	"«DE88 3704 0044 0532 0130 00» is mistyped",
	"«+1 (650) 555-0187»", "«(+1) 650-555-0187» ext 897", "«+44 20 7946 0958» at 10:30", "«+4915123456789»",
	"«(650) 555-0187»", "«650.555.0187»", "«1-800-555-0187»", "«6505550187»", "«06 12 34 56 78»", "«06.12.34.56.78»",
	"«07700 900123» on 2024-01-15", "«030/12345678»", "«(020) 7946 0958»", "«0044 20 7946 0958»", "«090-1234-5678»",
	"电话«13812345678»", "«138 1234 5678»", "«8 (912) 345-67-89»", "«612 345 678»", "«98765 43210»", "«(11) 91234-5678»",
	"call me on «555-0187»", "mi teléfono es «91234567»", "«٠٥٠١٢٣٤٥٦٧»", "«650 555 0187» or «650 555 0188»",
	"pay 50 «4111111111111111» «5555555555554444»", "«0612345678» €50", "«6505550187» $20", "«0176-12-30-56»",

	"01.02.24 - 05.02.24", "01.02.2024-05.02.2024", "2030-05-16T00:00:00.000+02:00",
	"on 2024-01-15 10:30", "01.02.2024 03.04.2024", "from 01/02/2024 - 05/02/2024", "call me on 15-03-2024 at 09:00",
	"$1,234,567.89", "1 000 000 000 euros", "1.234.567.890", "€6505550187", "send 2500000000", "between 500-1000",
	"2019 2020 2021 2022", "10 20 30 40 50", "1000 2000 3000 4000", "order 1234567890", "order #0123456789",
	"pi is 3.14159265358979", "0.0123456789", "card ending in 1111", "meet @ 5 or @home", "flight BA2490 on 12 03 2024",
	"zip 94103-1234", "+1 000 000 euros", "12345678", "1700000000000", "ab12 is what I want to buy 1234567",
}

func unmark(s string) string { return strings.NewReplacer("«", "", "»", "").Replace(s) }

func TestFind(t *testing.T) {
	for _, want := range marked {
		text := []rune(unmark(want))
		got, from := "", 0
		for _, m := range find(string(text)) {
			got, from = got+string(text[from:m.start])+"«"+string(text[m.start:m.end])+"»", m.end
		}
		got += string(text[from:])
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTextReplacesWhatIsFound(t *testing.T) {
	for _, s := range marked {
		text := unmark(s)
		got := Text(text)
		if (got == text) != (s == text) || got != Text(text) {
			t.Errorf("%s became %s, then %s", s, got, Text(text))
		}
	}
}

func TestStandInsAreValidAndIgnoreSpacing(t *testing.T) {
	spaced := Text("4111 1111 1111 1111")
	if packed := Text("4111111111111111"); packed != strings.ReplaceAll(spaced, " ", "") || luhn([]byte(packed)) != 0 {
		t.Errorf("got %s and %s", spaced, packed)
	}
	if got := Text("GB29NWBK60161331926819"); got[:2] != "GB" || mod97([]byte(strings.ToLower(got))) != 1 {
		t.Errorf("got %s", got)
	}
	if got := Text("Ann@example.com"); strings.ToLower(got) != Text("ann@example.com") || !strings.HasSuffix(got, ".com") {
		t.Errorf("got %s", got)
	}
}

func TestSpansLoseWhatCameFromTheOriginal(t *testing.T) {
	info := json.RawMessage(`{"value":4111}`)
	spans := []nlu.Span{{Start: 0, End: 1, Value: 5, Info: info}, {Start: 5, End: 9, Value: 4111, Info: info},
		{Start: 5, End: 24}, {Start: 25, End: 27, Value: "ann@example.com"}}
	text, got := Spans("5 é: 4111 1111 1111 1111 me", spans)
	want := []nlu.Span{spans[0], {Start: 5, End: 9, Value: nlu.Slice(text, 5, 9)}, spans[2],
		{Start: 25, End: 27, Value: Text("ann@example.com")}}
	if diff := cmp.Diff(want, got); diff != "" || spans[1].Value != 4111 {
		t.Error(diff, spans)
	}
}

func TestPersonalDataNeverSurvives(t *testing.T) {
	secrets := rapid.StringMatching(`[a-z]{8,12}@[a-z]{3,8}\.com|\+[1-9]\d [1-9]{3} [1-9]{7}|[3-6][1-9]{3}( [1-9]{4}){3}`)
	words := rapid.StringMatching(`[a-zé我 ]{0,12}`)
	rapid.Check(t, func(t *rapid.T) {
		secret := secrets.Draw(t, "secret")
		before, after := words.Draw(t, "before")+": ", ", "+words.Draw(t, "after")
		got := Text(before + secret + after)
		if strings.Contains(got, secret) || got != before+Text(secret)+after {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzTextKeepsItsShape(f *testing.F) {
	for _, s := range marked {
		f.Add(unmark(s))
	}
	f.Fuzz(func(t *testing.T, s string) {
		got := Text(s)
		if utf8.RuneCountInString(got) != utf8.RuneCountInString(s) {
			t.Fatalf("%q became %q", s, got)
		}
		was := shadow(s)
		for i, c := range shadow(got) {
			if isDigit(c) != isDigit(was[i]) || c != was[i] && !isAlphanumeric(was[i]) {
				t.Fatalf("%q became %q", s, got)
			}
		}
	})
}
