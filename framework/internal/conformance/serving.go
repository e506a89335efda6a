package conformance

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

const (
	largeBatch = 1000
	// largeMessage is over the 4 MiB that gRPC's libraries accept by default.
	largeMessage = 5 << 20
	// tolerance allows for sums whose order depends on the size of the batch.
	tolerance = 1e-3
	// referenceTime is fixed, so that "tomorrow" has one meaning through the whole run.
	referenceTime = 1_700_000_000_000
)

func (s *stage) servingChecks() []check {
	shapes := "Return a row of finite numbers for every token, and then any vector for every utterance, " +
		"as wide as Fit said."
	special := check{name: "keeps its per-word promise", run: s.perWord,
		fix: "Let a row depend on the token's text alone, or do not claim that it does."}
	if s.kind == wire.Tagger {
		shapes = fmt.Sprintf("Return an answer for every utterance, with offsets in code points (not bytes), "+
			"confidences from 0 to 1 and at most %d intents, each once.", nlu.MaxRanking)
		special = check{name: "answers only allowed intents", run: s.allowedOnly,
			fix: "Where an utterance's context lists intents, rank only those."}
	}
	return []check{
		{name: "loads its state", run: s.loads, vital: true,
			fix: "Put all that it needs in the state: Load runs in a new process, and gets no options."},
		{name: "answers in the right shape", run: s.shapes, vital: true, fix: shapes},
		{name: "keeps all it learned in its state", run: s.complete,
			fix: "Keep nothing from training in global variables or files: the host loads the state in a new process."},
		{name: "takes empty batches", run: s.emptyBatches,
			fix: "Allow for a batch with no utterances, and for utterances with no tokens."},
		{name: "takes large batches", run: s.largeBatches,
			fix: "Allow for any number of utterances and tokens, and raise gRPC's limit on the size of a message."},
		{name: "answers alike in any batch", run: s.independent,
			fix: "Let an answer depend on its own utterance only, and keep nothing from one call to the next."},
		{name: "answers side by side", run: s.concurrent,
			fix: "Share no scratch memory between calls: several run at once."},
		special,
		{name: "refuses a damaged state", run: s.refusesDamage,
			fix: "Check the state's version, sizes and indices in Load, and return an error: a model file may be a stranger's."},
	}
}

// answer is what a featurizer or a tagger says of one utterance.
type answer struct {
	wire.Answer
	// Rows has the tokens' rows, and then the utterance's vector.
	Rows []float32
}

func (a answer) String() string {
	if a.Rows != nil {
		return fmt.Sprint(a.Rows)
	}
	var spans []string
	for _, span := range a.Spans {
		spans = append(spans, fmt.Sprintf("%s %d-%d %.3f %v", span.Label, span.Start, span.End, span.Confidence, span.Value))
	}
	return fmt.Sprintf("spans %q, intents %.3v, none %.3f", spans, a.Intents, a.None)
}

func (a answer) equal(b answer) bool {
	near := func(x, y float64) bool { return math.Abs(x-y) <= tolerance*max(1, math.Abs(x)) }
	return near(a.None, b.None) &&
		slices.EqualFunc(a.Rows, b.Rows, func(x, y float32) bool { return near(float64(x), float64(y)) }) &&
		slices.EqualFunc(a.Spans, b.Spans, func(x, y nlu.Span) bool {
			sure := near(x.Confidence, y.Confidence)
			x.Confidence = y.Confidence
			return sure && reflect.DeepEqual(x, y)
		}) &&
		slices.EqualFunc(a.Intents, b.Intents, func(x, y nlu.Intent) bool {
			// Intents that are all but tied may change places, or drop off the end of the ranking.
			i := slices.IndexFunc(b.Intents, func(other nlu.Intent) bool { return other.Name == x.Name })
			if i < 0 && len(b.Intents) == nlu.MaxRanking {
				i = nlu.MaxRanking - 1
			}
			return i >= 0 && near(x.Confidence, y.Confidence) && near(x.Confidence, b.Intents[i].Confidence)
		})
}

