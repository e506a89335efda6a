package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

const (
	// heading opens the output. It has the number of the journal's entries, and the checksum of the rest.
	heading = "# Written by nluhost review from %d decisions. Checksum: %s\n"
	// machineExamples is how many sure guesses an intent gets as examples. More drown the reviewer's labels.
	machineExamples = 10
	buildOnIt       = "write to another file, and give this one as --data to build on it"
)

// output is the training data that a review makes.
type output struct {
	path      string
	data      *nlu.Dataset
	simulated bool
	slots     *slotGuesser
	// guesses allows examples that only the learner has labelled.
	guesses bool
	report  sdk.Reporter
	// exists is set once the file is there, after which it must follow even the undoing of every decision.
	exists bool
	warned map[string]bool

	mu      sync.Mutex
	written map[string]int
}

// check refuses a file that holds work which the journal's entries could not make again.
func (o *output) check(entries int) error {
	content, err := readOwn(o.path)
	if err != nil || len(content) == 0 {
		return err
	}
	o.exists = true
	first, rest, _ := bytes.Cut(content, []byte("\n"))
	var decisions int
	var checksum string
	if _, err := fmt.Sscanf(string(first)+"\n", heading, &decisions, &checksum); err != nil ||
		checksum != formats.Checksum(rest) {
		return fmt.Errorf("%s has been edited, or is not from review, so it is not replaced; %s", o.path, buildOnIt)
	}
	if decisions > entries {
		return fmt.Errorf("%s holds decisions that %s lacks; put that journal back, or %s",
			o.path, JournalPath(o.path), buildOnIt)
	}
	// The labelled data that the file was built on may be gone by now, with this its only copy.
	if bytes.Contains(rest, []byte("\n    labelled_by: "+byData)) && !slices.ContainsFunc(o.data.Examples, hasLabels) {
		return fmt.Errorf("%s holds labelled data that --data no longer gives; give that again, or %s", o.path, buildOnIt)
	}
	return nil
}

func hasLabels(example nlu.Example) bool { return example.Intent != "" || len(example.Spans) > 0 }

func (o *output) counts() map[string]int {
	o.mu.Lock()
	defer o.mu.Unlock()
	counts := map[string]int{}
	maps.Copy(counts, o.written)
	return counts
}

// save writes the training data of a fit. Before any decision it writes nothing.
func (o *output) save(f *fit) error {
	s := f.state
	if s.version == 0 && (!o.exists || o.simulated) {
		return nil
	}
	data, sources := o.gather(f)
	var body bytes.Buffer
	lost, err := formats.Write(&body, formats.RasaYAML, data, formats.WriteOptions{LabelledBy: sources})
	if err != nil {
		return err
	}
	if o.warned == nil {
		o.warned = map[string]bool{}
	}
	for _, problem := range lost {
		if what, _, _ := strings.Cut(problem.Message, " (here and"); !o.warned[what] {
			o.warned[what] = true
			o.report.Warn(problem.String())
		}
	}
	if err := o.check(s.version); err != nil {
		return err
	}
	decisions := s.version
	if o.simulated {
		decisions = 0
	}
	content := append(fmt.Appendf(nil, heading, decisions, formats.Checksum(body.Bytes())), body.Bytes()...)
	if err := files.Write(o.path, files.Bytes(content)); err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.exists, o.written = true, map[string]int{}
	for _, source := range sources {
		o.written[source]++
	}
	return nil
}

// gather returns the training data, and who labelled each of its examples.
func (o *output) gather(f *fit) (*nlu.Dataset, []string) {
	s := f.state
	type sourced struct {
		nlu.Example
		by string
	}
	var all []sourced
	reviewer := byPerson
	if o.simulated {
		reviewer = bySimulation
	}
	read := s.where(func(m *mark) bool { return m.by == byPerson && !m.Discard })
	// In the order of their labelling, the file changes little from one week to the next.
	slices.SortFunc(read, func(a, b int) int { return cmp.Compare(s.marks[a].turn, s.marks[b].turn) })
	for _, i := range read {
		all = append(all, sourced{s.marks[i].example(), reviewer})
	}
	for _, example := range o.data.Examples {
		if !hasLabels(example) {
			continue
		}
		example.Intent = s.renamed(example.Intent)
		if i, ok := s.corpus.find(example.Text); ok && s.marks[i].by == byPerson {
			if s.marks[i].Discard || nlu.FoldPhrase(s.marks[i].Text) == nlu.FoldPhrase(example.Text) {
				continue
			}
			// It is the same sentence with another address or number, and its slots lie elsewhere.
			example.Intent = s.marks[i].Intent
		}
		all = append(all, sourced{example, byData})
	}
	plain, withSlots := f.unreadExamples(o.guesses)
	if len(withSlots) > 0 {
		for n, label := range o.slots.mark(s, withSlots) {
			label.Intent = f.trusted(withSlots[n])
			all = append(all, sourced{label.example(), byMachine})
		}
	}
	for _, i := range plain {
		example := nlu.Example{Text: s.marks[i].Text, Intent: f.trusted(i)}
		all = append(all, sourced{example, cmp.Or(s.marks[i].by, byMachine)})
	}
	order := []string{reviewer, byData, byGroup, byMachine}
	slices.SortStableFunc(all, func(a, b sourced) int {
		return cmp.Or(cmp.Compare(a.Intent, b.Intent), slices.Index(order, a.by)-slices.Index(order, b.by))
	})
	data, sources := o.declarations(s), make([]string, len(all))
	for n, example := range all {
		data.Examples, sources[n] = append(data.Examples, example.Example), example.by
		if base, _, ok := strings.Cut(example.Intent, "/"); ok && !slices.Contains(data.Retrieval, base) {
			data.Retrieval = append(data.Retrieval, base)
		}
	}
	return data, sources
}

// declarations returns all that the data has beside its examples, under the intents' present names.
func (o *output) declarations(s *state) *nlu.Dataset {
	data := *o.data
	data.Examples, data.Intents, data.Retrieval, data.Responses = nil, nil, nil, map[string]json.RawMessage{}
	for _, name := range o.data.Intents {
		if name := s.renamed(name); !slices.Contains(data.Intents, name) {
			data.Intents = append(data.Intents, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.data.Responses)) {
		// Of two intents that were merged, the one that kept its name keeps its replies.
		if now := s.renamed(name); now == name || data.Responses[now] == nil {
			data.Responses[now] = o.data.Responses[name]
		}
	}
	return &data
}

// unreadExamples returns the utterances that become examples though nobody has read them: the accepted groups'
// that the model agrees with, and sure guesses for the intents that still have few. Those of an intent with slots
// need their slots guessed too, so they are set apart, and never outnumber the lines that were read.
func (f *fit) unreadExamples(guesses bool) (plain, withSlots []int) {
	s := f.state
	slotted, read, unread := s.slotted(), s.examples(), map[string]int{}
	for _, by := range []string{byGroup, ""} {
		for _, i := range s.where(func(m *mark) bool { return m.by == by && len(m.Slots) == 0 }) {
			intent := f.trusted(i)
			room := guesses && unread[intent] < machineExamples
			switch {
			case intent == "":
				continue
			case !slotted[intent] && (room || by == byGroup):
				plain = append(plain, i)
			case slotted[intent] && room && unread[intent] < read[intent]:
				withSlots = append(withSlots, i)
			default:
				continue
			}
			unread[intent]++
		}
	}
	return plain, withSlots
}
