// Package yamlpos is the one YAML reader, for data, configs, suites and frames files. Its nodes know their
// lines, and its scalars keep their source text, so that `no` and `007` stay names.
package yamlpos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Error is a mistake that ends the reading of a file.
type Error struct {
	Line    int
	Message string
}

// In gives the error as "file:line: message".
func (e *Error) In(file string) error {
	return fmt.Errorf("%s: %s", nlu.Source{File: file, Line: e.Line}, e.Message)
}

// Parser holds what differs between kinds of file. The zero value is ready to use.
type Parser struct {
	// Advice follows a syntax error whose cause is not known.
	Advice string
	// Explain, if set, may word a syntax error, given the lines up to it. It returns "" to pass.
	Explain func(lines []string) string
	// Rewrite, if set, may change a document before its aliases are expanded, so it meets no node twice.
	Rewrite func(root *yaml.Node)
	// NodeBytes is about what the caller keeps of a node beyond its text, which counts against the limit
	// on aliases. Zero suits a caller that builds a Go value of each.
	NodeBytes int
}

// Documents yields each document of a text, whose root is its Content[0], with its aliases replaced by
// what they stand for. An error is the last thing yielded, and the end of ctx causes one.
func (p Parser) Documents(ctx context.Context, text string) iter.Seq2[*yaml.Node, *Error] {
	return func(yield func(*yaml.Node, *Error) bool) {
		text := parsable(text)
		budget := aliasBudget{nodeBytes: cmp.Or(p.NodeBytes, valueBytes), sizes: map[*yaml.Node]int{}}
		for decoder := newDecoder(ctx, text); ; {
			document := new(yaml.Node)
			if err := decoder.Decode(document); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(nil, p.syntaxError(ctx, text, err))
				return
			}
			if p.Rewrite != nil {
				p.Rewrite(document.Content[0])
			}
			if err := budget.expand(document); err != nil {
				yield(nil, err)
				return
			}
			if !yield(document, nil) {
				return
			}
		}
	}
}

func newDecoder(ctx context.Context, text string) *yaml.Decoder {
	return yaml.NewDecoder(cancellable{ctx, strings.NewReader(text)})
}

// cancellable is a reader that fails once its context ends, which stops a library in mid-file.
type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}
