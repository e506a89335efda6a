package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

const (
	// longJob is the number of utterances in the job that is cancelled.
	longJob = 20_000
	// headStart is how long that job runs first.
	headStart = 500 * time.Millisecond
)

// stage checks one of a plugin's kinds.
type stage struct {
	*run
	kind string
	// state is what it learned from the data. For discovery, its Data is the JSON of what it found.
	state *pluginpb.State
}

func (s *stage) checks() []check {
	checks := []check{
		{name: "learns from the data", run: s.learns, vital: true,
			fix: "Make it work on this data with these options, or give others (--data, --set)."},
		{name: "one seed gives one result", run: s.repeats,
			fix: "Draw random numbers from the job's seed only, store no times or paths, " +
				"and sort what comes from a map or a set."},
	}
	if s.kind != wire.Discovery {
		checks = append(checks, s.servingChecks()...)
	}
	return append(checks, []check{
		{name: "survives data with no words", run: s.survivesNoData,
			fix: "With nothing to learn from, say that the stage is idle or return an error."},
		{name: "stops when cancelled", run: s.stops,
			fix: "Look at the call's context in every long loop, and return once it has ended."},
	}...)
}

func (s *stage) job(data *nlu.Dataset) (supervisor.Job, error) {
	job, err := wire.NewJob(data, nlu.Words)
	if err != nil {
		return supervisor.Job{}, err
	}
	job.Seed = 7
	var features []supervisor.Features
	if shape := s.reads(); !shape.Empty() {
		block := shape.Select(sampleFeatures(job.Batch))
		features = append(features, supervisor.Features{
			Stage: "sample", Shape: shape, Index: block.Index,
			Rows: assets.Of(wire.FloatBytes(block.Rows)), Vectors: assets.Of(wire.FloatBytes(block.Vectors)),
		})
	}
	if s.kind == wire.Discovery {
		job.Intents, job.Batch.Spans, job.Dims, job.Groups = nil, nil, []uint32{2, 3}, 4
	}
	return supervisor.Job{Packed: job, Features: features, Options: s.options}, nil
}

// reads is what the stage gets of the sample's features.
func (s *stage) reads() wire.Shape {
	if s.kind == wire.Featurizer {
		return wire.Shape{}
	}
	return sampleShape.Without(wire.Ignores(s.description))
}

// learn runs the kind's long call. If limit is not zero, it cancels the call after that long.
func (s *stage) learn(in *instance, data *nlu.Dataset, limit time.Duration) (*pluginpb.State, error) {
	p, err := s.process(in)
	if err != nil {
		return nil, err
	}
	job, err := s.job(data)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	if limit > 0 {
		defer time.AfterFunc(limit, cancel).Stop()
	}
	if s.kind != wire.Discovery {
		return p.Learn(ctx, s.kind, job)
	}
	found, err := p.Discover(ctx, job)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(found)
	return &pluginpb.State{Data: text}, err
}

func (s *stage) learns() (err error) {
	s.state, err = s.learn(&s.first, s.Data, 0)
	if err == nil && s.state.Idle {
		return skipped("it is idle on this data, so nothing more of this kind was checked; give it work with --data or --set")
	}
	return err
}

func (s *stage) repeats() error {
	defer s.second.stop()
	again, err := s.learn(&s.second, s.Data, 0)
	if err != nil || proto.Equal(s.state, again) {
		return err
	}
	a, b, at := s.state.Data, again.Data, 0
	if bytes.Equal(a, b) {
		return errors.New(
			"two runs with the same data and seed gave the same state, but other assets or another account of it")
	}
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	return fmt.Errorf("two runs with the same data and seed part at byte %d of the result: %.30q and %.30q",
		at, a[at:], b[at:])
}

func (s *stage) survivesNoData() error {
	for _, examples := range [][]nlu.Example{nil, {{Text: " "}}} {
		if _, err := s.learn(&s.first, &nlu.Dataset{Examples: examples}, 0); fatal(err) != nil {
			return fmt.Errorf("with %d utterances and no tokens: %w", len(examples), err)
		}
	}
	return nil
}

// stops relies on a plugin running one long call at a time: the next is answered once the cancelled one is over.
func (s *stage) stops() error {
	p, err := s.process(&s.first)
	if err != nil {
		return err
	}
	long := *s.Data
	long.Examples = cycle(long.Examples, longJob)
	if _, err := s.learn(&s.first, &long, headStart); !errors.Is(err, context.Canceled) {
		return fatal(err)
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	defer time.AfterFunc(s.patience, cancel).Stop()
	if err := p.Load(ctx, supervisor.State{}); errors.Is(err, supervisor.ErrLost) {
		return err
	}
	if ctx.Err() != nil {
		return fmt.Errorf("it was still busy %s after its job was cancelled", s.patience)
	}
	return nil
}

func (s *stage) refusesDamage() error {
	whole := s.state.Data
	if len(whole) == 0 {
		return skipped("it keeps no state")
	}
	s.second.stop()
	accepted, err := s.tryState([]byte("\xff\xfe this is not the state of any plugin \x00"))
	if err != nil {
		return fmt.Errorf("given unrelated bytes: %w", err)
	}
	if accepted {
		return errors.New("it loaded unrelated bytes without an error")
	}
	for _, size := range []int{0, 1, len(whole) / 2, len(whole) - 1} {
		if _, err := s.tryState(whole[:size]); err != nil {
			return fmt.Errorf("given the first %d of its state's %d bytes: %w", size, len(whole), err)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 4 {
		changed, at := slices.Clone(whole), random.IntN(len(whole))
		changed[at] ^= 0x7f
		if _, err := s.tryState(changed); err != nil {
			return fmt.Errorf("given its state with byte %d changed: %w", at, err)
		}
	}
	return nil
}

// tryState loads a damaged state and, if the plugin takes it, uses it. Either step may fail, but not fatally.
func (s *stage) tryState(state []byte) (accepted bool, err error) {
	p, err := s.process(&s.second)
	if err != nil {
		return false, err
	}
	damaged := supervisor.StateOf(&pluginpb.State{Data: state, Assets: s.state.Assets})
	if err := p.Load(s.ctx, damaged); err != nil {
		return false, fatal(err)
	}
	// The host never gives a second state to a process that has answered.
	defer s.second.stop()
	s.second.loaded = true
	_, err = s.ask(&s.second, s.probes(), nil)
	return true, fatal(err)
}
