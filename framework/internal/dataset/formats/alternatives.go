package formats

import "strings"

// A pattern with choices gives up to mostWordings texts. Brackets deeper than deepestChoice are text.
const mostWordings, deepestChoice = 12, 8

// phrase is a pattern's text, or if it has choices, one of those.
type phrase struct {
	text    string
	choices [][]phrase
}

// wordings spells out "(fly|go) home [now]" often enough to show each choice, not each combination.
// A square bracket may be left out only if optional is set. Brackets that part nothing else stay as text.
func wordings(pattern string, optional bool) []string {
	p := choiceParser{rest: pattern, optional: optional}
	whole := p.choices(0, 0)[0]
	if p.unclosed {
		whole = []phrase{{text: pattern}}
	}
	var texts []string
	seen := map[string]bool{}
	for n := range countWordings(whole) {
		var out strings.Builder
		writeWording(&out, whole, n)
		if text := strings.Join(strings.Fields(out.String()), " "); text != "" && !seen[text] {
			seen[text], texts = true, append(texts, text)
		}
	}
	return texts
}

type choiceParser struct {
	rest               string
	optional, unclosed bool
}

// choices reads up to a closing bracket, or with none given, to the end.
func (p *choiceParser) choices(closing byte, depth int) [][]phrase {
	all := [][]phrase{nil}
	add := func(more ...phrase) { all[len(all)-1] = append(all[len(all)-1], more...) }
	for {
		at := strings.IndexAny(p.rest, `\[]()|`)
		if at < 0 {
			add(phrase{text: p.rest})
			p.rest, p.unclosed = "", p.unclosed || closing != 0
			return all
		}
		add(phrase{text: p.rest[:at]})
		mark := p.rest[at]
		p.rest = p.rest[at+1:]
		switch {
		case mark == '\\' && p.rest != "":
			add(phrase{text: `\` + p.rest[:1]})
			p.rest = p.rest[1:]
		case mark == closing:
			return all
		case mark == '|' && closing != 0:
			all = append(all, nil)
		case (mark == '[' || mark == '(' && p.optional) && depth < deepestChoice:
			add(p.group(mark, depth+1)...)
		default:
			add(phrase{text: string(mark)})
		}
	}
}

func (p *choiceParser) group(opening byte, depth int) []phrase {
	closing := byte(')')
	if opening == '[' {
		closing = ']'
	}
	choices := p.choices(closing, depth)
	if opening == '[' && p.optional {
		choices = append(choices, nil)
	}
	if len(choices) == 1 {
		return []phrase{{text: string(opening)}, {choices: choices}, {text: string(closing)}}
	}
	return []phrase{{choices: choices}}
}

func countWordings(phrases []phrase) int {
	count := 1
	for _, p := range phrases {
		for _, choice := range p.choices {
			count = max(count, len(p.choices)*countWordings(choice))
		}
	}
	return min(count, mostWordings)
}

func writeWording(out *strings.Builder, phrases []phrase, n int) {
	for _, p := range phrases {
		out.WriteString(p.text)
		if len(p.choices) > 0 {
			writeWording(out, p.choices[n%len(p.choices)], n/len(p.choices))
		}
	}
}
