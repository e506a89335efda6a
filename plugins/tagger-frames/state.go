package framestagger

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu/schema"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
	"github.com/nluhost/nluhost/plugins/internal/state"
)

// stateVersion 1 has every term and example in clear, and 2 has no evidence and no vectors.
const stateVersion = 3

// stored is what a model file keeps.
type stored struct {
	// Groups names the intent of each group of the mixture. A group without one is traffic that the
	// file does not describe.
	Groups  []string  `json:"groups"`
	Terms   []string  `json:"terms"`
	Weights []float64 `json:"weights"`
	// Examples gives the group of each example of the frames file, by its key.
	Examples map[string]int `json:"examples"`
	// Rare is at least the number of Terms that are fingerprints. It is 0 only in version 1.
	Rare    int     `json:"rare"`
	Classes []class `json:"classes"`
	// Seen has an entry for each group, or none if there was no data.
	Seen []groupEvidence `json:"seen"`
	// Written lists, for each group, the terms of the words that a person gave it.
	Written map[int][]int32 `json:"written"`
	// Drafted holds the keys of the examples that are the draft's guesses, and not a person's labels.
	Drafted map[string]bool `json:"drafted"`
	// Background is set if the last group stands for the data as a whole.
	Background bool `json:"background"`
	// Mean centres utterances' vectors, and Centres holds each group's direction. Both may be empty.
	Mean    []float32 `json:"mean"`
	Centres []float32 `json:"centres"`
	counts  []count
}

type count struct {
	Term, Group uint32
	Times       float32
}

func (s *stored) pack() ([]byte, error) {
	counts, err := binary.Append(nil, binary.LittleEndian, s.counts)
	if err != nil {
		return nil, err
	}
	return state.Pack(stateVersion, s, counts)
}

func unpack(data []byte) (*stored, error) {
	s := &stored{}
	var block []byte
	if err := state.Unpack(data, stateVersion, s, &block); err != nil {
		return nil, err
	}
	s.counts = make([]count, len(block)/binary.Size(count{}))
	if n, err := binary.Decode(block, binary.LittleEndian, s.counts); err != nil || n != len(block) || !s.valid() {
		return nil, state.ErrDamaged
	}
	return s, nil
}

func (s *stored) valid() bool {
	const maxCount = 1e12
	for _, g := range s.Examples {
		if g < 0 || g >= len(s.Groups) {
			return false
		}
	}
	for _, c := range s.Classes {
		if slices.ContainsFunc(c.Rules, func(r rule) bool { return r.Label.Entity == "" }) {
			return false
		}
	}
	const maxGroups = schema.MaxIntents + mixture.MaxGroups + 1 // the last is the background group
	implausible := func(x float32) bool { return math.Abs(float64(x)) > maxCount }
	if len(s.Seen) != 0 && len(s.Seen) != len(s.Groups) || len(s.Centres) != len(s.Groups)*len(s.Mean) ||
		slices.ContainsFunc(slices.Concat(s.Mean, s.Centres), implausible) ||
		slices.ContainsFunc(s.Seen, func(e groupEvidence) bool {
			return min(e.Size, e.Lines) < 0 ||
				max(e.Size, e.Lines, math.Abs(e.Margin), math.Abs(e.Words), math.Abs(e.Cosine)) > maxCount
		}) {
		return false
	}
	return s.Rare >= 0 && s.Rare <= math.MaxInt32 &&
		len(s.Terms) == len(s.Weights) && len(s.Groups) <= maxGroups &&
		!slices.ContainsFunc(s.Weights, func(w float64) bool { return w <= 0 || w > 1 }) &&
		!slices.ContainsFunc(s.counts, func(c count) bool {
			inRange := uint64(c.Term) < uint64(len(s.Terms)) && uint64(c.Group) < uint64(len(s.Groups))
			plausible := c.Times > 0 && c.Times < maxCount
			return !inRange || !plausible
		})
}
