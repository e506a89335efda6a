package subword

import (
	"fmt"
	"testing"
)

const utterance = "Book a table for two at Café Rouge tomorrow at 7 pm, please"

func BenchmarkTiny(b *testing.B) {
	for name, file := range tinyFiles(b) {
		b.Run(name, func(b *testing.B) { benchmark(b, file) })
	}
}

func benchmark(b *testing.B, file []byte) {
	stored, tokenizer := compile(b, file), open(b, file)
	b.Run("Compile", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			compile(b, file)
		}
	})
	b.Run("Open", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := Open(stored); err != nil {
				b.Fatal(err)
			}
		}
	})
	appending := func(text string) func(*testing.B) {
		return func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(text)))
			var pieces []Piece
			for b.Loop() {
				pieces = tokenizer.Append(pieces[:0], text)
			}
		}
	}
	b.Run("Append", appending(utterance))
	for _, size := range []int{1 << 16, 1 << 20} { // bytes a second should be alike at both
		for name, text := range longRuns(size) {
			b.Run(fmt.Sprintf("Run of %s/%d", name, size), appending(text))
		}
	}
}
