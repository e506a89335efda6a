package formats

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"strings"
)

// regexSamples gives a few texts that a pattern matches, or none if Go cannot read it.
func regexSamples(pattern string) []string {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	whole, err := regexp.Compile(`^(?:` + pattern + `)$`)
	if err != nil {
		return nil
	}
	var samples []string
	random := rand.New(rand.NewPCG(0, 0))
	for range 2 * mostFills {
		var out strings.Builder
		writeSample(&out, tree, random)
		if whole.MatchString(out.String()) {
			samples = append(samples, strings.TrimSpace(out.String()))
		}
	}
	return samples
}

func writeSample(out *strings.Builder, re *syntax.Regexp, random *rand.Rand) {
	const plain, mostExtra = "ABCDEFGHJKLMNPRSTUVWXYZabcdefghkmnprstuvwxyz0123456789", 4
	subs, least, extra := re.Sub, 1, 0
	switch re.Op {
	case syntax.OpLiteral:
		out.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		out.WriteByte(plain[random.IntN(len(plain))])
	case syntax.OpCharClass:
		var fit []rune
		for _, r := range plain + " " {
			for i := 0; i < len(re.Rune); i += 2 {
				if re.Rune[i] <= r && r <= re.Rune[i+1] && (r != ' ' || fit == nil) {
					fit = append(fit, r)
				}
			}
		}
		if fit == nil {
			fit = re.Rune
		}
		if len(fit) > 0 {
			out.WriteRune(fit[random.IntN(len(fit))])
		}
	case syntax.OpAlternate:
		subs = subs[random.IntN(len(subs)):][:1]
	case syntax.OpQuest:
		least, extra = 0, 1
	case syntax.OpStar, syntax.OpPlus:
		extra = mostExtra
	case syntax.OpRepeat:
		least, extra = re.Min, mostExtra
		if re.Max >= 0 {
			extra = min(re.Max-re.Min, mostExtra)
		}
	}
	for range least + random.IntN(extra+1) {
		for _, sub := range subs {
			before := out.Len()
			if before <= longestFill {
				writeSample(out, sub, random)
			}
			if len(subs) == 1 && out.Len() == before { // Else nested repeats of nothing would never end.
				return
			}
		}
	}
}
