package nlu

import "testing"

func TestPunctuation(t *testing.T) {
	for _, c := range []struct {
		tokens            []string
		isAny, isOptional bool
	}{
		{[]string{".", "?!", `"`, "。", "…", "¿", "«", "؟"}, true, true},
		{[]string{"-", "/", "%", "'", "(", "@", ""}, true, false},
		{[]string{"a", "5", "$", "+", "p.m.", "'s", "東"}, false, false},
	} {
		for _, token := range c.tokens {
			if isAny, isOptional := IsPunctuation(token), IsSentencePunctuation(token); isAny != c.isAny ||
				isOptional != c.isOptional {
				t.Errorf("%q: got %t, %t; want %t, %t", token, isAny, isOptional, c.isAny, c.isOptional)
			}
		}
	}
}
