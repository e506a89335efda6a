package wire

import (
	"errors"
	"iter"
	"time"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// AddText appends an utterance and its tokens to a batch.
func AddText(batch *pluginpb.Batch, text string, tokens []nlu.Token) {
	batch.Texts = append(batch.Texts, text)
	batch.TokenCounts = append(batch.TokenCounts, uint32(len(tokens)))
	for _, token := range tokens {
		batch.TokenOffsets = append(batch.TokenOffsets, uint32(token.Start), uint32(token.End))
	}
}

// AddContext gives the batch's last utterance a context.
func AddContext(batch *pluginpb.Batch, c nlu.Context) {
	if len(c.Intents) == 0 && c.Now.IsZero() && c.Zone == "" {
		return
	}
	packed := &pluginpb.Context{Utterance: uint32(len(batch.Texts) - 1), Intents: c.Intents, Zone: c.Zone}
	if !c.Now.IsZero() {
		packed.NowMs = new(c.Now.UnixMilli())
	}
	batch.Contexts = append(batch.Contexts, packed)
}

// Utterance is sdk.Utterance, which has the account of its fields.
type Utterance struct {
	Text    string
	Tokens  []nlu.Token
	First   int
	Intent  string
	Spans   []nlu.Span
	Context nlu.Context
}

// UnpackUtterances returns a batch's utterances, each through the pointer that at gives for it.
func UnpackUtterances(p *pluginpb.Batch, at func(i int) *Utterance) error {
	n := len(p.GetTexts())
	total, err := sum("token counts", p.GetTokenCounts(), n)
	if err != nil {
		return err
	}
	if len(p.GetTokenOffsets()) != 2*total {
		return errors.New("the token offsets do not match the token counts")
	}
	tokens := make([]nlu.Token, total)
	var now time.Time
	if p.GetNowMs() != 0 {
		now = time.UnixMilli(p.GetNowMs()).UTC()
	}
	first := 0
	for i, text := range p.GetTexts() {
		last := first + int(p.TokenCounts[i])
		u := at(i)
		u.Text, u.First, u.Context.Now = text, first, now
		u.Tokens = AppendTokens(tokens[first:first:last], text, p.TokenOffsets[2*first:2*last])
		first = last
	}
	for i := range min(n, len(p.GetIntents())) {
		at(i).Intent = p.Intents[i]
	}
	for _, c := range p.GetContexts() {
		context := &at(int(c.Utterance)).Context
		context.Intents, context.Zone = c.Intents, c.Zone
		if c.NowMs != nil {
			context.Now = time.UnixMilli(*c.NowMs).UTC()
		}
	}
	return unpackSpans(p.GetSpans(), n, func(i int, spans []nlu.Span) { at(i).Spans = spans })
}

// Tokens is the number of tokens in a batch.
func Tokens(batch *pluginpb.Batch) int { return len(batch.TokenOffsets) / 2 }

// Split yields a batch's texts and tokens, and nothing else of it, in batches of about so many tokens.
func Split(batch *pluginpb.Batch, mostTokens int) iter.Seq[*pluginpb.Batch] {
	return func(yield func(*pluginpb.Batch) bool) {
		texts, counts, offsets := batch.Texts, batch.TokenCounts, batch.TokenOffsets
		for len(texts) > 0 {
			n, tokens := 0, 0
			for ; n < min(len(texts), mostTokens) && tokens < mostTokens; n++ {
				tokens += int(counts[n])
			}
			if !yield(&pluginpb.Batch{Texts: texts[:n], TokenCounts: counts[:n], TokenOffsets: offsets[:2*tokens]}) {
				return
			}
			texts, counts, offsets = texts[n:], counts[n:], offsets[2*tokens:]
		}
	}
}

// WithFeatures returns a batch that shares all of another's but its features.
func WithFeatures(b *pluginpb.Batch, features []*pluginpb.Features) *pluginpb.Batch {
	return &pluginpb.Batch{
		Texts: b.Texts, TokenCounts: b.TokenCounts, TokenOffsets: b.TokenOffsets, Spans: b.Spans,
		NowMs: b.NowMs, Contexts: b.Contexts, Intents: b.Intents, Features: features,
	}
}
