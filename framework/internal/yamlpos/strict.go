package yamlpos

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/nlu"
)

// maxReported keeps the message for a wholly broken file short.
const maxReported = 50

// Strict reads maps in which every key counts, and gathers a file's mistakes to report them together.
type Strict struct {
	File string
	// AnyCase lets "Name" stand for the key "name".
	AnyCase bool
	// RepeatAdvice, if set, follows the complaint about a repeated key.
	RepeatAdvice string

	reported []Error
	count    int
}

// At gives a node's place.
func (s *Strict) At(node *yaml.Node) nlu.Source { return nlu.Source{File: s.File, Line: node.Line} }

// Fail records a mistake at a node.
func (s *Strict) Fail(node *yaml.Node, format string, args ...any) {
	s.count++
	if s.count <= maxReported {
		s.reported = append(s.reported, Error{node.Line, fmt.Sprintf(format, args...)})
	}
}

// Mistakes counts those so far, so that a caller can keep quiet about what follows from one.
func (s *Strict) Mistakes() int { return s.count }

// Err has a line for each mistake, in the file's order, or is nil.
func (s *Strict) Err() error {
	slices.SortStableFunc(s.reported, func(a, b Error) int { return a.Line - b.Line })
	var errs []error
	for _, mistake := range s.reported {
		errs = append(errs, mistake.In(s.File))
	}
	return errors.Join(errs...)
}

// Entries is Pairs for a node that must be a map with no key twice. What names the node in messages.
func (s *Strict) Entries(node *yaml.Node, what string) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node.Kind != yaml.MappingNode {
			s.Fail(node, `%s must be a map, with a "key: value" on each line`, what)
		}
		lines := map[string]int{}
		for key, value := range Pairs(node) {
			if line, repeated := lines[s.name(key)]; repeated {
				advice := cmp.Or(s.RepeatAdvice, "keep one")
				s.Fail(key, "%q is already given on line %d; %s", key.Value, line, advice)
				continue
			}
			lines[s.name(key)] = key.Line
			if !yield(key, value) {
				return
			}
		}
	}
}

// Fields is Entries for a map that may have only the given keys. It yields each by its name among those.
func (s *Strict) Fields(node *yaml.Node, what string, keys ...string) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		if node.Kind != yaml.MappingNode {
			s.Fail(node, `%s must be a map, with a "key: value" on each line; its keys are %s`,
				what, strings.Join(keys, ", "))
			return
		}
		for key, value := range s.Entries(node, what) {
			if name := s.name(key); !slices.Contains(keys, name) {
				s.Fail(key, "unknown key %q in %s; %s", key.Value, what, suggest.Hint(key.Value, keys))
			} else if !yield(name, value) {
				return
			}
		}
	}
}

func (s *Strict) name(key *yaml.Node) string {
	if s.AnyCase {
		return KeyName(key)
	}
	return key.Value
}
