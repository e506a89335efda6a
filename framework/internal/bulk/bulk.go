// Package bulk answers a stream of utterances on every core, and writes the answers in order.
package bulk

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	chunkLines = 256
	// bufferBytes holds the longest text that may be parsed, several times over.
	bufferBytes = 256 << 10
)

// Job says how to answer and print.
type Job struct {
	// Answer appends the output for some requests. If only some fail, the error is a host.Failures.
	Answer  func(ctx context.Context, dst []byte, requests []host.Request) ([]byte, error)
	Context nlu.Context
	// Shard and Shards, if set, keep only the lines whose index leaves that remainder.
	Shard, Shards int
	// Failed hears, in order, of each input that could not be parsed.
	Failed func(error)
}

// chunk is a run of inputs and, once done is closed, their output.
type chunk struct {
	requests []host.Request
	// numbers has each input's place, counting from 1.
	numbers  []int
	output   *[]byte
	failures host.Failures
	err      error
	done     chan struct{}
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Texts parses the given texts.
func (j *Job) Texts(ctx context.Context, texts []string, w io.Writer) error {
	c := &chunk{done: make(chan struct{})}
	for i, text := range texts {
		c.requests, c.numbers = append(c.requests, host.Request{Text: text, Context: j.Context}), append(c.numbers, i+1)
	}
	j.parse(ctx, c)
	return j.write(c, "text", w)
}

// Lines parses each line of r. It answers what it has whenever r pauses, so that another program
// can write a line and wait for the answer.
func (j *Job) Lines(ctx context.Context, r io.Reader, w io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	chunks := make(chan *chunk, runtime.GOMAXPROCS(0))
	var readErr error
	go func() {
		defer close(chunks)
		readErr = j.read(r, func(c *chunk) bool {
			select {
			case chunks <- c:
			case <-ctx.Done():
				return false
			}
			if len(c.requests) > 1 {
				go j.parse(ctx, c)
				return true
			}
			// The writer of a lone line is waiting for its answer. Reading on would hold up the answer instead,
			// since Go takes a while to notice that a read has blocked a core.
			j.parse(ctx, c)
			runtime.Gosched()
			return true
		})
	}()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case c, more := <-chunks:
			if !more {
				return readErr
			}
			<-c.done
			if err := j.write(c, "line", w); err != nil {
				return err
			}
		}
	}
}

func (j *Job) read(r io.Reader, send func(*chunk) bool) error {
	in := bufio.NewReaderSize(r, bufferBytes)
	// The decoder waits for three bytes, which would stall the answer to a shorter first line.
	if first, _ := in.Peek(1); len(first) == 1 && first[0] >= 0xEF {
		in = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), bufferBytes)
	}
	for number := 0; ; {
		c := &chunk{
			requests: make([]host.Request, 0, chunkLines), numbers: make([]int, 0, chunkLines), done: make(chan struct{}),
		}
		var err error
		for err == nil && len(c.requests) < chunkLines && (len(c.requests) == 0 || hasLine(in)) {
			var line string
			line, err = readLine(in)
			if err != nil && line == "" {
				break
			}
			number++
			if j.Shards == 0 || (number-1)%j.Shards == j.Shard {
				line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
				c.requests, c.numbers = append(c.requests, host.Request{Text: line, Context: j.Context}), append(c.numbers, number)
			}
		}
		if len(c.requests) > 0 && !send(c) || errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("cannot read the input: %w", err)
		}
	}
}

func hasLine(in *bufio.Reader) bool {
	waiting, _ := in.Peek(in.Buffered())
	return bytes.IndexByte(waiting, '\n') >= 0
}

// readLine keeps only the start of a line that is far past the limit, which is enough to refuse it.
func readLine(in *bufio.Reader) (string, error) {
	part, err := in.ReadSlice('\n')
	line := string(part)
	if errors.Is(err, bufio.ErrBufferFull) {
		line = nlu.Slice(line, 0, nlu.MaxTextLength+1)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = in.ReadSlice('\n')
	}
	return line, err
}

func (j *Job) parse(ctx context.Context, c *chunk) {
	defer close(c.done)
	c.output = buffers.Get().(*[]byte)
	out, err := j.Answer(ctx, (*c.output)[:0], c.requests)
	*c.output = out
	if !errors.As(err, &c.failures) {
		c.err = err
	}
}

// Each makes a Job's Answer from a function that answers a batch, and one that appends an answer's output.
func Each[T any](
	batch func(context.Context, []host.Request) ([]T, error), format func(dst []byte, answer *T, failure error) []byte,
) func(context.Context, []byte, []host.Request) ([]byte, error) {
	return func(ctx context.Context, dst []byte, requests []host.Request) ([]byte, error) {
		answers, err := batch(ctx, requests)
		failures, _ := errors.AsType[host.Failures](err)
		for i := range answers {
			dst = format(dst, &answers[i], failures.Of(i))
		}
		return dst, err
	}
}

func (j *Job) write(c *chunk, unit string, w io.Writer) error {
	if c.err != nil {
		return c.err
	}
	defer buffers.Put(c.output)
	for _, failure := range c.failures {
		j.Failed(fmt.Errorf("%s %d: %w", unit, c.numbers[failure.Index], failure.Err))
	}
	_, err := w.Write(*c.output)
	return err
}
