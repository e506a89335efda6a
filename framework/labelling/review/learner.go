package review

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	// The kernel is exp(sharpness * cosine) - 1, scaled so that a text is 1 to itself.
	sharpness = 2
	ridge     = 0.1
	// priorWeight is the score that the live model's guess starts from when it is certain.
	priorWeight = 0.5
	// guessCount is how many guesses an utterance gets.
	guessCount = 5
	// The examples that are learned from lie between these, and their kernel rows within kernelFloats.
	fewestSupports, mostSupports, kernelFloats = 500, 2000, 60_000_000
	// block is how many utterances' scores fit the processor's cache.
	block = 256
)

// Guess is an intent that an utterance may have.
type Guess struct {
	Intent string `json:"intent"`
	// Score is near 1 for a text like the intent's examples, and near 0 for one unlike them. It is no probability.
	Score float32 `json:"score"`
}

// prediction is what the learner makes of an utterance.
type prediction struct {
	// guesses are best first, and have positive scores.
	guesses []Guess
	// own is the score of the utterance's label.
	own float32
}

func (p prediction) best() (guess Guess) {
	if len(p.guesses) > 0 {
		guess = p.guesses[0]
	}
	return guess
}

// margin is the best guess's lead.
func (p prediction) margin() float32 {
	if len(p.guesses) > 1 {
		return p.guesses[0].Score - p.guesses[1].Score
	}
	return p.best().Score
}

// learner is kernel ridge regression from vectors to intents. It is refitted in a second or so, and gives in
// closed form what it would say of each example had it not seen it (Rasmussen and Williams, 2006, section 5.4.2).
type learner struct {
	corpus *corpus
	// priors holds the live model's guesses. What is learned is the labels' difference from them.
	priors [][]nlu.Intent
	// kernel holds, for each example that is learned from, its likeness to every utterance.
	kernel map[int][]float32
}

// fit is the learner's view of one state.
type fit struct {
	state *state
	// predictions are made without the utterance's own label, so they are leave-one-out cross-validation.
	predictions []prediction
	// sure is the margin from which a guess is relied on.
	sure    float32
	queue   []int
	quality Quality
}

func newLearner(c *corpus) *learner {
	return &learner{corpus: c, priors: make([][]nlu.Intent, len(c.utterances))}
}

// startFrom takes the guesses of a live model, if there is one.
func (l *learner) startFrom(ctx context.Context, o Options) error {
	if o.Model == nil {
		return nil
	}
	known := map[string]bool{}
	for _, name := range o.Model.Intents() {
		known[name] = true
	}
	err := l.corpus.inBatches(o.Host, "parsing", func(first int, requests []host.Request) error {
		frames, err := o.Model.ParseBatch(ctx, requests)
		for n, frame := range frames {
			// The model has most likely been trained on the data's labels, and would hide their faults.
			if l.corpus.utterances[first+n].Intent == "" {
				l.priors[first+n] = wholeRanking(&frame)
			}
			for _, intent := range l.priors[first+n] {
				known[intent.Name] = true
			}
		}
		return err
	})
	// A retrieval intent is no label by itself.
	for name := range known {
		if base, _, ok := strings.Cut(name, "/"); ok {
			delete(known, base)
		}
	}
	l.corpus.known = slices.AppendSeq(l.corpus.known, maps.Keys(known))
	return err
}

// wholeRanking returns a frame's best intents, with "faq/hours" in place of "faq".
func wholeRanking(frame *nlu.Frame) []nlu.Intent {
	ranking := slices.Clone(frame.Ranking[:min(guessCount, len(frame.Ranking))])
	if frame.Retrieval == nil {
		return ranking
	}
	for _, choice := range frame.Retrieval.Choices {
		at := slices.IndexFunc(ranking, func(intent nlu.Intent) bool { return intent.Name == choice.Intent })
		if at >= 0 && len(choice.Ranking) > 0 {
			best := choice.Ranking[0]
			ranking[at] = nlu.Intent{Name: best.Name, Confidence: ranking[at].Confidence * best.Confidence}
		}
	}
	return ranking
}

func (l *learner) fit(s *state) *fit {
	f := &fit{state: s, predictions: l.predict(s)}
	f.sure = f.sureMargin()
	f.queue, f.quality = f.choose(), f.measure()
	return f
}

// sureMargin asks more of a guess while much of the log is like no label, since an utterance of an intent that has
// no name yet still leans to its nearest. On development data, nine in ten guesses beyond it were right.
func (f *fit) sureMargin() float32 {
	const strictest, relief, leaning = 0.45, 0.3, 0.1
	explained := 0
	for _, p := range f.predictions {
		if p.margin() > leaning {
			explained++
		}
	}
	return strictest - relief*float32(explained)/float32(len(f.predictions))
}

