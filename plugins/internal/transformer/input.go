package transformer

import (
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/subword"
)

// windows is runs of pieces, end to end. Attention stays within each.
type windows struct {
	ids []int32
	nn.Layout
}

func (w *windows) reset() {
	w.ids = w.ids[:0]
	w.Reset()
}

// Input is a batch of texts, cut into pieces and windows. It serves one goroutine.
type Input struct {
	encoder *Encoder
	windows windows
	// tokens and texts list the rows that make each token's vector and each text's.
	tokens, texts pool

	pieces []subword.Piece
	// rows gives each piece's row, in the window where it has the most context.
	rows []int32
	output
}

// Input returns an empty batch.
func (e *Encoder) Input() *Input {
	if in, ok := e.inputs.Get().(*Input); ok {
		return in
	}
	return &Input{encoder: e, texts: pool{largest: e.Pooling == Max}}
}

// pooledRows is the size past which a batch's memory is not worth keeping.
const pooledRows = 2048

// Release hands the batch's memory on to a later one.
func (in *Input) Release() {
	if len(in.windows.ids) <= pooledRows {
		in.Reset()
		in.encoder.inputs.Put(in)
	}
}

// Reset empties the batch.
func (in *Input) Reset() {
	in.windows.reset()
	in.tokens.reset()
	in.texts.reset()
}

// Add adds a text, and the tokens of it whose vectors are wanted. Only their bounds are read.
func (in *Input) Add(text string, tokens []nlu.Token) {
	if in.encoder.Lowercase {
		text = strings.Map(unicode.ToLower, text)
	}
	in.pieces = in.encoder.tokenizer.Append(in.pieces[:0], text)
	in.cutWindows()
	first := 0
	for _, token := range tokens {
		for first < len(in.pieces) && int(in.pieces[first].End) <= token.Start {
			first++
		}
		for i := first; i < len(in.pieces) && int(in.pieces[i].Start) < token.End; i++ {
			in.tokens.rows = append(in.tokens.rows, in.rows[i])
		}
		in.tokens.endSet()
	}
}

// cutWindows adds the text's pieces in as many windows as they need. Neighbours overlap by a quarter, and each
// speaks for its own half of the overlap.
func (in *Input) cutWindows() {
	e, w := in.encoder, &in.windows
	_, closing := e.tokenizer.Ends()
	room := e.Window - len(e.prefix) - 1
	overlap := room / 4
	in.rows = in.rows[:0]
	for from, done := 0, false; !done; from += room - overlap {
		to, opening := min(from+room, len(in.pieces)), len(w.ids)
		done = to == len(in.pieces)
		w.ids = append(w.ids, e.prefix...)
		firstRow := len(w.ids)
		for _, piece := range in.pieces[from:to] {
			w.ids = append(w.ids, piece.ID)
		}
		w.ids = append(w.ids, closing)
		w.End(len(w.ids))

		ownFrom, ownTo := firstRow+len(in.rows)-from, len(w.ids)-1
		if !done {
			ownTo -= overlap / 2
		}
		for row := ownFrom; row < ownTo; row++ {
			in.rows = append(in.rows, int32(row))
		}
		// The text is pooled as if it had one opening and one closing.
		if from == 0 {
			ownFrom = opening
		}
		if done {
			ownTo++
		}
		if e.Pooling == CLS {
			ownFrom, ownTo = opening, opening+1
		}
		in.texts.addRange(ownFrom, ownTo)
	}
	in.texts.endSet()
}
