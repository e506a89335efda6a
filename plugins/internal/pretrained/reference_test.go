//go:build encoders

package pretrained

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/e2e/reference"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/transformer"
)

func TestVectorsAgreeWithPyTorch(t *testing.T) {
	reference.Python(t)
	lines, err := os.ReadFile(filepath.Join(reference.Need(t, "NLUHOST_DATA", "the corpora's folder"), "snips/dev/seq.in"))
	if err != nil {
		t.Fatal(err)
	}
	texts := strings.Split(string(lines), "\n")[:90]
	// The long one reaches MPNet's far buckets, and still fits the shortest window.
	texts = append(texts, "ok!", "42", "Wie wird das Wetter in München?", "明天北京天气怎么样", "สวัสดีครับ",
		strings.Repeat("the quick dog runs to a red house and ", 12))
	for _, name := range reference.Models {
		t.Run(filepath.Base(name), func(t *testing.T) {
			_, dir, err := fetch(t.Context(), name, nil)
			if err != nil {
				t.Fatal(err)
			}
			prefix := map[string]string{"intfloat/e5-small-v2": "query: "}[name]
			want := reference.Run[[]float32](t, texts, "vectors.py", dir, "--prefix", prefix)
			exact, quantized := vectors(t, name, "float32", texts), vectors(t, name, "int8", texts)
			var farthest, mean float64
			least := 1.0
			for i, vector := range want {
				for j, x := range vector {
					farthest = max(farthest, math.Abs(float64(x-exact.Row(i)[j])))
				}
				kernel.Normalize(vector)
				kernel.Normalize(quantized.Row(i))
				cosine := float64(kernel.Dot(vector, quantized.Row(i)))
				mean, least = mean+cosine/float64(len(want)), min(least, cosine)
			}
			t.Logf("float32 differs by %.1g; int8 has cosines of %.4f on average and %.4f at least", farthest, mean, least)
			if !(farthest <= 1e-4 && mean >= 0.997 && least >= 0.99) {
				t.Error("want at most 1e-4, and at least 0.997 and 0.99")
			}
		})
	}
}

// vectors goes through the stored form, as a plugin does.
func vectors(t *testing.T, name, precision string, texts []string) kernel.Matrix {
	checkpoint, encoder, err := (&Options{Model: name, Precision: precision}).Open(t.Context(), &sdk.Training{})
	if err != nil {
		t.Fatal(err)
	}
	checkpoint.Close()
	assets, err := encoder.Assets()
	if err == nil {
		encoder, err = transformer.Load(assets)
	}
	if err != nil {
		t.Fatal(err)
	}
	in := encoder.Input()
	for _, text := range texts {
		in.Add(text, nil)
	}
	_, all, err := in.Encode(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func BenchmarkEncode(b *testing.B) {
	checkpoint, encoder, err := (&Options{Model: English, Precision: "int8"}).Open(b.Context(), &sdk.Training{})
	if err != nil {
		b.Fatal(err)
	}
	checkpoint.Close()
	const text, pieces = "add this song to my playlist for long drives please", 12
	multiplyAdds := pieces * encoder.Layers * encoder.Width * (4*encoder.Width + 2*encoder.Inner)
	for name, texts := range map[string]int{"alone": 1, "batch": 32} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				in := encoder.Input()
				for range texts {
					in.Add(text, nil)
				}
				if _, _, err := in.Encode(b.Context()); err != nil {
					b.Fatal(err)
				}
				in.Release()
			}
			rate := float64(b.N*texts) / b.Elapsed().Seconds()
			b.ReportMetric(rate, "texts/s")
			b.ReportMetric(rate*2*float64(multiplyAdds)/1e9, "Gop/s")
		})
	}
}