func (l *learner) predict(s *state) []prediction {
	intents, class := s.intents(), map[string]int{}
	for c, name := range intents {
		class[name] = c
	}
	supports := chooseSupports(s)
	l.cache(supports)
	// residuals has a row for each support: its label, less the prior.
	residuals := blas64.General{Rows: len(supports), Cols: len(intents), Stride: len(intents)}
	residuals.Data = make([]float64, len(supports)*len(intents))
	place := map[int]int{}
	for n, i := range supports {
		place[i] = n
		row := residuals.Data[n*len(intents):]
		row[class[s.marks[i].Intent]] = 1
		for _, prior := range l.priors[i] {
			row[class[s.renamed(prior.Name)]] -= priorWeight * prior.Confidence
		}
	}
	weights, precisions := l.solve(supports, residuals)

	predictions := make([]prediction, len(s.marks))
	byIntent, scores := newVectors(len(intents), block), make([]float32, len(intents))
	for first := 0; first < len(predictions); first += block {
		size := min(block, len(predictions)-first)
		clear(byIntent.Data)
		for n, i := range supports {
			for c, weight := range weights.Data[n*len(intents):][:len(intents)] {
				addScaled(byIntent.row(c)[:size], float32(weight), l.kernel[i][first:first+size])
			}
		}
		for i := first; i < first+size; i++ {
			m := &s.marks[i]
			if n, ok := place[i]; ok {
				for c := range scores {
					scores[c] = float32(-weights.Data[n*len(intents)+c] / precisions[n])
				}
				scores[class[m.Intent]]++
			} else {
				for c := range scores {
					scores[c] = byIntent.row(c)[i-first]
				}
				for _, prior := range l.priors[i] {
					scores[class[s.renamed(prior.Name)]] += float32(priorWeight * prior.Confidence)
				}
			}
			predictions[i].guesses = bestGuesses(intents, scores)
			if m.labelled() {
				predictions[i].own = scores[class[m.Intent]]
			}
		}
	}
	return predictions
}

func bestGuesses(intents []string, scores []float32) []Guess {
	// Below this a score is rounding noise.
	const least = 0.005
	guesses := make([]Guess, 0, guessCount+1)
	for c, score := range scores {
		at := len(guesses)
		for at > 0 && guesses[at-1].Score < score {
			at--
		}
		if score >= least && at < guessCount {
			guesses = slices.Insert(guesses, at, Guess{intents[c], score})
			guesses = guesses[:min(guessCount, len(guesses))]
		}
	}
	return guesses
}

// chooseSupports returns the examples to learn from. If there are too many, the intents take turns, and each
// gives the reviewer's latest labels first.
func chooseSupports(s *state) []int {
	examples, taught := s.where((*mark).labelled), map[string]bool{}
	for _, i := range examples {
		taught[s.marks[i].Intent] = taught[s.marks[i].Intent] || !s.corpus.utterances[i].heldOut
	}
	// An intent that only held-out lines have must still be guessed.
	examples = slices.DeleteFunc(examples, func(i int) bool {
		return s.corpus.utterances[i].heldOut && taught[s.marks[i].Intent]
	})
	slices.SortStableFunc(examples, func(a, b int) int { return cmp.Compare(s.marks[b].turn, s.marks[a].turn) })
	rank, taken := make([]int, len(s.marks)), map[string]int{}
	for _, i := range examples {
		rank[i] = taken[s.marks[i].Intent]
		taken[s.marks[i].Intent]++
	}
	slices.SortStableFunc(examples, func(a, b int) int { return cmp.Compare(rank[a], rank[b]) })
	most := min(mostSupports, max(fewestSupports, kernelFloats/len(s.marks)))
	return examples[:min(most, len(examples))]
}

// cache leaves the kernel with the rows of just these supports.
func (l *learner) cache(supports []int) {
	kept := make(map[int][]float32, len(supports))
	var missing []int
	for _, i := range supports {
		kept[i] = l.kernel[i]
		if kept[i] == nil {
			missing = append(missing, i)
		}
	}
	l.kernel = kept
	self := math.Exp(sharpness) - 1
	for some := range slices.Chunk(missing, block) {
		cosines := l.corpus.vectors.pick(some).cosines(l.corpus.vectors)
		for n, i := range some {
			kept[i] = make([]float32, cosines.Cols)
			for j, cosine := range cosines.row(n) {
				kept[i][j] = float32((math.Exp(sharpness*float64(cosine)) - 1) / self)
			}
		}
	}
}

// solve returns the weights, in place of the residuals, and the diagonal of the inverse of the regularised kernel.
func (l *learner) solve(supports []int, residuals blas64.General) (blas64.General, []float64) {
	n := len(supports)
	if n == 0 {
		return residuals, nil
	}
	gram := blas64.Symmetric{N: n, Stride: n, Uplo: blas.Upper, Data: make([]float64, n*n)}
	for a, i := range supports {
		for b := a; b < n; b++ {
			gram.Data[a*n+b] = float64(l.kernel[i][supports[b]])
		}
		gram.Data[a*n+a] += ridge
	}
	// The ridge makes the matrix positive definite, so neither step can fail.
	root, _ := lapack64.Potrf(gram)
	lapack64.Potrs(root, residuals)
	lapack64.Trtri(root)
	precisions := make([]float64, n)
	for a := range precisions {
		for _, x := range root.Data[a*n+a : (a+1)*n] {
			precisions[a] += x * x
		}
	}
	return residuals, precisions
}
