// Package suite runs regression suites: files that say what a model must keep getting right.
package suite

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/dataset/corpora"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/yamlpos"
	"github.com/nluhost/nluhost/framework/nlu"
)

// mostFileSize is the largest suite file. Long lists of utterances belong in test data.
const mostFileSize = 16 << 20

// Suite is a suite file that has been read and found sound. Its paths count from the working folder.
type Suite struct {
	path          string
	model, config string
	train, test   []string
	context       nlu.Context

	utterances       []utterance
	floors, ceilings []limit
	baseline         *baselineRule
}

// baselineRule says how far a model may fall behind the answers saved in a file.
type baselineRule struct {
	at    nlu.Source
	file  string
	drops []limit
	// mostBroken is negative where any number of utterances may break.
	mostBroken int
}

// Read reads a suite file. The error lists every mistake in it, each with its line.
func Read(path string) (*Suite, error) {
	content, err := files.Read(path, mostFileSize)
	if errors.Is(err, files.ErrTooLarge) {
		err = fmt.Errorf("a suite may hold at most %d MiB; move its utterances to test data", mostFileSize>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the suite %s: %w", path, err)
	}
	return parse(path, content)
}

func parse(path string, content []byte) (*Suite, error) {
	text, err := files.Text(path, content)
	if err != nil {
		return nil, err
	}
	s, r := &Suite{path: path}, &reader{yamlpos.Strict{File: path}}
	parser := yamlpos.Parser{Advice: `check the indentation; a text that starts with "[" or holds ": " needs quotes`}
	read := false
	for document, err := range parser.Documents(context.Background(), text) {
		if err != nil {
			return nil, err.In(path)
		}
		switch root := document.Content[0]; {
		case yamlpos.IsNull(root):
		case read:
			r.Fail(root, "a suite is one YAML document; remove the --- above this line")
		default:
			read = true
			s.read(r, root)
		}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	if len(s.utterances)+len(s.floors)+len(s.ceilings) == 0 && s.baseline == nil {
		return nil, fmt.Errorf("%s: the suite checks nothing; add utterances, floors or a baseline", path)
	}
	return s, nil
}

func (s *Suite) read(r *reader, root *yaml.Node) {
	var model *yaml.Node
	r.fields(root, "a suite", fields{
		"model":  func(n *yaml.Node) { model, s.model = n, s.locate(r.text(n, "model")) },
		"config": func(n *yaml.Node) { s.config = s.locate(r.text(n, "config")) },
		"data": func(n *yaml.Node) {
			r.fields(n, "data", fields{
				"train": func(n *yaml.Node) { s.train = s.locateAll(r, n, "data.train") },
				"test":  func(n *yaml.Node) { s.test = s.locateAll(r, n, "data.test") },
			})
		},
		"reference_time": func(n *yaml.Node) {
			var err error
			s.context.Now, err = time.Parse(time.RFC3339, n.Value)
			if err != nil {
				r.Fail(n, "write reference_time like 2030-05-15T20:00:00Z")
			}
		},
		"timezone": func(n *yaml.Node) { s.context.Zone = r.text(n, "timezone") },
		"floors":   func(n *yaml.Node) { s.floors = r.limits(n, "floors") },
		"ceilings": func(n *yaml.Node) { s.ceilings = r.limits(n, "ceilings") },
		"baseline": func(n *yaml.Node) { s.readBaseline(r, n) },
		"utterances": func(n *yaml.Node) {
			if n.Kind != yaml.SequenceNode || len(n.Content) == 0 {
				r.Fail(n, `utterances must be a list whose items start with "- text:"`)
				return
			}
			for _, item := range n.Content {
				s.utterances = append(s.utterances, r.utterance(item))
			}
		},
	})
	if model != nil && len(s.train) > 0 {
		r.Fail(model, "a suite either loads a model or trains one; remove model or data.train")
	}
}

func (s *Suite) readBaseline(r *reader, node *yaml.Node) {
	rule := &baselineRule{at: r.At(node), mostBroken: -1}
	s.baseline = rule
	file := func(n *yaml.Node) { rule.file = s.locate(r.text(n, "baseline.file")) }
	limited, before := false, r.Mistakes()
	if node.Kind == yaml.ScalarNode {
		file(node)
	} else {
		r.fields(node, "baseline", fields{
			"file": file,
			"max_drop": func(n *yaml.Node) {
				limited = true
				if n.Kind == yaml.MappingNode {
					rule.drops = r.limits(n, "baseline.max_drop")
				} else {
					rule.drops = []limit{{at: r.At(n), value: r.share(n, "baseline.max_drop")}}
				}
			},
			"max_broken": func(n *yaml.Node) {
				limited = true
				if n.Tag != "!!int" || n.Decode(&rule.mostBroken) != nil || rule.mostBroken < 0 {
					r.Fail(n, "baseline.max_broken must be a number of utterances, such as 0")
				}
			},
		})
	}
	if rule.file == "" && r.Mistakes() == before {
		r.Fail(node, "the baseline needs a file, such as file: baseline.json")
	}
	if !limited {
		rule.drops = []limit{{at: rule.at}}
	}
}

// locate makes a path count from the suite's folder.
func (s *Suite) locate(name string) string {
	if name == "" || filepath.IsAbs(name) || corpora.IsName(name) || strings.HasPrefix(name, "builtin:") {
		return name
	}
	return filepath.Join(filepath.Dir(s.path), name)
}

func (s *Suite) locateAll(r *reader, node *yaml.Node, what string) (paths []string) {
	for _, item := range oneOrMore(node) {
		paths = append(paths, s.locate(r.text(item, what)))
	}
	return paths
}
