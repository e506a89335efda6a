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
	// The same for a class without roles, for the longer forms of one context, and for contexts after a value.
	maxPlainContexts, maxLongContexts, maxFollowingContexts = 2, 6, 2
	// An example has so many tokens before its value, and after it.
	exampleBefore, exampleAfter = 3, 2
)

// What a class of values is like. A number that ends in OneIn is a share: 8 is one in eight.
const (
	// Few of its mentions are function words or open an utterance, and few follow a word that verbs follow.
	grammarOneIn, verbsOneIn = 3, 8
	minPerplexity            = 2.7
	maxMutualInformation     = 0.25 // nats
	// minValueMembers is the size from which a class is taken for values rather than another's context.
	minValueMembers = 7
	// It has roles if more than one mention in rolesOneIn follows another in its utterance.
	rolesOneIn = 10
)

// How often a context must be seen to get a slot: minSupport times, and in a share of the mentions.
const (
	minSupport                          = 3
	plainSupportOneIn, longSupportOneIn = 8, 25
	// With roles, roleSupport mentions are enough unless they are under one in rareSupportOneIn.
	roleSupportOneIn, roleSupport, rareSupportOneIn = 40, 15, 500
	// A context is ambiguous if more than one of its mentions in ambiguousOneIn lacks the commonest rank.
	ambiguousOneIn = 5
)

// mention is a member of a class in an utterance.
type mention struct {
	*segmented
	at   int // the index of its piece
	rank int // one of the ranks below
}

// The rank of a mention among those of its class in one utterance hints at its role.
const (
	rankOnly = iota
	rankFirst
	rankLater
)

