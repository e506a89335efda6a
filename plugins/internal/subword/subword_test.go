package subword

import (
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/plugins/internal/subword/subwordtest"
)

func expectPieces(t *testing.T, file []byte, cases map[string][]Piece) {
	t.Helper()
	tokenizer := open(t, file)
	for text, want := range cases {
		if got := tokenizer.Append(nil, text); !slices.Equal(got, want) {
			t.Errorf("%+q gives %v, want %v", text, got, want)
		}
	}
}

func TestWordPiece(t *testing.T) {
	const play, ing, cafe, bang, ni, hao, han = 5, 6, 7, 8, 9, 10, 11
	const unknown = subwordtest.Unknown
	expectPieces(t, tinyWordPiece, map[string][]Piece{
		"":                       nil,
		" \t\u200b":              nil,
		"PLAYing!":               {{play, 0, 4}, {ing, 4, 7}, {bang, 7, 8}},
		"Café\u00a0cafe\u0301":   {{cafe, 0, 4}, {cafe, 5, 9}},
		"pl\u200d\x00ay":         {{play, 0, 6}},
		"你好play":                 {{ni, 0, 1}, {hao, 1, 2}, {play, 2, 6}},
		"한":                      {{han, 0, 1}},
		"playж play":             {{unknown, 0, 5}, {play, 6, 10}},
		"你[SEP]play":             {{ni, 0, 1}, {subwordtest.SEP, 1, 6}, {play, 6, 10}},
		"\xff\xfeplay":           {{play, 2, 6}},
		strings.Repeat("a", 101): {{unknown, 0, 101}},
	})
}

func TestUnigram(t *testing.T) {
	id := func(token string) int32 { return int32(slices.Index(unigramTokens, token)) }
	expectPieces(t, tinyUnigram(t), map[string][]Piece{
		"":                nil,
		"playing":         {{id("▁play"), 0, 4}, {id("ing"), 4, 7}}, // not the longest match first
		" play\u00a0play": {{id("▁play"), 1, 5}, {id("▁play"), 6, 10}},
		"pl\x01ay":        {{id("▁play"), 0, 5}},
		"ﬁe\u0301":        {{id("▁"), 0, 1}, {id("f"), 0, 1}, {id("i"), 0, 1}, {id("é"), 1, 3}},
		"playไทยn":        {{id("▁play"), 0, 4}, {id("<unk>"), 4, 7}, {id("n"), 7, 8}},
		"play  <mask>":    {{id("▁play"), 0, 4}, {id("<mask>"), 6, 12}},
	})
	expectPieces(t, metaspaceAlone(t, tinyUnigram(t), runsToSpace), map[string][]Piece{
		"play   play ": {{id("▁play"), 0, 4}, {id("▁play"), 7, 11}, {id("▁"), 11, 12}},
	})
	expectPieces(t, metaspaceAlone(t, tinyUnigram(t), stripRight), map[string][]Piece{
		"play  play ": {{id("▁play"), 0, 4}, {id("▁"), 4, 5}, {id("▁play"), 6, 10}},
	})
}

func TestSpecialIDs(t *testing.T) {
	tokenizer := open(t, tinyUnigram(t))
	first, last := tokenizer.Ends()
	if first != 0 || last != 1 || tokenizer.Unknown() != 2 || tokenizer.Size() != len(unigramTokens) {
		t.Errorf("got %+v", tokenizer.settings)
	}
	if first, last := open(t, tinyWordPiece).Ends(); first != subwordtest.CLS || last != subwordtest.SEP {
		t.Errorf("got %d and %d", first, last)
	}
}

func TestAddedTokenOutsideTheVocabulary(t *testing.T) {
	file := with(t, tinyWordPiece, "added_tokens", `[{"content": "Wi-Fi", "normalized": true}]`)
	next := int32(open(t, tinyWordPiece).Size())
	expectPieces(t, file, map[string][]Piece{"playWI-FI": {{5, 0, 4}, {next, 4, 9}}})
}

