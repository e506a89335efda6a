package dataset_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/nluhost/nluhost/examples"
	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/audit"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/nlu"
)

// BenchmarkReadAndCheck reads and checks distinct variations of the travel example.
func BenchmarkReadAndCheck(b *testing.B) {
	content, _ := examples.Travel.ReadFile("travel/data/nlu.yml")
	travel, _, err := dataset.Parse("nlu.yml", content, dataset.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for _, size := range []int{100_000, 1_000_000} {
		for _, format := range []formats.Format{formats.RasaYAML, formats.JSONLines, formats.CoNLL, formats.CSV} {
			b.Run(fmt.Sprint(format, "/", size), func(b *testing.B) {
				var data nlu.Dataset
				for i := range size {
					example := travel.Examples[i%len(travel.Examples)]
					example.Text += fmt.Sprint(" ", i)
					data.Examples = append(data.Examples, example)
				}
				var out bytes.Buffer
				if _, err := formats.Write(&out, format, &data, formats.WriteOptions{}); err != nil {
					b.Fatal(err)
				}
				content := out.Bytes()
				b.SetBytes(int64(len(content)))
				b.ReportAllocs()
				for b.Loop() {
					again, _, err := dataset.Parse("a."+string(format), content, dataset.Options{})
					if err != nil || len(audit.Check(again, nlu.Words)) > 0 {
						b.Fatal("the data is not clean:", err)
					}
				}
			})
		}
	}
}
