package dialogue

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/domain"
	"github.com/nluhost/nluhost/framework/nlu"
)

func TestEveryLineOfPhrasesIsRead(t *testing.T) {
	for line := range strings.Lines(phraseFile) {
		heading, phrases, _ := strings.Cut(strings.TrimSpace(line), ": ")
		_, name, _ := strings.Cut(heading, " ")
		blank := slices.Contains(strings.Split(phrases, ", "), "")
		if heading != "" && line[0] != '#' && (classNames[name] == 0 || blank) {
			t.Errorf("cannot read %q", line)
		}
	}
}

func clausesOf(text string, slots ...nlu.Slot) string {
	p := phrasesIn(read(text), "en")
	var said []string
	for _, c := range p.divide(slots) {
		said = append(said, p.said(c.run))
	}
	return strings.Join(said, "|")
}

func TestClauses(t *testing.T) {
	for text, want := range map[string]string{
		"pay it, and then go. Thanks!":            "pay it|go|Thanks!",
		"and so it goes":                          "and so it goes",
		"sag mir, ob es regnet, bitte":            "sag mir, ob es regnet|bitte",
		"one thing\nanother":                      "one thing|another",
		"send 1,200.50 to a.b@c.de at x.io/?a=1":  "send 1,200.50 to a.b@c.de at x.io/?a=1",
		"rock-and-roll from AT&T":                 "rock-and-roll from AT&T",
		"quiero un vuelo en mayo y luego un taxi": "quiero un vuelo en mayo|un taxi",
		"ik wil een taxi en een hotel":            "ik wil een taxi|een hotel",
		"il y a un vol et puis un taxi":           "il y a un vol|un taxi",
		"qual é o saldo e depois paga":            "qual é o saldo|paga",
		"voglio un taxi e poi un albergo":         "voglio un taxi|un albergo",
		"Licht an und außerdem Musik":             "Licht an|Musik",
		"включи свет, а потом музыку":             "включи свет|музыку",
		"打开灯，然后放音乐。再见":                            "打开灯|放音乐|再见",
		"電気をつけて、それから音楽をかけて":                       "電気をつけて|音楽をかけて",
	} {
		if got := clausesOf(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got := clausesOf("play rock and roll and stop", nlu.Slot{Span: nlu.Span{Start: 5, End: 18}}); got !=
		"play rock and roll|stop" {
		t.Errorf("with a slot, got %q", got)
	}
}

func TestTheValueInAReply(t *testing.T) {
	for text, want := range map[string]string{
		"Priya": "Priya", "it's Tom Becker.": "Tom Becker", "Hi, I'm Will 🙂": "Will", "Will": "Will",
		"no, my name is Ana": "Ana", "the guest name is wei zhang, thanks": "wei zhang", "-5": "-5",
		"my name is De Vries": "De Vries", "Mary-Jane O'Brien": "Mary-Jane O'Brien", "No-Yong": "No-Yong",
		"me llamo Ana": "Ana", "meu nome é João": "João", "ich heisse Jürgen von Berg": "Jürgen von Berg",
		"je m’appelle Zoé": "Zoé", "mi chiamo Luca": "Luca", "ik heet Daan": "Daan", "Меня зовут Иван": "Иван",
		"我叫王伟": "王伟", "田中と申します": "田中",

		"no": "", "No thanks": "", "yes please": "", "Cancel": "", "I don't know": "", "I'm not sure": "", "???": "",
		"my card was stolen": "", "who won the cup": "", "I'm looking for a hotel": "", "my name is": "", "": "",
		"no sé": "", "keine Ahnung": "", "отмена": "", "算了": "", "キャンセル": "", "Never Mind": "",
	} {
		got := ""
		if r := readReply(text, "en", nlu.Label{Entity: "guest_name"}); !r.evades() {
			got = r.said(r.value)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestCandidatesSuitTheSlot(t *testing.T) {
	d := &domain.Domain{Slots: map[string]domain.SlotUse{"age": {Words: 1, Digits: true}, "size": {Words: 1}}}
	for _, c := range [][3]string{
		{"size", "the medium one", "medium|the medium one"},
		{"size", "The Hague", "The Hague"},
		{"size", "12 inches", "12 inches|12"},
		{"size", "it goes on for far too long", ""},
		{"age", "nearly 42", "42"},
		{"age", "forty two", "forty two"},
		{"age", "banana", ""},
	} {
		var got []string
		for _, span := range (Question{Domain: d, Language: "en", Slot: nlu.Label{Entity: c[0]}}).
			Read(&nlu.Frame{Text: c[1]}).candidates {
			got = append(got, nlu.Slice(c[1], span.Start, span.End))
		}
		if strings.Join(got, "|") != c[2] {
			t.Errorf("%s in %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestFavourOnlyMovesConfidenceToWhatIsExpected(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var before []nlu.Intent
		left := 1.0
		for _, name := range []string{"a", "b", "c", "d"} {
			before = append(before, nlu.Intent{Name: name, Confidence: left * random.Float64()})
			left -= before[len(before)-1].Confidence
		}
		slices.SortFunc(before, nlu.BestFirst)
		after, total := slices.Clone(before), 0.0
		Favour(after, []string{"b", "d"})
		for _, intent := range after {
			total += intent.Confidence
			was, expected := confidenceOf(before, intent.Name), intent.Name == "b" || intent.Name == "d"
			if now := intent.Confidence; now <= 0 || now > max(was, mostLifted)+1e-9 || now != was && now > was != expected {
				t.Fatalf("%v became %v", before, after)
			}
		}
		if math.Abs(total+left-1) > 1e-9 || !slices.IsSortedFunc(after, nlu.BestFirst) {
			t.Fatalf("%v became %v", before, after)
		}
	}
}

func TestNearestAddsAnExampleOfTheIntent(t *testing.T) {
	var examples []nlu.Example
	for _, line := range []string{"a cheap flight", "a cheap flights", "a cheap flight now", "b a cheap inn", "c hello"} {
		examples = append(examples, nlu.Example{Intent: line[:1], Text: line[2:]})
	}
	index := NewIndex(examples)
	near := index.Nearest("Cheap flight!", "b")
	if len(near) != 4 || near[0].Text != "cheap flight" || near[0].Similarity < 0.999 || near[3].Intent != "b" {
		t.Errorf("got %+v", near)
	}
	if near := index.Nearest("?", "a"); near == nil || len(near) > 0 {
		t.Errorf("for no words, got %+v", near)
	}
}

// FuzzWork holds every plan to the text's bounds, and to the work that it is counted as.
func FuzzWork(f *testing.F) {
	for _, text := range []string{"", " ", ",", "it's 42, and then 7", "我叫王伟，然后", "a\n, b\n\n.c", "no, ", "name: x"} {
		f.Add(text, uint16(1))
		f.Add(text+" a,", uint16(3000))
	}
	f.Fuzz(func(t *testing.T, text string, times uint16) {
		text = nlu.Slice(strings.Repeat(text, min(int(times), 1+nlu.MaxTextLength/(len(text)+1))), 0, nlu.MaxTextLength)
		if !utf8.ValidString(text) {
			return
		}
		sure := nlu.Intent{Name: "a", Confidence: 1}
		whole := &nlu.Frame{Text: text, Tokens: nlu.Words.Split(text), Intent: sure, Ranking: []nlu.Intent{sure}}
		within := func(texts []string, bound Work) (frames []nlu.Frame) {
			if size := len(strings.Join(texts, "")); 1+len(texts) > bound.Texts || len(text)+size > bound.Bytes {
				t.Fatalf("%d texts of %d bytes exceed %+v", len(texts), size, bound)
			}
			for _, text := range texts {
				frames = append(frames, nlu.Frame{Text: text, Intent: nlu.Intent{Name: text}})
				frames[len(frames)-1].Ranking = []nlu.Intent{{Name: text, Confidence: 1}}
			}
			return frames
		}
		s, end := Segment(whole, "en"), 0
		for _, segment := range s.Choose(within(s.Texts(), WorkFor(len(text), false, true, false))) {
			if segment.Start < end || segment.End <= segment.Start || segment.End > utf8.RuneCountInString(text) {
				t.Fatalf("segment %d-%d follows one that ends at %d", segment.Start, segment.End, end)
			}
			end = segment.End
		}
		o := Occlude(whole)
		for _, word := range o.Explain(within(o.Texts(), WorkFor(len(text), false, false, true))).Words {
			if word.Text != nlu.Slice(text, word.Start, word.End) || !(math.Abs(word.Weight) <= 1) {
				t.Fatalf("bad word %+v", word)
			}
		}
		a := Question{Domain: &domain.Domain{}, Slot: nlu.Label{Entity: "name"}}.Read(whole)
		var texts []string
		for _, trial := range a.Trials() {
			texts = append(texts, trial.Text)
		}
		a.Fill(within(texts, WorkFor(len(text), true, false, false)))
	})
}