// A space divides a text into parts that do not affect each other.
func TestPiecesOfJoinedTexts(t *testing.T) {
	texts := oddTexts(2000)
	for _, file := range tinyFiles(t) {
		tokenizer := open(t, file)
		for i, right := range texts[1:] {
			left := texts[i] + " n"
			want := checkedPieces(t, tokenizer, left)
			shift := int32(utf8.RuneCountInString(left)) + 1
			for _, p := range checkedPieces(t, tokenizer, "n "+right) {
				want = append(want, Piece{p.ID, p.Start + shift, p.End + shift})
			}
			if got := tokenizer.Append(nil, left+" n "+right); !slices.Equal(got, want) {
				t.Fatalf("%+q and %+q give %v, want %v", left, right, got, want)
			}
		}
	}
}

func TestPiecesCoverEveryLetter(t *testing.T) {
	for _, file := range tinyFiles(t) {
		tokenizer := open(t, file)
		for _, text := range oddTexts(2000) {
			letters := []rune(text)
			for _, p := range checkedPieces(t, tokenizer, text) {
				clear(letters[p.Start:p.End])
			}
			if at := slices.IndexFunc(letters, isLetter); at >= 0 {
				t.Fatalf("code point %d of %+q is in no piece", at, text)
			}
		}
	}
}

// Some letters of today were marks to Hugging Face's Unicode, and are stripped.
func isLetter(r rune) bool { return unicode.IsLetter(r) && !isNonspacingMark(r) }

// At this size a quadratic step would take minutes. The benchmarks measure it.
func TestLongRuns(t *testing.T) {
	for _, file := range tinyFiles(t) {
		tokenizer := open(t, file)
		for _, text := range longRuns(1 << 19) {
			checkedPieces(t, tokenizer, text)
		}
	}
}

func TestAppendKeepsDst(t *testing.T) {
	for _, file := range tinyFiles(t) {
		tokenizer := open(t, file)
		before := []Piece{{tokenizer.Unknown(), 7, 9}}
		want := slices.Concat(before, tokenizer.Append(nil, "жж playж"))
		if got := tokenizer.Append(before, "жж playж"); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAppendDoesNotAllocate(t *testing.T) {
	build, _ := debug.ReadBuildInfo()
	if slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("under the race detector a sync.Pool drops what it is given")
	}
	for name, file := range tinyFiles(t) {
		tokenizer, pieces := open(t, file), make([]Piece, 0, 1000)
		if n := testing.AllocsPerRun(100, func() { tokenizer.Append(pieces, utterance+" 한국 你好 ﬁ [SEP]") }); n > 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	var workers sync.WaitGroup
	for _, file := range tinyFiles(t) {
		tokenizer, want := open(t, file), map[string][]Piece{}
		for _, text := range oddTexts(300) {
			want[text] = tokenizer.Append(nil, text)
		}
		for range 4 {
			workers.Go(func() {
				for text, pieces := range want {
					if !slices.Equal(tokenizer.Append(nil, text), pieces) {
						t.Errorf("%+q differs", text)
					}
				}
			})
		}
	}
	workers.Wait()
}

func TestTrieAgreesWithAMap(t *testing.T) {
	keys := rapid.StringOfN(rapid.RuneFrom([]rune("ab\x01\x7fé你")), 1, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOfN(keys, rapid.Uint32Max(1<<31-1), 0, 500).Draw(t, "entries")
		asked := rapid.SliceOf(keys).Draw(t, "others")
		var entries []entry
		for key, value := range want {
			entries, asked = append(entries, entry{key, value}), append(asked, key)
		}
		built, err := buildTrie(entries)
		if err != nil {
			t.Fatal(err)
		}
		for _, key := range asked {
			value, isKey := want[key]
			if got, ok := built.get(key); ok != isKey || ok && got != value {
				t.Fatalf("%q gives %d, %t", key, got, ok)
			}
		}
	})
}

func FuzzAppend(f *testing.F) {
	tokenizers := []*Tokenizer{}
	for _, file := range tinyFiles(f) {
		tokenizers = append(tokenizers, open(f, file))
	}
	for _, text := range oddTexts(20) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, tokenizer := range tokenizers {
			checkedPieces(t, tokenizer, text)
		}
	})
}
