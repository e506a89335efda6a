package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	// groupWords is how many words describe a group.
	groupWords = 4
	// bisectRounds is enough for 2-means to settle.
	bisectRounds = 10
)

// group is a set of utterances: those whose marks point to it.
type group struct {
	// id is a hash of its first members, so that a page left open never names another group by it.
	id    string
	name  string
	words []string
	// kind is empty, or says that the group is no intent.
	kind nlu.GroupKind
}

// Group describes the open utterances of a group.
type Group struct {
	ID    string   `json:"id"`
	Name  string   `json:"name"`
	Words []string `json:"words"`
	// Kind is "filler" or "leftovers" for a group that is not likely to be an intent.
	Kind nlu.GroupKind `json:"kind,omitempty"`
	// Size counts distinct utterances, and Share is their part of the traffic.
	Size  int     `json:"size"`
	Share float64 `json:"share"`
	// Tightness is the mean cosine between two of them.
	Tightness float32 `json:"tightness"`
	// Guess is the intent that the model is sure of for most of them, if there is one.
	Guess string `json:"guess,omitempty"`
}

// discoverGroups sorts the log into groups. A log that cannot be grouped can still be reviewed by the queue.
func (s *state) discoverGroups(ctx context.Context, o Options) error {
	draws := slices.DeleteFunc(slices.Clone(s.corpus.draws), func(i int) bool { return s.marks[i].read() })
	const fewestToGroup = 5
	if len(draws) < fewestToGroup {
		return nil
	}
	log := &nlu.Dataset{Language: o.Data.Language, Examples: make([]nlu.Example, len(draws))}
	for n, i := range draws {
		log.Examples[n].Text = s.marks[i].Text
	}
	found, err := o.Host.Discover(ctx, o.Config, log, host.DiscoverOptions{})
	if err != nil {
		if ctx.Err() == nil {
			o.Host.Report.Warn(fmt.Sprintf("the review has no groups, only a queue: %v", err))
		}
		return ctx.Err()
	}
	members := make([][]int, len(found.Groups))
	for n, g := range found.Assignments {
		if g != nlu.NoGroup {
			members[g] = append(members[g], draws[n])
		}
	}
	for n, g := range found.Groups {
		slices.Sort(members[n])
		words := g.Words[:min(groupWords, len(g.Words))]
		s.gather(&group{name: g.Name, words: words, kind: g.Kind}, slices.Compact(members[n]))
	}
	return nil
}

// gather moves utterances to a new group, and names it if it has no name.
func (s *state) gather(g *group, members []int) {
	hash := xxhash.New()
	for _, i := range members {
		_, _ = hash.WriteString(s.corpus.utterances[i].Text + "\n")
		s.marks[i].group = g
	}
	g.id = fmt.Sprintf("%016x", hash.Sum64())
	if g.name == "" {
		g.words = s.corpus.tellingWords(members)
		g.name = cmp.Or(strings.Join(g.words[:min(2, len(g.words))], "_"), "group")
	}
}

func wordsOf(text string) []string {
	var words []string
	for _, token := range nlu.Words.Split(nlu.Fold(text)) {
		if strings.ContainsFunc(token.Text, unicode.IsLetter) && !slices.Contains(words, token.Text) {
			words = append(words, token.Text)
		}
	}
	return words
}

// tellingWords returns the words that are common in some utterances and rare in the rest.
func (c *corpus) tellingWords(members []int) []string {
	if c.frequencies == nil {
		c.frequencies = map[string]float64{}
		for _, u := range c.utterances {
			for _, word := range wordsOf(u.Text) {
				c.frequencies[word]++
			}
		}
	}
	counts := map[string]float64{}
	for _, text := range c.texts(members) {
		for _, word := range wordsOf(text) {
			counts[word]++
		}
	}
	score := func(word string) float64 {
		lift := counts[word] / float64(len(members)) / (c.frequencies[word] / float64(len(c.utterances)))
		return counts[word] * math.Log(lift)
	}
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(score(b), score(a)), cmp.Compare(a, b))
	})
	return words[:min(groupWords, len(words))]
}

// openGroups returns the groups that have utterances with no label, and those.
func (s *state) openGroups() map[*group][]int {
	groups := map[*group][]int{}
	for i := range s.marks {
		if m := &s.marks[i]; m.by == "" && m.group != nil {
			groups[m.group] = append(groups[m.group], i)
		}
	}
	return groups
}

func (s *state) findGroup(id string) (*group, []int, error) {
	for g, members := range s.openGroups() {
		if g.id == id {
			return g, members, nil
		}
	}
	return nil, nil, refuse("there is no open group %s; list the groups again", diag.Quote(id))
}

// Groups returns the groups that await a decision, with most traffic first, and filler and leftovers last.
func (r *Review) Groups() []Group {
	s, f := r.current()
	groups := []Group{}
	for g, members := range s.openGroups() {
		groups = append(groups, f.describe(g, members))
	}
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(b.Share, a.Share), cmp.Compare(a.ID, b.ID))
	})
	return groups
}

// Group returns a group and up to count of its lines: the most typical, then the others in a random order.
func (r *Review) Group(ctx context.Context, id string, count int) (Group, []Line, error) {
	s, f := r.current()
	g, members, err := s.findGroup(id)
	if err != nil {
		return Group{}, nil, err
	}
	described := f.describe(g, members)
	// The corpus has the log in a random order already.
	typical := slices.MaxFunc(members, s.corpus.byCosineTo(s.corpus.vectors.direction(members)))
	others := slices.DeleteFunc(members, func(i int) bool { return i == typical })
	return described, r.lines(ctx, s, f, append([]int{typical}, others...), count), nil
}

func (f *fit) describe(g *group, members []int) Group {
	c := f.state.corpus
	described := Group{
		ID: g.id, Name: g.name, Words: append([]string{}, g.words...), Kind: g.kind, Size: len(members),
		Share: float64(c.traffic(members)) / float64(max(1, len(c.draws))),
	}
	described.Tightness = c.vectors.tightness(members)
	votes := map[string]int{}
	for _, i := range members {
		guess := f.trusted(i)
		votes[guess]++
		if 2*votes[guess] > len(members) {
			described.Guess = guess
		}
	}
	return described
}

func (c *corpus) byCosineTo(direction []float32) func(a, b int) int {
	return func(a, b int) int {
		return cmp.Compare(dot(direction, c.vectors.row(a)), dot(direction, c.vectors.row(b)))
	}
}

// bisect parts utterances by 2-means. It starts from the direction in which they vary most, since a start from
// two far points would only cut an outlier off.
func (c *corpus) bisect(members []int) (a, b []int) {
	offsets, mean := c.vectors.pick(members), make([]float32, c.vectors.Cols)
	for n := range members {
		addScaled(mean, 1/float32(len(members)), offsets.row(n))
	}
	for n := range members {
		addScaled(offsets.row(n), -1, mean)
	}
	axis := slices.Clone(offsets.row(0))
	for range bisectRounds {
		next := make([]float32, len(axis))
		for n := range members {
			addScaled(next, dot(axis, offsets.row(n)), offsets.row(n))
		}
		normalise(next)
		axis = next
	}
	border := dot(axis, mean)
	for range bisectRounds {
		a, b = nil, nil
		for _, i := range members {
			if dot(axis, c.vectors.row(i)) > border {
				a = append(a, i)
			} else {
				b = append(b, i)
			}
		}
		axis, border = c.vectors.direction(a), 0
		addScaled(axis, -1, c.vectors.direction(b))
	}
	return a, b
}
