package transformer

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/transformer/transformertest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func folder(t testing.TB, m transformertest.Model) string {
	dir := t.TempDir()
	if err := m.Write(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func open(t testing.TB, dir string, precision nn.Precision) (*Checkpoint, *Encoder) {
	d := must(Describe(dir))
	d.Precision = precision
	c := must(d.Open(dir))
	t.Cleanup(c.Close)
	return c, must(c.Encoder())
}

func encode(t testing.TB, e *Encoder, texts ...string) (tokens, vectors nn.Matrix) {
	in := e.Input()
	for _, text := range texts {
		in.Add(text, nlu.Words.Split(text))
	}
	tokens, vectors, err := in.Encode(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return tokens, vectors
}

func cosine(x, y []float32) float64 {
	return float64(kernel.Dot(x, y)) / math.Sqrt(float64(kernel.Dot(x, x)*kernel.Dot(y, y)))
}

func randomTexts(n, longest int) (texts []string) {
	rng := rand.New(rand.NewPCG(3, 4))
	words := strings.Fields("the flight to Oslo , book 北京 สวัสดี a hotel 42 naïve \u200b 🙂")
	for range n {
		var text strings.Builder
		for range rng.IntN(longest) {
			text.WriteString(words[rng.IntN(len(words))] + " "[:rng.IntN(2)])
		}
		texts = append(texts, text.String())
	}
	return texts
}

func TestAnAnswerDoesNotDependOnItsBatch(t *testing.T) {
	dir, texts := folder(t, transformertest.New(40, 24)), randomTexts(60, 30)
	for _, precision := range []nn.Precision{nn.Int8, nn.Float32} {
		_, e := open(t, dir, precision)
		tokens, vectors := encode(t, e, texts...)
		rest := tokens.Data
		for i, text := range texts {
			ownTokens, own := encode(t, e, text)
			if !slices.Equal(own.Data, vectors.Row(i)) || !slices.Equal(ownTokens.Data, rest[:len(ownTokens.Data)]) {
				t.Fatalf("in %s, %q has other vectors alone than in a batch", precision, text)
			}
			rest = rest[len(ownTokens.Data):]
		}
	}
}

func TestBytesAreCloseToFloats(t *testing.T) {
	m := transformertest.New(64, 64)
	// Like real encoders, it has a channel far larger than the others, which the next matrices all but ignore.
	for name, tensor := range m.Tensors {
		if name == "embeddings.LayerNorm.bias" {
			tensor.Values[5] = 200
		} else if strings.Contains(name, "layer.0.attention.self") && len(tensor.Shape) == 2 {
			for i := 5; i < len(tensor.Values); i += 64 {
				tensor.Values[i] /= 200
			}
		}
	}
	dir := folder(t, m)
	var qkv [2]nn.Matrix
	for i, precision := range []nn.Precision{nn.Int8, nn.Float32} {
		_, e := open(t, dir, precision)
		in := e.Input()
		in.Add("book a flight from Oslo", nil)
		var x nn.Matrix
		e.embed(&x, &in.windows)
		e.newLayers(&in.windows).blocks[0].qkv.Forward(&qkv[i], &x)
	}
	if got := cosine(qkv[0].Data, qkv[1].Data); got < 0.999 {
		t.Errorf("beside an outlying channel, the cosine between int8 and float32 is %.4f", got)
	}
}

func TestEveryPieceOfALongTextIsPooledOnce(t *testing.T) {
	_, e := open(t, folder(t, transformertest.New(8, 16)), nn.Float32)
	for _, text := range randomTexts(200, 60) {
		in := e.Input()
		in.Add(text, nil)
		first, last := e.tokenizer.Ends()
		want, got := []int32{first}, []int32{}
		for _, piece := range e.tokenizer.Append(nil, text) {
			want = append(want, piece.ID)
		}
		for _, row := range in.texts.rows {
			got = append(got, in.windows.ids[row])
		}
		if !slices.Equal(got, append(want, last)) {
			t.Fatalf("%q is pooled from %v, want %v and the closing", text, got, want)
		}
		for start, end := range in.windows.Sentences {
			if end-start > e.Window || in.windows.ids[start] != first || in.windows.ids[end-1] != last {
				t.Fatalf("%q has the window %v", text, in.windows.ids[start:end])
			}
		}
	}
}

func TestEveryVisibleTokenHasAVector(t *testing.T) {
	_, e := open(t, folder(t, transformertest.New(8, 16)), nn.Int8)
	for _, text := range randomTexts(100, 30) {
		rows, _ := encode(t, e, text)
		for i, token := range nlu.Words.Split(text) {
			if len(e.tokenizer.Append(nil, token.Text)) > 0 && kernel.Dot(rows.Row(i), rows.Row(i)) == 0 {
				t.Fatalf("%q in %q has no vector", token.Text, text)
			}
		}
	}
}

func TestPoolings(t *testing.T) {
	_, e := open(t, folder(t, transformertest.New(8, 16)), nn.Float32)
	for pooling, want := range map[Pooling]func(column []float32) float32{
		CLS:  func(column []float32) float32 { return column[0] },
		Max:  slices.Max[[]float32],
		Mean: func(column []float32) float32 { return (column[0] + column[1] + column[2]) / 3 },
	} {
		e.Pooling = pooling
		in := e.Input()
		in.Add("hello", nil)
		_, vectors, _ := in.Encode(t.Context())
		columns := transpose(in.states)
		for j, got := range vectors.Data {
			if want := want(columns.Row(j)); math.Abs(float64(got-want)) > 1e-5 {
				t.Errorf("%s pooling gives %g, want %g", pooling, got, want)
			}
		}
	}
}

func TestBuckets(t *testing.T) {
	// These are MPNet's in PyTorch, for a query so far after its key.
	for distance, want := range map[int]int{
		0: 0, 7: 7, 8: 8, 11: 8, 12: 9, 16: 10, 64: 14, 91: 15, 500: 15, -1: 17, -32: 28,
	} {
		if got := bucket(distance); got != want {
			t.Errorf("distance %d is in bucket %d, want %d", distance, got, want)
		}
	}
}

func TestStoredEncoders(t *testing.T) {
	dir, texts := folder(t, transformertest.New(24, 32)), randomTexts(10, 20)
	for _, precision := range []nn.Precision{nn.Int8, nn.Float32} {
		_, e := open(t, dir, precision)
		assets := must(e.Assets())
		_, want := encode(t, e, texts...)
		if _, got := encode(t, must(Load(assets)), texts...); !slices.Equal(got.Data, want.Data) {
			t.Errorf("in %s, the stored encoder gives other vectors", precision)
		}
		for name, whole := range assets {
			assets[name] = whole[:len(whole)-1]
			if _, err := Load(assets); err == nil {
				t.Errorf("a truncated %s was loaded", name)
			}
			assets[name] = whole
		}
	}
}

func FuzzLoad(f *testing.F) {
	_, e := open(f, folder(f, transformertest.New(4, 8)), nn.Int8)
	assets := must(e.Assets())
	f.Add(assets[wordsAsset], assets[layersAsset])
	f.Fuzz(func(t *testing.T, words, layers []byte) {
		e, err := Load(map[string][]byte{tokenizerAsset: assets[tokenizerAsset], wordsAsset: words, layersAsset: layers})
		if err == nil {
			encode(t, e, "book a flight from the hotel to Oslo", "")
		}
	})
}
