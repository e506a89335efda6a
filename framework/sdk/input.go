package sdk

import (
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Utterance is a text as the host split it. It may have no tokens.
type Utterance struct {
	Text   string
	Tokens []nlu.Token
	// First is the number of tokens before this utterance in its batch.
	First int
	// Intent is the labelled intent in training, and the other taggers' likeliest for a refining tagger.
	Intent string
	// Spans are the labelled spans in training, and the other taggers' spans for a refining tagger.
	Spans []nlu.Span
	// Context is what the request gave, in tagging only.
	Context nlu.Context
}

// Batch is a run of utterances with their features.
type Batch struct {
	Utterances []Utterance
	// Features has a block for each of the config's featurizers, in the order of their stage names.
	// It is the same in training and in tagging. Featurizers get none, and others only what they do not ignore.
	Features []Features
	// VectorsOnly asks a featurizer to leave out the tokens' rows, since no stage reads them.
	VectorsOnly bool
}

// Tokens returns the number of tokens in the batch.
func (b *Batch) Tokens() int {
	if len(b.Utterances) == 0 {
		return 0
	}
	last := &b.Utterances[len(b.Utterances)-1]
	return last.First + len(last.Tokens)
}

// FeatureParts is a set of the parts of featurizers' output.
type FeatureParts uint32

// The parts, which may be joined with |.
const (
	// NamedRows are the tokens' rows whose dimensions have names, such as hints from lists.
	NamedRows FeatureParts = wire.NamedRows
	// UnnamedRows are the other tokens' rows, such as an encoder's.
	UnnamedRows FeatureParts = wire.UnnamedRows
	// UtteranceVectors are the vectors of whole utterances.
	UtteranceVectors FeatureParts = wire.Vectors

	AllFeatures = NamedRows | UnnamedRows | UtteranceVectors
)

// Features holds one featurizer's output for a batch.
type Features struct {
	// Names names the dimensions of a row, if the featurizer did. To keep requests small it is empty in Tag.
	Names []string
	Width int
	// PerWord says that tokens with the same text always have the same row.
	PerWord bool
	// Rows holds rows end to end. Tokens may share one.
	Rows []float32
	// Index gives the row of each token of the batch.
	Index []uint32
	// Vectors holds a vector of VectorWidth for each utterance, end to end. That width may be 0.
	VectorWidth int
	Vectors     []float32
}

// Row returns the row of the batch's token with this number: Utterance.First plus its index.
func (f *Features) Row(token int) []float32 {
	if f.Width == 0 {
		return nil
	}
	return f.Rows[int(f.Index[token])*f.Width:][:f.Width]
}

// Vector returns the vector of the batch's utterance with this index.
func (f *Features) Vector(utterance int) []float32 {
	return f.Vectors[utterance*f.VectorWidth:][:f.VectorWidth]
}

// Reporter carries news of a long call to the user. A nil Reporter drops it.
type Reporter func(Event)

// Event is a step of progress or, if Warning is set, a warning.
type Event struct {
	Task        string
	Done, Total int
	Warning     string
}

// Progress reports that done of a task's total steps are finished.
func (r Reporter) Progress(task string, done, total int) {
	if r != nil {
		r(Event{Task: task, Done: done, Total: total})
	}
}

// Warn tells the user of something that does not stop the call.
func (r Reporter) Warn(message string) {
	if r != nil {
		r(Event{Warning: message})
	}
}

// Job is what every long call is given.
type Job struct {
	Reporter
	// Seed decides every random choice: one seed must give one result, on any number of threads.
	Seed uint64
	// Tokenizer split the batch; use it to split other text the same way.
	Tokenizer nlu.Tokenizer
	// Language is a BCP 47 tag from the config or the data, or empty if neither says.
	Language string
	// Locale, a BCP 47 tag, and Zone, an IANA name, are what the data says of its values, if anything.
	Locale, Zone string
}

// Training is the input of Fit and Train.
type Training struct {
	Job
	Batch
	Lookups  []nlu.Lookup
	Regexes  []nlu.Regex
	Synonyms []nlu.Synonym
	Entities []nlu.Entity
}

// Corpus is the input of Discover.
type Corpus struct {
	Job
	Batch
	// Dims and Groups are the numbers of dimensions and groups that the user asked for.
	// Where they are empty or zero, the plugin chooses.
	Dims   []int
	Groups int
}

// NewBatch splits examples into a batch without features, as a plugin's own tests need one.
func NewBatch(tokenizer nlu.Tokenizer, examples ...nlu.Example) Batch {
	batch := Batch{Utterances: make([]Utterance, len(examples))}
	first := 0
	for i, e := range examples {
		tokens := tokenizer.Split(e.Text)
		batch.Utterances[i] = Utterance{Text: e.Text, Tokens: tokens, First: first, Intent: e.Intent, Spans: e.Spans}
		first += len(tokens)
	}
	return batch
}
