package values

import "slices"

// issuers gives the ranges in which each issuer's numbers start, and how long they are.
var issuers = []struct {
	name    string
	starts  [][2]string
	lengths []int
}{
	{"visa", [][2]string{{"4", "4"}}, []int{13, 16, 19}},
	{"mastercard", [][2]string{{"51", "55"}, {"2221", "2720"}}, []int{16}},
	{"amex", [][2]string{{"34", "34"}, {"37", "37"}}, []int{15}},
	{"discover", [][2]string{{"6011", "6011"}, {"644", "659"}}, []int{16, 19}},
	{"dinerclub", [][2]string{{"300", "305"}, {"36", "36"}, {"38", "39"}}, []int{14, 16}},
	{"other", [][2]string{{"2", "6"}}, []int{16, 17, 18, 19}},
}

// cardIssuer names a card's issuer as Duckling does, or returns "" if the digits are no card's.
func cardIssuer(digits string) string {
	for _, issuer := range issuers {
		for _, start := range issuer.starts {
			n := len(start[0])
			if slices.Contains(issuer.lengths, len(digits)) && start[0] <= digits[:n] && digits[:n] <= start[1] &&
				passesLuhn(digits) {
				return issuer.name
			}
		}
	}
	return ""
}

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i]-'0') << (i % 2)
		sum += d/10 + d%10
	}
	return sum%10 == 0
}