// Slots drafts the slots of the classes that look like values rather than grammar. Those that are on come first.
func (s *Set) Slots() []nlu.WordClass {
	mentions := make([][]mention, len(s.Classes))
	for _, at := range s.sample {
		r := &segmented{Utterance: &s.batch.Utterances[at], pieces: s.read(&s.batch.Utterances[at])}
		for i, p := range r.pieces[:min(len(r.pieces), maxPieces)] {
			if p.class < 0 {
				continue
			}
			m, list := mention{r, i, rankOnly}, mentions[p.class]
			if n := len(list); n > 0 && list[n-1].segmented == r {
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
		isValue := func(p piece) bool {
			return p.class == c || slices.Contains(chosen, p.class) && len(s.Classes[p.class].Members) >= minValueMembers
		}
		drafted[i] = nlu.WordClass{Name: class.Name, Slots: class.rules(mentions[c], isValue)}
		drafted[i].Off = !class.isPlainlyValues(mentions[c])
		for _, member := range class.Members[:min(len(class.Members), maxValues)] {
			drafted[i].Values = append(drafted[i].Values, member.Text)
		}
	}
	on := slices.DeleteFunc(slices.Clone(drafted), func(c nlu.WordClass) bool { return c.Off })
	return append(on, slices.DeleteFunc(drafted, func(c nlu.WordClass) bool { return !c.Off })...)
}

// holdsValues is false of function words, of verbs, of the words that open utterances, of a word with
// its rare variants, and of words whose choice changes what else is said.
func (c *Class) holdsValues(mentions []mention) bool {
	grammar, verbs := 0, 0
	for _, m := range mentions {
		p := m.pieces[m.at]
		// An utterance that is only a value is the answer to a question.
		if m.at == 0 && len(m.pieces) > 1 || p.last-p.first == 1 && lexicon.IsStopWord(p.word) {
			grammar++
		}
		if m.at > 0 && lexicon.PrecedesVerbs(nlu.Fold(m.Tokens[p.first-1].Text)) {
			verbs++
		}
	}
	if len(mentions) == 0 || c.Named {
		return len(mentions) > 0
	}
	return grammarOneIn*grammar < len(mentions) && verbsOneIn*verbs < len(mentions) &&
		c.perplexity() > minPerplexity && mutualInformation(mentions) < maxMutualInformation
}

// perplexity is that of the members, those with one stem counting as one.
func (c *Class) perplexity() float64 {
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

// mutualInformation is how much, in nats, the choice of a member tells of another piece of the utterance.
// It is corrected for chance by what a random permutation of the members gives.
func mutualInformation(mentions []mention) float64 {
	const maxMentions = 3000
	mentions = mentions[:min(len(mentions), maxMentions)]
	members := make([]int, len(mentions))
	for i, m := range mentions {
		members[i] = m.pieces[m.at].member
	}
	conditionalEntropy := func() float64 {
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
	seen := conditionalEntropy()
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return conditionalEntropy() - seen
}

// rules drafts a slot for each common context, and one for the rest. A class that comes twice in an
// utterance has roles to tell apart, so it gets more of them.
func (c *Class) rules(mentions []mention, isValue func(piece) bool) []nlu.SlotRule {
	support, limit := max(minSupport, len(mentions)/plainSupportOneIn), maxPlainContexts
	hasRoles := rolesOneIn*countRanks(mentions)[rankLater] > len(mentions)
	if hasRoles {
		support = max(minSupport, min(roleSupport, len(mentions)/roleSupportOneIn), len(mentions)/rareSupportOneIn)
		limit = maxContexts
	}
	var rules []nlu.SlotRule
	taken := map[mention]bool{}
	add := func(after, before string, list []mention) {
		list = slices.DeleteFunc(list, func(m mention) bool { return taken[m] })
		name := lexicon.Identifier(after, c.noun(), before)
		rule := nlu.SlotRule{Name: name, After: after, Before: before, Size: len(list)}
		if len(list) > 0 {
			p := list[0].pieces[list[0].at]
			rule.Example = list[0].words(max(p.first-exampleBefore, 0), min(p.last+exampleAfter, len(list[0].Tokens)))
		} else if after+before != "" {
			return
		}
		for _, m := range list {
			taken[m] = true
		}
		rules = append(rules, rule)
	}
	for _, short := range contexts(mentions, -1, support, limit, isValue) {
		// After "in" a city has any rank, so "arriving in" and its like get rules of their own.
		ranks, n := countRanks(short.mentions), len(short.mentions)
		if hasRoles && ambiguousOneIn*(n-slices.Max(ranks[:])) > n {
			for _, long := range contexts(short.mentions, -2, max(support, n/longSupportOneIn), maxLongContexts, isValue) {
				if long.words != short.words {
					add(long.words, "", long.mentions)
				}
			}
		}
		add(short.words, "", short.mentions)
	}
	if hasRoles {
		rest := slices.DeleteFunc(slices.Clone(mentions), func(m mention) bool { return taken[m] })
		for _, next := range contexts(rest, 1, support, maxFollowingContexts, isValue) {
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

func countRanks(mentions []mention) (ranks [rankLater + 1]int) {
	for _, m := range mentions {
		ranks[m.rank]++
	}
	return ranks
}

// slotContext is the words beside some mentions.
type slotContext struct {
	words    string
	mentions []mention
}

// contexts returns the commonest runs of tokens before mentions (window below 0) or after them. A run
// that would start with an article takes the token before that too.
func contexts(mentions []mention, window, support, limit int, isValue func(piece) bool) []slotContext {
	const longestContext = 3 // two tokens and the one before an article
	byWords := map[string][]mention{}
	for _, m := range mentions {
		own := m.pieces[m.at]
		from, to := own.first+window, own.first
		if window > 0 {
			from, to = own.last, own.last+window
		} else if from >= 0 && lexicon.IsArticle(nlu.Fold(m.Tokens[from].Text)) {
			from--
		}
		spoils := func(p piece) bool {
			return p.first < to && p.last > from && (isValue(p) || p.word == lexicon.Number || nlu.IsPunctuation(p.word))
		}
		nearby := m.pieces[max(0, m.at-longestContext):min(len(m.pieces), m.at+longestContext)]
		if from < 0 || to > len(m.Tokens) || slices.ContainsFunc(nearby, spoils) {
			continue
		}
		words := m.words(from, to)
		byWords[words] = append(byWords[words], m)
	}
	var common []slotContext
	for _, words := range slices.Sorted(maps.Keys(byWords)) {
		if len(byWords[words]) >= support {
			common = append(common, slotContext{words, byWords[words]})
		}
	}
	slices.SortStableFunc(common, func(a, b slotContext) int { return cmp.Compare(len(b.mentions), len(a.mentions)) })
	return common[:min(len(common), limit)]
}

// words returns the folded text of tokens[first:last].
func (r *segmented) words(first, last int) string {
	return nlu.FoldPhrase(nlu.Slice(r.Text, r.Tokens[first].Start, r.Tokens[last-1].End))
}
