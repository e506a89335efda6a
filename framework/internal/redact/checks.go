package redact

import "strings"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func endsInDigit(s string) bool { return s != "" && isDigit(s[len(s)-1]) }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'z' }

// only returns the bytes of s that are wanted.
func only(s string, wanted func(byte) bool) []byte {
	kept := make([]byte, 0, len(s))
	for i := range len(s) {
		if wanted(s[i]) {
			kept = append(kept, s[i])
		}
	}
	return kept
}

func whole(found string, ok bool) int {
	if ok {
		return len(found)
	}
	return 0
}

// longest returns the length of the longest start of found that is ok and ends with a group.
func longest(found string, ok func(string) bool) int {
	for end := len(found); end > 0; end = strings.LastIndexAny(found[:end], " -") {
		if ok(found[:end]) {
			return end
		}
	}
	return 0
}

// luhn is 0 for the digits of a valid card number.
func luhn(digits []byte) int {
	sum := 0
	for i, c := range digits {
		d := int(c - '0')
		if (len(digits)-i)%2 == 0 {
			d = 2*d%10 + d/5
		}
		sum += d
	}
	return sum % 10
}

// mod97 is 1 for the letters and digits of a valid IBAN.
func mod97(code []byte) int {
	rest := 0
	for i := range code {
		if c := code[(i+4)%len(code)]; isDigit(c) {
			rest = (rest*10 + int(c-'0')) % 97
		} else {
			rest = (rest*100 + int(c-'a') + 10) % 97
		}
	}
	return rest
}

// checkIBAN drops the words that the pattern ran on into. A mistyped IBAN is known by being nearly all digits.
func checkIBAN(_, found, _ string) int {
	const shortest, bankLetters = 15, 4
	letters := func(s string) int { return len(only(s, isAlphanumeric)) - len(only(s, isDigit)) }
	plausible := func(s string) bool {
		return len(only(s, isAlphanumeric)) >= shortest && letters(s) < len(s)/2 && inFours.MatchString(s)
	}
	if n := longest(found, func(s string) bool { return plausible(s) && mod97(only(s, isAlphanumeric)) == 1 }); n > 0 {
		return n
	}
	return longest(found, func(s string) bool {
		body := only(s, isAlphanumeric)
		return plausible(s) && letters(string(body[4+bankLetters:])) == 0
	})
}

// checkDate refuses what is only a part of a longer number, such as the start of 06.12.34.56.78.
func checkDate(before, found, after string) int {
	separator := strings.TrimLeft(found, "0123456789")[:1]
	head, follows := strings.CutSuffix(before, separator)
	tail, leads := strings.CutPrefix(after, separator)
	joined := strings.HasSuffix(before, "+") ||
		separator != "/" && (follows && endsInDigit(head) || leads && tail != "" && isDigit(tail[0]))
	_, year, short := strings.Cut(found, "/")
	dialled := short && len(year) == 4 && !figures.MatchString(year)
	return whole(found, !joined && !dialled)
}

// checkGroups takes a card's usual groups for a card even if a digit is wrong.
func checkGroups(_, found, _ string) int {
	return whole(found, !figures.MatchString(found))
}

// checkCard finds a card number at the start of a run of digits, which may go on with an expiry date.
func checkCard(before, found, after string) int {
	if moneyBefore.MatchString(before) || fraction.MatchString(before) {
		return 0
	}
	const shortest, usual, most = 13, 16, 19
	return longest(found[:min(len(found), 2*most+1)], func(s string) bool {
		digits := only(s, isDigit)
		if len(digits) < shortest || len(digits) > most || digits[0] < '2' || digits[0] > '6' || figures.MatchString(s) {
			return false
		}
		mistyped := len(s) == usual && len(digits) == usual && !ordinary(before, s, after)
		return luhn(digits) == 0 || mistyped
	})
}

func checkPhone(fewest int) func(before, found, after string) int {
	return func(before, found, _ string) int {
		count := len(only(found, isDigit))
		inNumber := endsInDigit(before) || fraction.MatchString(before)
		if found[0] == '0' && reference.MatchString(before) {
			return 0
		}
		thousands := strings.HasPrefix(found, "000") || strings.HasSuffix(found, "000 000")
		return whole(found, count >= fewest && !inNumber && !thousands)
	}
}

// checkBare is for shapes that other numbers have too.
func checkBare(before, found, after string) int {
	return whole(found, calling.MatchString(before) || !ordinary(before, found, after))
}

// checkCalled takes any long number for a phone's if the words before it say so.
func checkCalled(before, found, after string) int {
	return whole(found, calling.MatchString(before) && !ordinary(before, found, after))
}

// ordinary reports whether a number is an amount, a round figure, a fraction's tail or an order's.
func ordinary(before, found, after string) bool {
	return moneyBefore.MatchString(before) || moneyAfter.MatchString(after) || fraction.MatchString(before) ||
		reference.MatchString(before) || figures.MatchString(found) ||
		strings.HasSuffix(string(only(found, isDigit)), "00000")
}
