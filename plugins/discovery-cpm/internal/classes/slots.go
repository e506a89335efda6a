package classes

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// The limits that keep a draft short.
const (
	maxDrafted  = 25
	maxValues   = 300
	maxContexts = 12
)

// mention is a member of a class in an utterance.
type mention struct {
	*reading
	at   int // the index of its piece
	rank int // one of the ranks below
}

// The rank of a mention among those of its class in one utterance hints at its role.
const (
	rankOnly = iota
	rankFirst
	rankLater
)

// Slots drafts the slots of the classes that look like values rather than grammar.
func (s *Set) Slots() []nlu.WordClass {
	mentions := make([][]mention, len(s.Classes))
	for _, at := range s.sample {
		r := &reading{Utterance: &s.batch.Utterances[at], pieces: s.read(&s.batch.Utterances[at])}
		for i, p := range r.pieces[:min(len(r.pieces), maxPieces)] {
			if p.class < 0 {
				continue
			}
			m, list := mention{r, i, rankOnly}, mentions[p.class]
			if n := len(list); n > 0 && list[n-1].reading == r {
				m.rank, list[n-1].rank = rankLater, max(rankFirst, list[n-1].rank)
			}
			mentions[p.class] = append(list, m)
		}
	}
	var chosen []int
	for c := range s.Classes {
		if len(chosen) < maxDrafted && s.Classes[c].holdsValues(mentions[c]) {
			chosen = append(chosen, c)
		}
	}
	drafted := make([]nlu.WordClass, len(chosen))
	for i, c := range chosen {
		class := &s.Classes[c]
		// The values of another class are no context: "wednesday morning" is no slot of its own.
		valued := func(p piece) bool {
			return p.class == c || slices.Contains(chosen, p.class) && len(s.Classes[p.class].Members) >= 7
		}
		drafted[i] = nlu.WordClass{Name: class.Name, Slots: class.rules(mentions[c], valued)}
		for _, member := range class.Members[:min(len(class.Members), maxValues)] {
			drafted[i].Values = append(drafted[i].Values, member.Text)
		}
	}
	return drafted
}

// holdsValues is false of function words, of verbs, of the words that open utterances, of a word with
// its rare variants, and of words whose choice changes what else is said.
func (c *Class) holdsValues(mentions []mention) bool {
	const mostSway, leastVariety = 0.25, 2.7
	grammar, verbs := 0, 0
	for _, m := range mentions {
		p := m.pieces[m.at]
		// An utterance that is only a value is the answer to a question.
		if m.at == 0 && len(m.pieces) > 1 || p.last-p.first == 1 && lexicon.IsFiller(p.word) {
			grammar++
		}
		if m.at > 0 && lexicon.PrecedesVerbs(nlu.Fold(m.Tokens[p.first-1].Text)) {
			verbs++
		}
	}
	return len(mentions) > 0 && (c.Named || 3*grammar < len(mentions) && 8*verbs < len(mentions) && c.variety() > leastVariety && sway(mentions) < mostSway)
}

// variety is the perplexity of the members, those with one stem counting as one.
func (c *Class) variety() float64 {
	stems, counts := map[string]int{}, []float64{}
	for _, m := range c.Members {
		stem := strings.Join(append([]string{mixture.Stem(m.words[0])}, m.words[1:]...), " ")
		if _, ok := stems[stem]; !ok {
			stems[stem], counts = len(counts), append(counts, 0)
		}
		counts[stems[stem]] += float64(m.Count)
	}
	floats.Scale(1/floats.Sum(counts), counts)
	return math.Exp(stat.Entropy(counts))
}

// sway is how much, in nats, the choice of a member tells of another piece of the utterance, beyond
// what it would by chance.
func sway(mentions []mention) float64 {
	const most = 3000
	mentions = mentions[:min(len(mentions), most)]
	members := make([]int, len(mentions))
	for i, m := range mentions {
		members[i] = m.pieces[m.at].member
	}
	entropy := func() float64 {
		type cell struct {
			member int
			word   string
		}
		joint, totals, sum, n := map[cell]float64{}, map[int]float64{}, 0.0, 0.0
		// What x log x gains as x grows by one, so that no map is summed in its random order.
		gain := func(x float64) float64 { return (x+1)*math.Log(x+1) - x*math.Log(max(x, 1)) }
		for i, m := range mentions {
			for _, p := range m.pieces[:min(len(m.pieces), maxPieces)] {
				c := cell{members[i], p.word}
				if p.class == m.pieces[m.at].class {
					c.word = ""
				}
				sum += gain(totals[c.member]) - gain(joint[c])
				totals[c.member]++
				joint[c]++
				n++
			}
		}
		return sum / n
	}
	seen := entropy()
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return entropy() - seen
}