// serving returns the instance's process, with the state loaded.
func (s *stage) serving(in *instance) (*supervisor.Process, error) {
	p, err := s.process(in)
	if err == nil && !in.loaded {
		err = p.Load(s.ctx, supervisor.StateOf(s.state))
		in.loaded = err == nil
	}
	return p, err
}

// ask sends examples as one batch, which change may alter first.
func (s *stage) ask(in *instance, examples []nlu.Example, change func(*pluginpb.Batch)) ([]answer, error) {
	p, err := s.serving(in)
	if err != nil {
		return nil, err
	}
	return s.askProcess(p, examples, change)
}

func (s *stage) askProcess(
	p *supervisor.Process, examples []nlu.Example, change func(*pluginpb.Batch),
) ([]answer, error) {
	job, err := wire.NewJob(&nlu.Dataset{Examples: examples}, nlu.Words)
	if err != nil {
		return nil, err
	}
	batch, answers := job.Batch, make([]answer, len(examples))
	batch.NowMs = referenceTime
	if !s.state.Refines {
		batch.Spans = nil
	}
	if change != nil {
		change(batch)
	}
	if s.kind == wire.Tagger {
		if shape := s.reads(); !shape.Empty() {
			batch.Features = append(batch.Features, shape.Select(sampleFeatures(batch)))
		}
		tagged, err := p.Tag(batch)()
		for i := range tagged {
			answers[i].Answer = tagged[i]
		}
		return answers, err
	}
	shape := wire.ShapeOf(s.state)
	rows, err := p.Featurize(batch, shape)()
	if err != nil {
		return nil, err
	}
	for i, count := range batch.TokenCounts {
		size := int(count) * shape.Width
		if batch.VectorsOnly {
			size = 0
		}
		answers[i].Rows = slices.Concat(rows.Tokens[:size], rows.Utterances[i*shape.VectorWidth:][:shape.VectorWidth])
		rows.Tokens = rows.Tokens[size:]
	}
	return answers, nil
}

func (s *stage) loads() error {
	_, err := s.serving(&s.second)
	return err
}

func (s *stage) shapes() error {
	probes := s.probes()
	answers, err := s.ask(&s.second, probes, nil)
	if err == nil && s.state.VectorWidth > 0 {
		_, err = s.ask(&s.second, probes, func(b *pluginpb.Batch) { b.VectorsOnly = true })
	}
	if err != nil {
		return err
	}
	for i, a := range answers {
		text := probes[i].Text
		for _, span := range a.Spans {
			if covered := nlu.Slice(text, span.Start, span.End); covered != strings.TrimSpace(covered) {
				return fmt.Errorf("in %q the %q span %d-%d is %q, with white space at its edge",
					text, span.Entity, span.Start, span.End, covered)
			}
		}
		if name, ok := repeated(a.Intents, func(i nlu.Intent) string { return i.Name }); ok {
			return fmt.Errorf("for %q it ranks the intent %q twice", text, name)
		}
		if len(a.Intents) > nlu.MaxRanking {
			return fmt.Errorf("for %q it ranks %d intents", text, len(a.Intents))
		}
	}
	return nil
}

func (s *stage) emptyBatches() error {
	if _, err := s.ask(&s.second, nil, nil); err != nil {
		return fmt.Errorf("with no utterances: %w", err)
	}
	if _, err := s.ask(&s.second, []nlu.Example{{}, s.probes()[0], {Text: " \n"}}, nil); err != nil {
		return fmt.Errorf("with utterances that have no tokens: %w", err)
	}
	return nil
}

