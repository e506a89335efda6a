package host

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

const (
	// cacheBytes bounds what one featurizer's remembered rows may take.
	cacheBytes = 8 << 20
	// entryBytes is about what a map entry costs beyond its word and row.
	entryBytes = 64
	// tokensPerCall keeps one message small when a whole training set is featurized.
	tokensPerCall = 8192
	// usualWords is about how many distinct words a full batch has.
	usualWords = 512
)

// featurizer gets a batch's features from a plugin.
type featurizer struct {
	process func() (*supervisor.Process, error)
	// gives is the shape of its output, and read the part of that which some stage reads.
	gives, read wire.Shape

	mu     sync.RWMutex
	cache  map[string][]float32
	cached int
}

func newFeaturizer(shape wire.Shape, ignored uint32, process func() (*supervisor.Process, error)) *featurizer {
	return &featurizer{process: process, gives: shape, read: shape.Without(ignored), cache: map[string][]float32{}}
}

func (f *featurizer) features(batch *pluginpb.Batch) supervisor.Pending[*pluginpb.Features] {
	block := &pluginpb.Features{Index: make([]uint32, wire.Tokens(batch))}
	if f.gives.PerWord {
		rows := f.wordRows(distinctWords(batch, block.Index))
		return func() (_ *pluginpb.Features, err error) {
			block.Rows, err = rows()
			return f.read.Select(block), err
		}
	}
	reply := f.ask(batch)
	return func() (*pluginpb.Features, error) {
		rows, err := reply()
		block.Vectors = rows.Utterances
		if f.read.Width > 0 {
			block.Rows = shareZeroRows(rows.Tokens, block.Index, f.read.Width)
		}
		return f.read.Select(block), err
	}
}

// distinctWords lists the batch's words once each, and fills index with each token's place there.
func distinctWords(batch *pluginpb.Batch, index []uint32) []string {
	places := make(map[string]uint32, min(len(index), usualWords))
	var words []string
	var tokens []nlu.Token
	next := 0
	for i, text := range batch.Texts {
		count := int(batch.TokenCounts[i])
		tokens = wire.AppendTokens(tokens[:0], text, batch.TokenOffsets[2*next:2*(next+count)])
		for _, token := range tokens {
			place, known := places[token.Text]
			if !known {
				place = uint32(len(words))
				places[token.Text], words = place, append(words, token.Text)
			}
			index[next] = place
			next++
		}
	}
	return words
}

// shareZeroRows packs rows so that all empty ones are one, since hints are mostly empty.
func shareZeroRows(rows []float32, index []uint32, width int) []float32 {
	kept, zero := 0, -1
	for i := range len(rows) / width {
		row, empty := rows[i*width:][:width], true
		for _, x := range row {
			if x != 0 {
				empty = false
				break
			}
		}
		if empty && zero >= 0 {
			index[i] = uint32(zero)
			continue
		}
		if empty {
			zero = kept
		}
		if kept != i {
			copy(rows[kept*width:], row)
		}
		index[i] = uint32(kept)
		kept++
	}
	return rows[:kept*width]
}

// wordRows returns the rows of words, asking the plugin only for those that it has not answered yet.
func (f *featurizer) wordRows(words []string) supervisor.Pending[[]float32] {
	width := f.gives.Width
	rows := make([]float32, len(words)*width)
	var unknown []int
	f.mu.RLock()
	for i, word := range words {
		if copy(rows[i*width:], f.cache[word]) == 0 {
			unknown = append(unknown, i)
		}
	}
	f.mu.RUnlock()
	if len(unknown) == 0 {
		return settled(rows, nil)
	}
	batch := &pluginpb.Batch{}
	for _, i := range unknown {
		wire.AddText(batch, words[i], []nlu.Token{{End: utf8.RuneCountInString(words[i])}})
	}
	reply := f.ask(batch)
	return func() ([]float32, error) {
		fresh, err := reply()
		if err != nil {
			return nil, err
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		for n, i := range unknown {
			row := fresh.Tokens[n*width:][:width]
			copy(rows[i*width:], row)
			f.remember(words[i], row)
		}
		return rows, nil
	}
}

func (f *featurizer) remember(word string, row []float32) {
	size := len(word) + len(wire.FloatBytes(row)) + entryBytes
	// Starting afresh is cheap: the common words are back after a few batches.
	if f.cached+size > cacheBytes {
		clear(f.cache)
		f.cached = 0
	}
	f.cached += size
	f.cache[strings.Clone(word)] = row
}

// ask sends the batch's texts and tokens to the plugin, in parts of the size that it likes. Only the last is
// left pending: to want another stream later, while holding those of other stages, could deadlock.
func (f *featurizer) ask(batch *pluginpb.Batch) supervisor.Pending[supervisor.Rows] {
	p, err := f.process()
	if err != nil {
		return settled(supervisor.Rows{}, err)
	}
	var earlier supervisor.Rows
	left := len(batch.Texts)
	for part := range wire.Split(batch, p.BatchTokens(tokensPerCall)) {
		part.VectorsOnly = f.read.Width == 0
		reply := p.Featurize(part, f.gives)
		if len(part.Texts) == len(batch.Texts) {
			return reply
		}
		join := func() (supervisor.Rows, error) {
			more, err := reply()
			earlier.Tokens = append(earlier.Tokens, more.Tokens...)
			earlier.Utterances = append(earlier.Utterances, more.Utterances...)
			return earlier, err
		}
		left -= len(part.Texts)
		if left == 0 {
			return join
		}
		if _, err := join(); err != nil {
			return settled(supervisor.Rows{}, err)
		}
	}
	return settled(supervisor.Rows{}, nil)
}

// settled is a reply that needs no waiting for.
func settled[T any](reply T, err error) supervisor.Pending[T] {
	return func() (T, error) { return reply, err }
}
