package supervisor

import (
	"io"
	"strings"
	"sync"
)

const (
	tailBytes = 64 << 10
	tailLines = 12
	lineBytes = 300
)

// tail keeps the end of what a plugin prints, to show when it fails.
type tail struct {
	mu   sync.Mutex
	text []byte
	echo io.Writer
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.echo != nil {
		_, _ = t.echo.Write(p)
	}
	t.text = append(t.text, p...)
	if len(t.text) > 2*tailBytes {
		t.text = append(t.text[:0], t.text[len(t.text)-tailBytes:]...)
	}
	return len(p), nil
}

// lastWords returns the lines worth showing, ready to follow a message.
func (t *tail) lastWords() string {
	t.mu.Lock()
	text := strings.TrimSpace(string(t.text))
	t.mu.Unlock()
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	from := max(0, len(lines)-tailLines)
	// A Go program's cause of death comes before its long stack dump.
	for i, line := range lines {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			from = i
		}
	}
	words := "; its last words:"
	for _, line := range lines[from:min(from+tailLines, len(lines))] {
		words += "\n    " + strings.ToValidUTF8(line[:min(len(line), lineBytes)], "")
	}
	return words
}
