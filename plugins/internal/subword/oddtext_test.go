package subword

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
)

// oddFragments are what normalisers and pre-tokenizers tend to get wrong.
var oddFragments = []string{
	" ", " ", " ", "  ", "\t", "\n", "\r\n", "\r", "\u00a0", "\u3000", "\u2028", "\u0085", "\u2009", "\u1680",
	"\x00", "\x01", "\x1f", "\x7f", "\u200b", "\u200c", "\u200d", "\u200f", "\u00ad", "\ufeff", "\ufffd", "\ue000",
	"[SEP]", "[CLS]", "[MASK]", "[UNK]", "[PAD]", "[sep]", "[SEP", "<s>", "</s>", "<mask>", "<unk>", "<pad>",
	"＜ｕｎｋ＞", "##", "##ing", "▁", "▁▁a", "play", "Playing", "don't", "U.S.A.", "$3.50", "a+b=c", "¿qué?", "«x»", "…",
	"café", "cafe\u0301", "Ångström", "İstanbul", "ΟΔΟΣ", "Straße", "ǅ", "ﬁn", "ﷺ", "½", "㍿", "Ｆｕｌｌ１２", "ｶﾞｷﾞ",
	"Việt", "e\u0323\u0302", "\u0301", "\u0345", "\u0f73", "\u302e\u1715", "\U0001d16d\U0001d165", "\u034f",
	"한국어", "\u1112\u1161\u11ab", "ㅎㅏㄴ", "नमस्ते", "क्षि", "क़", "বাংলা", "தமிழ்", "สวัสดีครับ", "น้ำ", "ພາສາ", "မြန်မာ",
	"你好世界", "東京タワー", "がぎ", "か\u3099", "𠀀", "\uf900", "مَرْحَبًا", "\u0600", "ﻻ", "שָׁלוֹם", "Привет", "й",
	"😀", "👩‍👩‍👧", "👍🏽", "🇩🇪", "🇫", "❤️", "1️⃣", "™️", "\U000e0067",
	"\xff", "\xc3", "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80",
}

var scriptNames = slices.Sorted(maps.Keys(unicode.Scripts))

// oddText joins fragments, words in any script, marks and long repeats. It need not be UTF-8.
func oddText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(10) {
		fragment := oddFragments[random.IntN(len(oddFragments))]
		switch kind := random.IntN(100); {
		case kind < 20:
			fragment = wordIn(unicode.Scripts[scriptNames[random.IntN(len(scriptNames))]], random)
		case kind < 30:
			fragment = wordIn(unicode.M, random)
		case kind < 32:
			fragment = strings.Repeat(fragment, random.IntN(120))
		}
		text.WriteString(fragment)
	}
	return text.String()
}

func wordIn(table *unicode.RangeTable, random *rand.Rand) string {
	word := make([]rune, 1+random.IntN(5))
	for i := range word {
		var r unicode.Range32
		if at := random.IntN(len(table.R16) + len(table.R32)); at < len(table.R16) {
			r16 := table.R16[at]
			r = unicode.Range32{Lo: uint32(r16.Lo), Hi: uint32(r16.Hi), Stride: uint32(r16.Stride)}
		} else {
			r = table.R32[at-len(table.R16)]
		}
		word[i] = rune(r.Lo + r.Stride*random.Uint32N((r.Hi-r.Lo)/r.Stride+1))
	}
	return string(word)
}

func oddTexts(count int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, count)
	for i := range texts {
		texts[i] = oddText(random)
	}
	return texts
}

// longRuns are texts of about so many bytes that repeat one thing, and so would show any step that is not linear.
func longRuns(size int) map[string]string {
	runs := map[string]string{}
	for name, unit := range map[string]string{
		"letters": "a", "words": "play it ", "spaces": " ", "marks": "\u0301", "kept marks": "\u302e\U0001d165",
		"jamo": "\u1100", "flags": "🇩", "joined emoji": "👩\u200d", "conjuncts": "क्", "viramas": "\u094d",
		"ideographs": "你", "unknown": "\U00013000", "added": " <mask> [MASK]", "almost added": "[MAS<mas",
		"expanding": "ﷺ", "not UTF-8": "\xff",
	} {
		runs[name] = strings.Repeat(unit, size/len(unit))
	}
	return runs
}
