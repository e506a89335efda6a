package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// marks counts sentences. One is right if it gets just one value of the kind, which is the corpus's,
// and wrong if it gets any other.
type marks struct{ all, right, wrong int }

func (m marks) plus(other marks) marks {
	return marks{m.all + other.all, m.right + other.right, m.wrong + other.wrong}
}

func (m marks) String() string {
	percent := func(n int) float64 { return 100 * float64(n) / float64(max(m.all, 1)) }
	return fmt.Sprintf("%d | %.1f%% | %.1f%%", m.all, percent(m.right), percent(m.wrong))
}

// values scores tagger-values on the Corpus.hs files of a clone of facebook/duckling. Every second
// group of examples in a file is held out: -misses never prints those. docs/values.md says how far that has held.
func (b *bench) values() {
	if !exists(filepath.Join(b.duckling, "Duckling", "Time", "EN", "Corpus.hs")) {
		log.Panic("values needs -duckling FOLDER, where the folder is a clone of github.com/facebook/duckling")
	}
	fmt.Print("| corpus | sentences | right | wrong | held out | right | wrong |\n|---|---|---|---|---|---|---|\n")
	for _, pattern := range []string{"EN", "EN/??", "ES", "ES/??", "DE", "FR", "PT"} {
		if !b.wanted(pattern) {
			continue
		}
		var whole, heldOut marks
		for _, dimension := range slices.Sorted(maps.Keys(dimensions)) {
			root := filepath.Join(b.duckling, "Duckling", dimension)
			folders := map[string]string{}
			for _, file := range must(filepath.Glob(filepath.Join(root, pattern, "Corpus.hs"))) {
				folders[filepath.Dir(file)] = strings.ReplaceAll(must(filepath.Rel(root, filepath.Dir(file))), "/", "-")
			}
			if pattern == "EN" && dimension != "Time" && exists(filepath.Join(root, "Corpus.hs")) {
				folders[root] = "EN" // what all languages share
			}
			var halves [2]marks
			for _, folder := range slices.Sorted(maps.Keys(folders)) {
				b.mark(&halves, readCorpus(folder), folders[folder], dimensions[dimension])
			}
			both := halves[0].plus(halves[1])
			if both.all > 0 {
				fmt.Printf("| %s %s | %v | %v |\n", pattern, dimensions[dimension], both, halves[1])
			}
			whole, heldOut = whole.plus(both), heldOut.plus(halves[1])
		}
		fmt.Printf("| **%s** | %v | %v |\n", pattern, whole, heldOut)
	}
}

// mark parses the groups' sentences with every kind on, and marks the values of one kind.
func (b *bench) mark(halves *[2]marks, groups []exampleGroup, locale, kind string) {
	model := b.path(locale + ".nlu")
	if !exists(model) {
		config := fmt.Sprintf("taggers: {values: {plugin: tagger-values, kinds: all, locale: %s}}", locale)
		check(os.WriteFile(b.path("values.yaml"), []byte(config), 0o600))
		output(b.nluhost("train", "-c", b.path("values.yaml"), "-o", model))
	}
	parse := b.nluhost("parse", "--json", "-m", model, "--reference-time", ducklingNow, "--timezone", ducklingZone, "--")
	for _, group := range groups {
		parse.Args = append(parse.Args, group.texts...)
	}
	frames := json.NewDecoder(bytes.NewReader(output(parse)))
	for i, group := range groups {
		for _, text := range group.texts {
			got, m := nextValues(frames, kind), &halves[i%2]
			m.all++
			if got == group.want {
				m.right++
				continue
			}
			if got != "" {
				m.wrong++
			}
			if b.misses && i%2 == 0 {
				log.Printf("%s %s: %q is %s, not %s", locale, kind, text, group.want, cmp.Or(got, "nothing"))
			}
		}
	}
}

// nextValues returns the values of a kind in the next frame.
func nextValues(frames *json.Decoder, kind string) string {
	var frame struct {
		Entities []struct {
			Entity string
			Info   valueInfo `json:"additional_info"`
		}
	}
	check(frames.Decode(&frame))
	var values []string
	for _, e := range frame.Entities {
		if e.Entity == kind {
			values = append(values, e.Info.summary())
		}
	}
	return strings.Join(values, " and ")
}

// valueInfo is an entity's additional_info, or one end of it.
type valueInfo struct {
	Value                any
	Unit, Grain          string
	From, To, Normalized *valueInfo
}

// summary writes all that is compared: the value or the ends, the unit, and a moment's grain.
func (v *valueInfo) summary() string {
	switch {
	case v.Normalized != nil:
		return v.Normalized.summary()
	case v.From != nil || v.To != nil:
		return strings.TrimSpace(v.From.bare() + ".." + v.To.bare() + " " + unitName(cmp.Or(v.To, v.From).Unit))
	}
	return strings.TrimSpace(v.bare() + " " + unitName(v.Unit) + v.Grain)
}

func (v *valueInfo) bare() string {
	if v == nil {
		return ""
	}
	if n, ok := v.Value.(float64); ok {
		return rounded(n)
	}
	return strings.TrimSuffix(fmt.Sprint(v.Value), ".000-02:00")
}