// rules drafts a slot for each common context, and one for the rest. A class that comes twice in an
// utterance has roles to tell apart, so it gets more of them.
func (c *Class) rules(mentions []mention, valued func(piece) bool) []nlu.SlotRule {
	least, most := max(3, len(mentions)/8), 2
	hasRoles := 10*tally(mentions)[rankLater] > len(mentions)
	if hasRoles {
		least, most = max(3, min(15, len(mentions)/40), len(mentions)/500), maxContexts
	}
	var rules []nlu.SlotRule
	taken := map[mention]bool{}
	add := func(after, before string, list []mention) {
		list = slices.DeleteFunc(list, func(m mention) bool { return taken[m] })
		rule := nlu.SlotRule{Name: lexicon.Identifier(after, c.noun(), before), After: after, Before: before, Size: len(list)}
		if len(list) > 0 {
			p := list[0].pieces[list[0].at]
			rule.Example = list[0].words(max(p.first-3, 0), min(p.last+2, len(list[0].Tokens)))
		} else if after+before != "" {
			return
		}
		for _, m := range list {
			taken[m] = true
		}
		rules = append(rules, rule)
	}
	for _, short := range contexts(mentions, -1, least, most, valued) {
		// After "in" a city has any rank, so "arriving in" and its like get rules of their own.
		if ranks := tally(short.mentions); hasRoles && 5*slices.Max(ranks[:]) < 4*len(short.mentions) {
			for _, long := range contexts(short.mentions, -2, max(least, len(short.mentions)/25), 6, valued) {
				if long.words != short.words {
					add(long.words, "", long.mentions)
				}
			}
		}
		add(short.words, "", short.mentions)
	}
	if hasRoles {
		rest := slices.DeleteFunc(slices.Clone(mentions), func(m mention) bool { return taken[m] })
		for _, next := range contexts(rest, 1, least, 2, valued) {
			add("", next.words, next.mentions)
		}
	}
	add("", "", slices.Clone(mentions))
	return rules
}

// noun is the class in the names of its slots.
func (c *Class) noun() string {
	if c.Named {
		return strings.ToLower(c.Name)
	}
	return c.Members[0].Text
}

func tally(mentions []mention) (ranks [rankLater + 1]int) {
	for _, m := range mentions {
		ranks[m.rank]++
	}
	return ranks
}

type setting struct {
	words    string
	mentions []mention
}

// contexts returns the commonest runs of tokens before mentions (reach below 0) or after them. A run
// that would start with an article takes the token before that too.
func contexts(mentions []mention, reach, least, most int, valued func(piece) bool) []setting {
	byWords := map[string][]mention{}
	for _, m := range mentions {
		own := m.pieces[m.at]
		from, to := own.first+reach, own.first
		if reach > 0 {
			from, to = own.last, own.last+reach
		} else if from >= 0 && lexicon.IsArticle(nlu.Fold(m.Tokens[from].Text)) {
			from--
		}
		if from < 0 || to > len(m.Tokens) || slices.ContainsFunc(m.pieces[max(0, m.at-3):min(len(m.pieces), m.at+3)], func(p piece) bool {
			return p.first < to && p.last > from && (valued(p) || p.word == lexicon.Number || lexicon.IsMark(p.word))
		}) {
			continue
		}
		words := m.words(from, to)
		byWords[words] = append(byWords[words], m)
	}
	var common []setting
	for _, words := range slices.Sorted(maps.Keys(byWords)) {
		if len(byWords[words]) >= least {
			common = append(common, setting{words, byWords[words]})
		}
	}
	slices.SortStableFunc(common, func(a, b setting) int { return cmp.Compare(len(b.mentions), len(a.mentions)) })
	return common[:min(len(common), most)]
}

// words returns the folded text of tokens[first:last].
func (r *reading) words(first, last int) string {
	return nlu.FoldPhrase(nlu.Slice(r.Text, r.Tokens[first].Start, r.Tokens[last-1].End))
}
