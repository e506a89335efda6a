package externallib

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/slotkind"
)

//nolint:lll // a struct tag cannot be wrapped
type options struct {
	Preset     string              `json:"preset" help:"Built-in groups and library to start from." choices:"none,atis"`
	Groups     map[string][]string `json:"groups" help:"Each feature's tags, such as city_1: [B-city]. With no groups and no preset, every entity type gets two features, TYPE_1 and TYPE_2, for the first and the later words of its slots."`
	Lists      map[string][]string `json:"lists" help:"Text files of names, one a line, for each feature. Under city, a name's first word goes to city_1 and its later words to city_2." path:"true"`
	Weights    map[string]float64  `json:"weights" help:"Each feature's weight, where it is not 1."`
	MaskDigits bool                `json:"mask_digits" help:"Treat all numbers of one length as one word."`
}

const (
	// other is the feature of the training tags that are in no group.
	other = "other"
	// The features for a name's first and later words end so.
	firstSuffix, laterSuffix = "_1", "_2"
	maxWeight                = 1e6
)

// feature is a named group of tags, written as nlu.Tag prints them.
type feature struct {
	name string
	tags []string
}

// Validate checks what can be checked before the data is known.
func (o *options) Validate() error {
	var errs []error
	mistake := func(option, format string, args ...any) {
		errs = append(errs, &sdk.OptionError{Option: option, Message: fmt.Sprintf(format, args...)})
	}
	for _, name := range slices.Sorted(maps.Keys(o.Groups)) {
		if name == other {
			mistake("groups", "%q always holds the tags that are in no group; choose another name", other)
		}
		if len(o.Groups[name]) == 0 {
			mistake("groups", "%q has no tags; list some, such as B-city", name)
		}
		for _, tag := range o.Groups[name] {
			if _, ok := nlu.ParseTag(tag); !ok {
				mistake("groups", "%q in %q is not a tag; write O, B-%[1]s or I-%[1]s", tag, name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Weights)) {
		if w := o.Weights[name]; !(w >= 0 && w <= maxWeight) {
			mistake("weights", "%q has weight %g; give a number from 0 to %g", name, w, maxWeight)
		}
	}
	return errors.Join(errs...)
}

// features returns the dimensions, given the tags that training uses.
func (o *options) features(tags []nlu.Tag) []feature {
	var features []feature
	if o.Preset == "atis" {
		features = atisFeatures()
	}
	groups := o.Groups
	if len(features)+len(groups) == 0 {
		groups = deriveGroups(tags)
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		group := feature{name, slices.Compact(slices.Sorted(slices.Values(groups[name])))}
		if j := find(features, name); j >= 0 {
			features[j] = group
		} else {
			features = append(features, group)
		}
	}
	rest := feature{name: other}
	for _, tag := range tags {
		if !slices.ContainsFunc(features, func(f feature) bool { return f.holds(tag) }) {
			rest.tags = append(rest.tags, tag.String())
		}
	}
	if len(rest.tags) > 0 || o.Preset == "atis" {
		features = append(features, rest)
	}
	return features
}

// holds reports whether the group lists the tag, with its role and group or without them.
func (f feature) holds(tag nlu.Tag) bool {
	bare := nlu.Tag{Label: nlu.Label{Entity: tag.Entity}, Inside: tag.Inside}
	return slices.Contains(f.tags, tag.String()) || slices.Contains(f.tags, bare.String())
}

func find(features []feature, name string) int {
	return slices.IndexFunc(features, func(f feature) bool { return f.name == name })
}

func deriveGroups(tags []nlu.Tag) map[string][]string {
	groups := map[string][]string{"O_set": {"O"}}
	for _, tag := range tags {
		if tag.Entity == "" {
			continue
		}
		kind, _ := slotkind.Split(tag.Label)
		// Both features exist even if training shows only one-word names: a list may hold longer ones.
		first, later := kind+firstSuffix, kind+laterSuffix
		groups[first] = append(groups[first], nlu.Tag{Label: tag.Label}.String())
		groups[later] = append(groups[later], nlu.Tag{Label: tag.Label, Inside: true}.String())
	}
	return groups
}
