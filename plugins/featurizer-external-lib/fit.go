package externallib

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/slotkind"
	"github.com/nluhost/nluhost/plugins/internal/state"
	"github.com/nluhost/nluhost/plugins/internal/textfile"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// sets is the paper's feature sets while they are being gathered.
type sets struct {
	*options
	features  []feature
	tokenizer nlu.Tokenizer
	// of gives the features of each word, in order.
	of map[string][]int
	// rare holds the words that few examples have, and no library.
	rare map[string]bool
}

func (f *featurizer) Fit(ctx context.Context, data *sdk.Training) (sdk.Fitted, error) {
	tagged := map[nlu.Tag][]string{}
	var tags []nlu.Tag
	for _, u := range data.Utterances {
		for i, tag := range nlu.Tags(u.Tokens, u.Spans) {
			if tagged[tag] == nil {
				tags = append(tags, tag)
			}
			tagged[tag] = append(tagged[tag], u.Tokens[i].Text)
		}
	}
	hasSlots := slices.ContainsFunc(tags, func(t nlu.Tag) bool { return t.Entity != "" })
	if f.Preset == "none" && len(f.Groups)+len(f.Lists) == 0 && !hasSlots {
		return sdk.Fitted{}, sdk.ErrIdle
	}
	s := sets{&f.options, f.features(tags), data.Tokenizer, map[string][]int{}, map[string]bool{}}
	if err := s.check(tags, data.Reporter); err != nil {
		return sdk.Fitted{}, err
	}
	for j, feature := range s.features {
		for _, tag := range tags {
			if feature.holds(tag) {
				for _, word := range tagged[tag] {
					s.add(s.word(word), j)
				}
			}
		}
	}
	for word, seen := range lexicon.Sightings(data.Utterances, s.word) {
		if !seen.Common() && s.of[word] != nil {
			s.rare[word] = true
		}
	}
	if err := s.addLibraries(ctx, data.Lookups); err != nil {
		return sdk.Fitted{}, err
	}
	return s.pack()
}

func (s *sets) names() []string {
	names := make([]string, len(s.features))
	for j, f := range s.features {
		names[j] = f.name
	}
	return names
}

// check reports options that name no feature, and warns of tags that the data lacks.
func (s *sets) check(tags []nlu.Tag, report sdk.Reporter) error {
	if len(s.features) > maxFeatures {
		return fmt.Errorf("%d features are more than the limit of %d; gather the tags into fewer groups",
			len(s.features), maxFeatures)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Groups)) {
		for _, tag := range s.Groups[name] {
			if !strings.HasPrefix(tag, "I-") && !slices.ContainsFunc(tags, feature{tags: []string{tag}}.holds) {
				report.Warn(fmt.Sprintf("groups: no training example has the tag %q of %q", tag, name))
			}
		}
	}
	var errs []error
	unknown := func(option, name string) {
		message := fmt.Sprintf("there is no feature %q; the features are %s", name, strings.Join(s.names(), ", "))
		errs = append(errs, &sdk.OptionError{Option: option, Message: message})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Lists)) {
		if first, _ := s.targets(name); first < 0 {
			unknown("lists", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Weights)) {
		if find(s.features, name) < 0 {
			unknown("weights", name)
		}
	}
	return errors.Join(errs...)
}

// targets returns the features that get the first and the later words of a list's names, or -1.
func (s *sets) targets(list string) (first, later int) {
	if j := find(s.features, list); j >= 0 {
		return j, j
	}
	return find(s.features, list+firstSuffix), find(s.features, list+laterSuffix)
}

func (s *sets) word(text string) string { return wordmap.Word(text, s.MaskDigits) }

func (s *sets) add(word string, feature int) {
	if at, found := slices.BinarySearch(s.of[word], feature); !found {
		s.of[word] = slices.Insert(s.of[word], at, feature)
	}
}

func (s *sets) addName(name string, first, later int) {
	feature := first
	for _, token := range s.tokenizer.Split(name) {
		if feature >= 0 {
			word := s.word(token.Text)
			s.add(word, feature)
			delete(s.rare, word)
		}
		feature = later
	}
}

// addLibraries adds the preset's names, the user's files, and the lookups that are named like a list.
func (s *sets) addLibraries(ctx context.Context, lookups []nlu.Lookup) error {
	presetFiles, err := fs.Glob(atisLibrary, s.Preset+"/*.txt")
	if err != nil {
		return err
	}
	for _, file := range presetFiles {
		if err := s.addFile(ctx, atisLibrary.Open, file, strings.TrimSuffix(path.Base(file), ".txt")); err != nil {
			return err
		}
	}
	for _, list := range slices.Sorted(maps.Keys(s.Lists)) {
		for _, file := range s.Lists[list] {
			if err := s.addFile(ctx, func(name string) (fs.File, error) { return os.Open(name) }, file, list); err != nil {
				return fmt.Errorf("the list for %q: %w", list, err)
			}
		}
	}
	for _, lookup := range lookups {
		kind, _ := slotkind.Split(nlu.Label{Entity: lookup.Name})
		first, later := s.targets(kind)
		for _, name := range lookup.Entries {
			s.addName(name, first, later)
		}
	}
	return ctx.Err()
}

func (s *sets) addFile(ctx context.Context, open func(string) (fs.File, error), name, list string) error {
	file, err := open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	first, later := s.targets(list)
	return textfile.Lines(ctx, file, name, func(line []byte) error {
		if !utf8.Valid(line) {
			return errors.New("the text is not UTF-8; save the file as UTF-8")
		}
		if line[0] != '#' {
			s.addName(string(line), first, later)
		}
		return nil
	})
}

// vector is the paper's equation 2: βj = λj·nj·xj / Σ λk·nk·xk, where nj counts the tags of feature j.
func (s *sets) vector(features []int) []element {
	var vector []element
	var sum float32
	for _, j := range features {
		weight, given := s.Weights[s.features[j].name]
		if !given {
			weight = 1
		}
		if share := float32(weight) * float32(len(s.features[j].tags)); share > 0 {
			vector = append(vector, element{j, share})
			sum += share
		}
	}
	for i := range vector {
		vector[i].Beta /= sum
	}
	return vector
}

// pack stores each distinct vector once, since most words share theirs with many others.
func (s *sets) pack() (sdk.Fitted, error) {
	h := header{MaskDigits: s.MaskDigits, Width: len(s.features), Rare: len(s.rare)}
	for word := range s.rare {
		fingerprint := wordmap.Fingerprint(word, h.Rare)
		for _, feature := range s.of[word] {
			s.add(string(fingerprint[:]), feature)
		}
		delete(s.of, word)
	}
	index := map[string]uint64{}
	entries := make([]wordmap.Entry, 0, len(s.of))
	for _, word := range slices.Sorted(maps.Keys(s.of)) {
		key := fmt.Sprint(s.of[word])
		if _, seen := index[key]; !seen {
			index[key] = uint64(len(h.Vectors))
			h.Vectors = append(h.Vectors, s.vector(s.of[word]))
		}
		entries = append(entries, wordmap.Entry{Key: word, Value: index[key]})
	}
	words, err := wordmap.Build(entries)
	if err != nil {
		return sdk.Fitted{}, err
	}
	stored, err := state.Pack(stateVersion, h)
	return sdk.Fitted{State: stored, Assets: map[string][]byte{wordsAsset: words}, Names: s.names(), PerWord: true}, err
}
