package formats

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/nluhost/nluhost/framework/nlu"
)

// A long text with many marks and numbers would have thousands of variants, which nobody types.
const longestVaried, maxVariants = 100, 64

var conjunctions = map[string]string{"en": "and", "fr": "et", "es": "y", "de": "und"}

// Variants returns the other spellings under which Snips knows an entity's value, folded: without
// accents, with "&" for "and" and the reverse, with punctuation dropped or as a space, and in
// English with numbers in words or in digits. With no language, it is English.
func Variants(text, language string) []string {
	if len(text) > longestVaried {
		return nil
	}
	language, _, _ = strings.Cut(language, "-")
	if language == "" {
		language = "en"
	}
	found := []string{nlu.FoldPhrase(text)}
	vary := func(change func(string) []string) {
		for i := 0; i < len(found) && len(found) < maxVariants; i++ {
			for _, variant := range change(found[i]) {
				variant = strings.Join(strings.Fields(variant), " ")
				if variant != "" && !slices.Contains(found, variant) {
					found = append(found, variant)
				}
			}
		}
	}
	vary(withoutAccents)
	if and := conjunctions[language]; and != "" {
		vary(func(s string) []string {
			return []string{strings.ReplaceAll(s, " & ", " "+and+" "), strings.ReplaceAll(s, " "+and+" ", " & ")}
		})
	}
	vary(withoutMarks)
	if language == "en" {
		vary(withOtherNumbers)
	}
	return found[1:]
}

// withoutAccents keeps to Latin letters: in other scripts a mark may be a vowel.
func withoutAccents(s string) []string {
	var base rune
	return []string{norm.NFC.String(strings.Map(func(r rune) rune {
		if !unicode.Is(unicode.Mn, r) {
			base = r
		} else if unicode.Is(unicode.Latin, base) {
			return -1
		}
		return r
	}, norm.NFD.String(s)))}
}

// withoutMarks drops each punctuation mark in turn, or puts a space for it. Unlike Snips it keeps
// those that make another thing of a value: "3.5" is not "35", nor "c++" "c".
func withoutMarks(s string) []string {
	var variants []string
	isDigit := func(i int) bool { return i >= 0 && i < len(s) && s[i] >= '0' && s[i] <= '9' }
	for i, r := range s {
		inNumber := isDigit(i+1) && (i == 0 || s[i-1] == ' ' || isDigit(i-1))
		if strings.ContainsRune(`!"&'(),-./:;?[]_`, r) && !inNumber {
			variants = append(variants, s[:i]+" "+s[i+1:], s[:i]+s[i+1:])
		}
	}
	return variants
}

// withOtherNumbers writes each whole number in turn the other way.
func withOtherNumbers(s string) []string {
	const longestNumber = 5 // words, as in "one hundred and twenty one"
	var variants []string
	words := strings.Fields(s)
	for i := 0; i < len(words); i++ {
		replace := func(end int, with string) {
			variants = append(variants, strings.Join(slices.Concat(words[:i], []string{with}, words[end:]), " "))
		}
		if n, err := strconv.Atoi(words[i]); err == nil && n >= 0 && n < 1e6 && strconv.Itoa(n) == words[i] {
			replace(i+1, spelled(n))
			replace(i+1, strings.ReplaceAll(spelled(n), "-", " "))
			continue
		}
		for end := min(i+longestNumber, len(words)); end > i; end-- {
			if n, ok := spelledNumbers()[strings.Join(words[i:end], " ")]; ok {
				// A part of a larger number is not one by itself.
				if !slices.Contains(words, "thousand") && !slices.Contains(words, "million") {
					replace(end, strconv.Itoa(n))
				}
				i = end - 1
			}
		}
	}
	return variants
}

var (
	smallNumbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen " +
		"fourteen fifteen sixteen seventeen eighteen nineteen")
	tens = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")

	spelledNumbers = sync.OnceValue(func() map[string]int {
		numbers := map[string]int{}
		for n := range 1000 {
			numbers[spelled(n)], numbers[strings.ReplaceAll(spelled(n), "-", " ")] = n, n
		}
		return numbers
	})
)

// spelled writes a number below a million in English words.
func spelled(n int) string {
	var start, joint string
	var rest int
	switch {
	case n < 20:
		return smallNumbers[n]
	case n < 100:
		start, joint, rest = tens[n/10-2], "-", n%10
	case n < 1000:
		start, joint, rest = spelled(n/100)+" hundred", " and ", n%100
	case n%1000 < 100:
		start, joint, rest = spelled(n/1000)+" thousand", " and ", n%1000
	default:
		start, joint, rest = spelled(n/1000)+" thousand", " ", n%1000
	}
	if rest == 0 {
		return start
	}
	return start + joint + spelled(rest)
}
