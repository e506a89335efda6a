package review

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/redact"
	"github.com/nluhost/nluhost/framework/nlu"
)

// mostFromLog is how many distinct utterances of a log are reviewed. More would slow every refit, and nobody
// reads a tenth of these.
const mostFromLog = 20_000

// corpus is the distinct utterances under review. Everything else knows them by their index.
type corpus struct {
	utterances []utterance
	// index finds an utterance by its key.
	index map[string]int
	// exact spares the making of a key for the texts that have been added.
	exact map[string]int
	// draws are lines of the log in a random order, so any prefix is a random sample of the traffic.
	draws []int
	// rows counts the log's lines, drawn or not.
	rows    int
	vectors vectors
	// known are the intents that a domain or the model names.
	known []string
	// frequencies counts the utterances that have each word. It is filled when a group first needs a name.
	frequencies map[string]float64
}

type utterance struct {
	// Label is the text with what the data says of it, which for a log is nothing.
	Label
	// times counts its draws.
	times int
	// heldOut keeps one of the first draws from the learner. Were it learned from, the queue would pass over the lines
	// like it, and leaving it out afterwards would understate the accuracy.
	heldOut bool
	// disputed is set if the data gives it two intents.
	disputed bool
}

// newCorpus joins the data's examples, a sample of its log, and what earlier logs left in the journal.
func newCorpus(data *nlu.Dataset, earlier []Decision, seed uint64) *corpus {
	c := &corpus{index: map[string]int{}, exact: map[string]int{}, known: slices.Clone(data.Intents)}
	var log []*nlu.Example
	for i := range data.Examples {
		switch example := &data.Examples[i]; {
		case strings.TrimSpace(example.Text) == "":
		case example.Intent == "":
			log = append(log, example)
		default:
			u := &c.utterances[c.add(LabelOf(*example))]
			u.disputed = u.disputed || u.Intent != example.Intent
		}
	}
	c.rows = len(log)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(log), func(i, j int) { log[i], log[j] = log[j], log[i] })
	most := len(c.utterances) + mostFromLog
	for _, example := range log {
		if len(c.utterances) == most {
			break
		}
		i := c.add(LabelOf(*example))
		c.utterances[i].times++
		c.draws = append(c.draws, i)
	}
	for _, i := range c.draws[:min(enoughDraws, len(c.draws)/sampleEvery)] {
		u := &c.utterances[i]
		u.heldOut = u.times == 1 && u.Intent == ""
	}
	for _, d := range earlier {
		for _, label := range d.Labels {
			c.add(Label{Text: label.Text})
		}
		for _, text := range d.Unread {
			if !d.Discard {
				c.add(Label{Text: text})
			}
		}
	}
	return c
}

// Key is the same for texts that a review takes for one utterance. It ignores case, spacing and personal data,
// whose stand-ins differ from one log to the next.
func Key(text string) string { return nlu.FoldPhrase(redact.Mask(text)) }

// add returns the index of a text, which is new unless the corpus has its key.
func (c *corpus) add(label Label) int {
	if i, ok := c.exact[label.Text]; ok {
		return i
	}
	key := Key(label.Text)
	i, ok := c.index[key]
	if !ok {
		i = len(c.utterances)
		c.index[key], c.utterances = i, append(c.utterances, utterance{Label: label})
	}
	c.exact[label.Text] = i
	return i
}

func (c *corpus) find(text string) (int, bool) {
	i, ok := c.exact[text]
	if !ok {
		i, ok = c.index[Key(text)]
	}
	return i, ok
}

// findAll leaves out the texts that the corpus lacks, as a journal's may be from another log.
func (c *corpus) findAll(texts []string) (found []int) {
	for _, text := range texts {
		if i, ok := c.find(text); ok {
			found = append(found, i)
		}
	}
	return found
}

func (c *corpus) texts(indexes []int) []string {
	texts := make([]string, len(indexes))
	for n, i := range indexes {
		texts[n] = c.utterances[i].Text
	}
	return texts
}

func (c *corpus) traffic(indexes []int) (times int) {
	for _, i := range indexes {
		times += c.utterances[i].times
	}
	return times
}
