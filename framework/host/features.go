package host

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/bundle"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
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
)

// featurizer gets a batch's rows from a plugin.
type featurizer struct {
	process func() (*supervisor.Process, error)
	width   int
	perWord bool

	mu     sync.RWMutex
	cache  map[string][]float32
	cached int
}

func newFeaturizer(s bundle.Stage, process func() (*supervisor.Process, error)) *featurizer {
	return &featurizer{process: process, width: len(s.Dimensions), perWord: s.PerWord, cache: map[string][]float32{}}
}

func (f *featurizer) features(batch *pluginpb.Batch) (*pluginpb.Features, error) {
	block := &pluginpb.Features{Width: uint32(f.width), PerWord: f.perWord, Index: make([]uint32, len(batch.TokenOffsets)/2)}
	var err error
	if f.perWord {
		block.Rows, err = f.wordRows(distinctWords(batch, block.Index))
	} else {
		block.Rows, err = f.ask(batch)
		block.Rows = shareZeroRows(block.Rows, block.Index, f.width)
	}
	return block, err
}

// distinctWords lists the batch's words once each, and fills index with each token's place there.
func distinctWords(batch *pluginpb.Batch, index []uint32) []string {
	places := make(map[string]uint32, min(len(index), 512))
	var words []string
	var tokens []nlu.Token
	next := 0
	for i, text := range batch.Texts {
		count := int(batch.TokenCounts[i])
		tokens = pluginpb.AppendTokens(tokens[:0], text, batch.TokenOffsets[2*next:2*(next+count)])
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
		copy(rows[kept*width:], row)
		index[i] = uint32(kept)
		kept++
	}
	return rows[:kept*width]
}

// wordRows returns the rows of words, asking the plugin only for those that it has not answered yet.
func (f *featurizer) wordRows(words []string) ([]float32, error) {
	rows := make([]float32, len(words)*f.width)
	var unknown []int
	f.mu.RLock()
	for i, word := range words {
		if copy(rows[i*f.width:], f.cache[word]) == 0 {
			unknown = append(unknown, i)
		}
	}
	f.mu.RUnlock()
	if len(unknown) == 0 {
		return rows, nil
	}
	batch := &pluginpb.Batch{}
	for _, i := range unknown {
		supervisor.AddText(batch, words[i], []nlu.Token{{End: utf8.RuneCountInString(words[i])}})
	}
	fresh, err := f.ask(batch)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for n, i := range unknown {
		row := fresh[n*f.width:][:f.width]
		copy(rows[i*f.width:], row)
		// Starting afresh is cheap: the common words are back after a few batches.
		size := len(words[i]) + 4*f.width + entryBytes
		if f.cached += size; f.cached > cacheBytes {
			clear(f.cache)
			f.cached = size
		}
		f.cache[strings.Clone(words[i])] = row
	}
	return rows, nil
}

// ask sends the batch's texts and tokens, and nothing else of it, to the plugin.
func (f *featurizer) ask(batch *pluginpb.Batch) ([]float32, error) {
	p, err := f.process()
	if err != nil {
		return nil, err
	}
	var rows []float32
	texts, counts, offsets := batch.Texts, batch.TokenCounts, batch.TokenOffsets
	for len(texts) > 0 {
		n, tokens := 0, 0
		for ; n < len(texts) && tokens < tokensPerCall; n++ {
			tokens += int(counts[n])
		}
		part, err := p.Featurize(&pluginpb.Batch{Texts: texts[:n], TokenCounts: counts[:n], TokenOffsets: offsets[:2*tokens]}, f.width)
		if err != nil {
			return nil, err
		}
		if rows == nil {
			rows = part
		} else {
			rows = append(rows, part...)
		}
		texts, counts, offsets = texts[n:], counts[n:], offsets[2*tokens:]
	}
	return rows, nil
}
