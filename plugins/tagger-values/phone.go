package values

import "strings"

// twoDigitCodes lists the ITU's country codes of two digits. 1 and 7 have one, and the rest three.
const twoDigitCodes = "20 27 30 31 32 33 34 36 39 40 41 43 44 45 46 47 48 49 51 52 53 54 55 56 57 58 " +
	"60 61 62 63 64 65 66 81 82 84 86 90 91 92 93 94 95 98"

// phoneNumber keeps the digits, and puts a country code in brackets. A port of libphonenumber could
// find the code, but would add 11 ms to the start of every process.
func phoneNumber(text string) string {
	international := strings.HasPrefix(text, "+")
	if international {
		text = strings.Replace(text, "(0)", "", 1) // dialled only from within the country
	}
	digits := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
	if !international || len(digits) < 4 {
		return digits
	}
	code := 3
	if digits[0] == '1' || digits[0] == '7' {
		code = 1
	} else if strings.Contains(twoDigitCodes, digits[:2]) {
		code = 2
	}
	return "(+" + digits[:code] + ") " + digits[code:]
}
