package framestagger

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/nlu/schema"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// What each kind of seed adds to its intent's profile, and how many utterances it counts as in EM. A word has
// a score of its own, by its rank.
const (
	templateScore, exampleScore        = 0.1, 0.05
	weightPerWordScore, sentenceWeight = 5, 1
)

// learnIntents grows each intent from its few words into a distribution over all of the data's, by EM
// from seed words (McCallum and Nigam, 1999).
//
// The data is first grouped afresh. A group that the file does not describe, perhaps because the user
// deleted its entry, stays a group without an intent, so that its utterances are not forced on the
// others. Every other utterance starts with the intent that it, or its group, is most like.
func (s *stored) learnIntents(ctx context.Context, file *schema.File, data *sdk.Training) error {
	if len(file.Intents) == 0 {
		return nil
	}
	sample := mixture.Draw(data.Utterances, file.Classes, data.Tokenizer)
	sample.Embed(mixture.VectorsOf(&data.Batch))
	found, err := sample.Cluster(ctx, 0, data.Seed)
	if err != nil {
		return err
	}
	s.Examples, s.Drafted = map[string]int{}, map[string]bool{}
	listed := newSlots(s.Classes)
	drawn, profiles := len(sample.Items), make([]profile, len(file.Intents))
	for g, intent := range file.Intents {
		s.Groups = append(s.Groups, intent.Name)
		profiles[g] = addSeeds(sample, g, intent, listed, data.Tokenizer)
		for i, example := range intent.Examples {
			key := exampleDigest(data.Tokenizer.Split(example))
			s.Examples[key], s.Drafted[key] = g, intent.Size > 0 && i < schema.DraftedExamples
		}
	}
	s.claim(sample.Items[:drawn], found, newIndex(profiles, sample))
	for i := range sample.Items[:drawn] {
		// Only as an utterance of the data does an example have a vector to give its intent.
		it := &sample.Items[i]
		if g, ok := s.Examples[exampleDigest(data.Utterances[it.Utterance].Tokens)]; ok && it.Vector != nil {
			it.Responsibilities, it.Fixed = mixture.WhollyIn(g), true
		}
	}
	model, err := sample.Fit(ctx, len(s.Groups))
	if err != nil {
		return err
	}
	s.keep(model, sample, drawn)
	s.hideRare(file, data)
	s.noteWritten(file, data.Tokenizer)
	if drawn > 0 {
		s.weighGroups(sample.Items[:drawn], data.Utterances)
	}
	return nil
}

// noteWritten records the words of the entries that a person wrote. Such a word is a rule, where those of a
// drafted entry, which has a size and many words, only describe a group that may be mixed.
func (s *stored) noteWritten(file *schema.File, tokenizer nlu.Tokenizer) {
	const mostWritten = 14
	in := newIntents(s)
	s.Written = map[int][]int32{}
	for g, intent := range file.Intents {
		if intent.Size > 0 || len(intent.Words) > mostWritten {
			continue
		}
		telling := slices.DeleteFunc(slices.Clone(intent.Words), func(w string) bool {
			return lexicon.IsStopWord(nlu.Fold(w))
		})
		s.Written[g], _ = mixture.AppendBag(nil, tokenizer.Split(strings.Join(telling, " ")), in.term)
	}
}

// exampleKey is the same for texts that differ only in case, spacing, punctuation and numbers.
func exampleKey(tokens []nlu.Token) string {
	return strings.Join(slices.DeleteFunc(lexicon.Words(nil, tokens), nlu.IsPunctuation), " ")
}

// addSeeds adds what an intent says to the sample, as items that stay in its group.
func addSeeds(sample *mixture.Sample, group int, intent nlu.Group, listed *slots, tokenizer nlu.Tokenizer) profile {
	var p profile
	add := func(text string, score, weight float64) {
		bag := sample.Learn(tokenizer.Split(strings.ReplaceAll(text, lexicon.Number, "0")))
		seed := mixture.Item{Bag: bag, Weight: weight, Responsibilities: mixture.WhollyIn(group), Fixed: true}
		sample.Items = append(sample.Items, seed)
		for _, term := range bag {
			p = append(p, mixture.Key{Term: term, Score: score})
		}
	}
	for rank, word := range intent.Words {
		score := 1 / math.Sqrt(float64(rank+1)) // the best come first
		add(word, score, weightPerWordScore*score)
	}
	for _, template := range intent.Templates {
		words := slices.DeleteFunc(strings.Fields(template), isClassName)
		add(strings.Join(words, " "), templateScore, sentenceWeight)
	}
	for _, example := range intent.Examples {
		add(withoutValues(strings.ToLower(example), listed, tokenizer), exampleScore, sentenceWeight)
	}
	return p
}

// withoutValues takes the values of classes out of an example, unless it is nothing else: that an
// example happens to name Oslo must not draw every mention of Oslo to its intent.
func withoutValues(example string, listed *slots, tokenizer nlu.Tokenizer) string {
	text, tokens := []rune(example), tokenizer.Split(example)
	for i, match := range listed.matches(tokens, lexicon.Words(nil, tokens)) {
		for _, token := range tokens[i : i+match.length] {
			copy(text[token.Start:token.End], slices.Repeat([]rune{' '}, token.End-token.Start))
		}
	}
	if exampleKey(tokenizer.Split(string(text))) == "" {
		return example
	}
	return string(text)
}

// isClassName is true of "CITY" and "boston/denver/…", whether or not the file still has that class.
func isClassName(field string) bool {
	capitals := len(field) > 1 && field == strings.ToUpper(field) && field != strings.ToLower(field)
	return capitals || strings.HasSuffix(field, "…")
}

// keep stores a model without the terms that came once in the data: each would only confirm the
// guess made of its own utterance. It adds a background group for the data as a whole, which wins the
// utterances that nothing marks out.
func (s *stored) keep(model *mixture.Model, sample *mixture.Sample, drawn int) {
	const minCount = 0.05 // smaller expected counts are pruned
	times, named := make([]float64, len(model.Counts)), make([]bool, len(model.Counts))
	for i, it := range sample.Items {
		for _, term := range it.Bag {
			if i < drawn {
				times[term] += it.Weight
			} else {
				named[term] = true
			}
		}
	}
	terms := make([]string, len(sample.Vocabulary))
	for text, term := range sample.Vocabulary {
		terms[term] = text
	}
	whole := uint32(len(s.Groups))
	for term, list := range model.Counts {
		if times[term] <= 1 && !named[term] {
			continue
		}
		at := uint32(len(s.Terms))
		s.Terms, s.Weights = append(s.Terms, terms[term]), append(s.Weights, model.Weights[term])
		for _, c := range list {
			if c.Times >= minCount {
				s.counts = append(s.counts, count{at, uint32(c.Group), float32(c.Times)})
			}
		}
		if times[term] > 0 && len(s.Groups) > 1 {
			s.counts = append(s.counts, count{at, whole, float32(times[term])})
		}
	}
	if drawn > 0 && len(s.Groups) > 1 {
		s.Groups, s.Background = append(s.Groups, ""), true
	}
	s.Mean, s.Centres = sample.Mean, make([]float32, len(s.Groups)*len(sample.Mean))
	copy(s.Centres, model.Centres.Data)
}
