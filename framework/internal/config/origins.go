package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/dataset/corpora"
	"github.com/nluhost/nluhost/framework/internal/yamlpos"
	"github.com/nluhost/nluhost/framework/nlu"
)

const separator = "\x00"

// path leads from the top of a config to a key.
type path []string

func (p path) to(key string) path { return append(slices.Clip(p), key) }
func (p path) key() string        { return strings.Join(p, separator) }
func (p path) String() string     { return strings.Join(p, ".") }

// origin is where a key was set, and the folder that paths in its value count from.
type origin struct {
	nlu.Source
	dir string
	// inferred marks a key that an override only passed through on its way to another.
	inferred bool
}

type origins map[string]origin

// record notes the line of every key under node.
func (o origins) record(at path, node *yaml.Node, file, dir string) {
	for key, value := range yamlpos.Pairs(node) {
		here := at.to(key.Value)
		o[here.key()] = origin{Source: nlu.Source{File: file, Line: key.Line}, dir: dir}
		o.record(here, value, file, dir)
	}
}

func (o origins) add(later origins) {
	for key, place := range later {
		if _, known := o[key]; !known || !place.inferred {
			o[key] = place
		}
	}
}

// of returns the origin of a key, or of the nearest key above it that has one.
func (o origins) of(at path) origin {
	for ; len(at) > 0; at = at[:len(at)-1] {
		if place, ok := o[at.key()]; ok {
			return place
		}
	}
	return o[""]
}

// resolve makes a path absolute. A corpus: name is not a path.
func (o origin) resolve(name string) string {
	if name == "" || filepath.IsAbs(name) || corpora.IsName(name) {
		return name
	}
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	absolute, err := filepath.Abs(filepath.Join(o.dir, name))
	if err != nil {
		return name
	}
	return absolute
}

// resolveUnlessName is resolve for a text that may instead name something elsewhere, such as a model on a hub.
func (o origin) resolveUnlessName(text string) string {
	path := o.resolve(text)
	if _, err := os.Stat(path); err == nil || strings.HasPrefix(text, ".") || strings.HasPrefix(text, "~/") {
		return path
	}
	return text
}

// resolveWord makes a word of a command absolute if it names a file. A program's bare name is
// left for the PATH, as in a shell.
func (o origin) resolveWord(word string, program bool) string {
	if program {
		if strings.ContainsAny(word, `/\`) {
			return o.resolve(word)
		}
		return word
	}
	if info, err := os.Stat(o.resolve(word)); err == nil && !info.IsDir() {
		return o.resolve(word)
	}
	return word
}
