package nlu

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/nluhost/nluhost/framework/internal/terminal"
)

// MarshalJSON gives the frame as Rasa's /model/parse would answer it.
func (f Frame) MarshalJSON() ([]byte, error) { return f.AppendJSON(nil), nil }

// AppendJSON appends what MarshalJSON gives to dst, on one line.
func (f *Frame) AppendJSON(dst []byte) []byte {
	w := answerWriter{Writer: jx.Writer{Buf: dst}}
	w.text(`{"text":`, f.Text)
	w.meaning(f.Text, f.Intent, f.Slots)
	w.RawStr(`,"text_tokens":[`)
	for i, token := range f.Tokens {
		w.comma(i)
		w.whole("[", token.Start)
		w.whole(",", token.End)
		w.ArrEnd()
	}
	w.ArrEnd()
	w.rankings(f.Intent, f.Ranking, f.Retrieval)
	if f.Segments != nil {
		w.segments(f.Text, f.Segments)
	}
	if f.Explanation != nil {
		w.explanation(f.Explanation)
	}
	w.ObjEnd()
	return terminal.EscapeJSON(w.Buf, len(dst))
}

// AppendResult is AppendJSON for one of a batch: if it failed, an "error" key says why.
func (f *Frame) AppendResult(dst []byte, failure error) []byte {
	dst = f.AppendJSON(dst)
	if failure == nil {
		return dst
	}
	w := answerWriter{Writer: jx.Writer{Buf: dst[:len(dst)-1]}}
	w.text(`,"error":`, strings.ToValidUTF8(failure.Error(), "\uFFFD"))
	w.ObjEnd()
	return terminal.EscapeJSON(w.Buf, len(dst)-1)
}

// answerWriter writes by hand because reflection would cost more than the model does.
type answerWriter struct {
	jx.Writer
	// The last slot's text starts at this code point and byte.
	point, offset int
}

// said returns a slot's text. Slots come in order, so the text is walked once for all of them.
func (w *answerWriter) said(text string, s *Slot) string {
	if s.Start < w.point {
		w.point, w.offset = 0, 0
	}
	w.offset += byteOffset(text[w.offset:], s.Start-w.point)
	w.point = s.Start
	return Slice(text[w.offset:], 0, s.End-s.Start)
}

func (w *answerWriter) comma(unlessZero int) {
	if unlessZero > 0 {
		w.Comma()
	}
}

func (w *answerWriter) text(before, s string) {
	w.RawStr(before)
	w.Str(s)
}

func (w *answerWriter) whole(before string, n int) {
	w.RawStr(before)
	w.Int(n)
}

// confidence writes six decimals, which is all that a model's float32 knows and far quicker than
// the shortest exact form. There is always a point, so that typed clients read a float.
func (w *answerWriter) confidence(before string, p float64) {
	w.RawStr(before)
	millionths := int(p*1e6 + 0.5)
	switch {
	case millionths >= 1e6:
		w.RawStr("1.0")
	case millionths <= 0:
		w.RawStr("0.0")
	default:
		w.RawStr("0")
		point := len(w.Buf)
		w.Int(1e6 + millionths)
		w.Buf[point] = '.'
		for w.Buf[len(w.Buf)-1] == '0' {
			w.Buf = w.Buf[:len(w.Buf)-1]
		}
	}
}

func (w *answerWriter) name(name string) {
	if name == "" {
		w.Null()
	} else {
		w.Str(name)
	}
}

func (w *answerWriter) intent(key string, intent Intent) {
	w.RawStr(`{"`)
	w.RawStr(key)
	w.RawStr(`":`)
	w.name(intent.Name)
	w.confidence(`,"confidence":`, intent.Confidence)
	w.ObjEnd()
}

func (w *answerWriter) ranking(key string, intents []Intent) {
	for i, intent := range intents {
		w.comma(i)
		w.intent(key, intent)
	}
}

func (w *answerWriter) meaning(text string, intent Intent, slots []Slot) {
	w.RawStr(`,"intent":`)
	w.intent("name", intent)
	w.RawStr(`,"entities":[`)
	for i := range slots {
		w.comma(i)
		w.slot(text, &slots[i])
	}
	w.ArrEnd()
}

func (w *answerWriter) rankings(intent Intent, ranking []Intent, retrieval *Retrieval) {
	w.RawStr(`,"intent_ranking":[`)
	if intent.Name == Fallback {
		w.intent("name", intent)
		w.comma(len(ranking))
	}
	w.ranking("name", ranking)
	w.ArrEnd()
	if retrieval != nil {
		w.retrieval(retrieval, ranking)
	}
}

// stretch opens an object for a part of the text.
func (w *answerWriter) stretch(t Token) {
	w.text(`{"text":`, t.Text)
	w.whole(`,"start":`, t.Start)
	w.whole(`,"end":`, t.End)
}