func (s *stage) largeBatches() error {
	probes := s.probes()
	if _, err := s.ask(&s.second, cycle(probes, largeBatch), nil); err != nil {
		return fmt.Errorf("with %d utterances: %w", largeBatch, err)
	}
	text := probes[0].Text + " "
	text = nlu.Slice(strings.Repeat(text, nlu.MaxTextLength/utf8.RuneCountInString(text)+1), 0, nlu.MaxTextLength)
	if _, err := s.ask(&s.second, []nlu.Example{{Text: text}}, nil); err != nil {
		return fmt.Errorf("with an utterance of %d code points: %w", nlu.MaxTextLength, err)
	}
	// A field that the contract does not have makes the message large without making work.
	padding := protowire.AppendBytes(protowire.AppendTag(nil, 1000, protowire.BytesType), make([]byte, largeMessage))
	if _, err := s.ask(&s.second, probes, func(b *pluginpb.Batch) { b.ProtoReflect().SetUnknown(padding) }); err != nil {
		return fmt.Errorf("with a message of %d MiB: %w", largeMessage>>20, err)
	}
	return nil
}

func differ(text, how string, a, b answer) error {
	if a.equal(b) {
		return nil
	}
	return fmt.Errorf("for %q it gave\n  %.300s\nbut %s\n  %.300s", text, a, how, b)
}

// complete compares the process that learned with one that has only the state.
func (s *stage) complete() error {
	probes := s.probes()
	learner, err := s.ask(&s.first, probes, nil)
	if err != nil {
		return err
	}
	fresh, err := s.ask(&s.second, probes, nil)
	for i := 0; err == nil && i < len(probes); i++ {
		err = differ(probes[i].Text, "in a new process", learner[i], fresh[i])
	}
	return err
}

func (s *stage) independent() error {
	probes := s.probes()
	together, err := s.ask(&s.second, probes, nil)
	if err != nil {
		return err
	}
	for i := range probes {
		alone, err := s.ask(&s.second, probes[i:i+1], nil)
		if err == nil {
			err = differ(probes[i].Text, "on its own", together[i], alone[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) concurrent() error {
	const callers, rounds = 4, 8
	p, err := s.serving(&s.second)
	if err != nil {
		return err
	}
	// Each caller's batch differs from the others', or shared memory would do no harm.
	probes := s.probes()
	quiet := make([][]answer, callers)
	for from := range quiet {
		quiet[from], err = s.askProcess(p, probes[from:], nil)
		if err != nil {
			return err
		}
	}
	var group errgroup.Group
	for from, want := range quiet {
		group.Go(func() error {
			for range rounds {
				got, err := s.askProcess(p, probes[from:], nil)
				for i := 0; err == nil && i < len(got); i++ {
					err = differ(probes[from+i].Text, "beside other calls", want[i], got[i])
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (s *stage) perWord() error {
	if !s.state.PerWord {
		return skipped("it makes none")
	}
	probes, width := s.probes(), wire.ShapeOf(s.state).Width
	answers, err := s.ask(&s.second, probes, nil)
	if err != nil {
		return err
	}
	for i, probe := range probes {
		tokens := nlu.Words.Split(probe.Text)
		alone, err := s.ask(&s.second, make([]nlu.Example, len(tokens)), func(b *pluginpb.Batch) {
			b.Reset()
			for _, token := range tokens {
				wire.AddText(b, token.Text, []nlu.Token{{End: token.End - token.Start}})
			}
		})
		for j := 0; err == nil && j < len(tokens); j++ {
			err = differ(tokens[j].Text, fmt.Sprintf("within %q", probe.Text), alone[j],
				answer{Rows: answers[i].Rows[j*width:][:width]})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) allowedOnly() error {
	probes, allowed := s.probes(), []string{s.Data.Examples[0].Intent}
	if allowed[0] == "" {
		return skipped("the data's first example has no intent")
	}
	answers, err := s.ask(&s.second, probes, func(b *pluginpb.Batch) {
		for i := range b.Texts {
			b.Contexts = append(b.Contexts, &pluginpb.Context{Utterance: uint32(i), Intents: allowed})
		}
	})
	for i, a := range answers {
		for _, intent := range a.Intents {
			if intent.Name != allowed[0] {
				return fmt.Errorf("for %q it ranks %q, though only %q is allowed", probes[i].Text, intent.Name, allowed[0])
			}
		}
	}
	return err
}