func (w *answerWriter) segments(text string, segments []Segment) {
	w.RawStr(`,"segments":[`)
	for i, s := range segments {
		w.comma(i)
		w.stretch(Token{Slice(text, s.Start, s.End), s.Start, s.End})
		w.meaning(text, s.Intent, s.Slots)
		w.rankings(s.Intent, s.Ranking, s.Retrieval)
		w.ObjEnd()
	}
	w.ArrEnd()
}

func (w *answerWriter) explanation(e *Explanation) {
	w.RawStr(`,"explanation":{"intent":`)
	w.name(e.Intent)
	w.RawStr(`,"words":[`)
	for i, word := range e.Words {
		w.comma(i)
		w.stretch(word.Token)
		w.RawStr(`,"weight":`)
		if word.Weight <= -1e-6 {
			w.RawStr("-")
		}
		w.confidence("", math.Abs(word.Weight))
		w.ObjEnd()
	}
	w.ArrEnd()
	if e.Examples != nil {
		w.RawStr(`,"examples":[`)
		for i, n := range e.Examples {
			w.comma(i)
			w.text(`{"text":`, n.Text)
			w.RawStr(`,"intent":`)
			w.name(n.Intent)
			w.text(`,"file":`, strings.ToValidUTF8(n.Source.File, "\uFFFD"))
			w.whole(`,"line":`, n.Source.Line)
			w.confidence(`,"similarity":`, n.Similarity)
			w.ObjEnd()
		}
		w.ArrEnd()
	}
	w.ObjEnd()
}

func (w *answerWriter) slot(text string, s *Slot) {
	w.text(`{"entity":`, s.Entity)
	w.whole(`,"start":`, s.Start)
	w.whole(`,"end":`, s.End)
	w.RawStr(`,"value":`)
	if value, ok := s.Value.(string); ok {
		w.Str(value)
	} else if value, err := json.Marshal(s.Value); err == nil {
		w.Raw(value)
	} else {
		w.Null()
	}
	// As in Rasa, an exact match has no confidence.
	if !s.Listed || 0 < s.Confidence && s.Confidence < 1 {
		w.confidence(`,"confidence_entity":`, s.Confidence)
	}
	if s.Role != "" {
		w.text(`,"role":`, s.Role)
		w.confidence(`,"confidence_role":`, s.Confidence)
	}
	if s.Group != "" {
		w.text(`,"group":`, s.Group)
		w.confidence(`,"confidence_group":`, s.Confidence)
	}
	if s.Info != nil {
		w.text(`,"text":`, w.said(text, s))
		w.confidence(`,"confidence":`, s.Confidence)
		w.RawStr(`,"additional_info":`)
		w.Raw(s.Info)
	}
	w.text(`,"extractor":`, s.Extractor)
	if s.Mapped {
		w.RawStr(`,"processors":["EntitySynonymMapper"]`)
	}
	w.ObjEnd()
}

func (w *answerWriter) retrieval(r *Retrieval, ranking []Intent) {
	w.RawStr(`,"response_selector":{"all_retrieval_intents":[`)
	for i, name := range r.Intents {
		w.comma(i)
		w.Str(name)
	}
	w.ArrEnd()
	for _, choice := range r.Choices {
		w.choice(choice.Intent, choice)
	}
	if !slices.Contains(r.Intents, defaultSelector) {
		w.defaultChoice(r.Choices, ranking)
	}
	w.ObjEnd()
}

// defaultSelector is Rasa's key for a selector that is not tied to one intent, as in its default pipeline.
const defaultSelector = "default"

// defaultChoice repeats the choice of the best retrieval intent.
func (w *answerWriter) defaultChoice(choices []Choice, ranking []Intent) {
	for _, intent := range ranking {
		if i := slices.IndexFunc(choices, func(c Choice) bool { return c.Intent == intent.Name }); i >= 0 {
			w.choice(defaultSelector, choices[i])
			return
		}
	}
	w.text(",", defaultSelector)
	w.RawStr(`:{"response":{"responses":null,"confidence":0.0,"intent_response_key":null,"utter_action":"utter_None"},`)
	w.RawStr(`"ranking":[]}`)
}

func (w *answerWriter) choice(key string, choice Choice) {
	best := choice.Ranking[0]
	w.text(",", key)
	w.RawStr(`:{"response":{"responses":`)
	if choice.Responses != nil {
		w.Raw(choice.Responses)
	} else {
		// With no reply on file, Rasa answers with the label.
		w.text(`[{"text":`, best.Name)
		w.RawStr("}]")
	}
	w.confidence(`,"confidence":`, best.Confidence)
	w.text(`,"intent_response_key":`, best.Name)
	w.text(`,"utter_action":`, "utter_"+best.Name)
	w.RawStr(`},"ranking":[`)
	w.ranking("intent_response_key", choice.Ranking)
	w.RawStr("]}")
}
