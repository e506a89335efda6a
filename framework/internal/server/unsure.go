package server

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"github.com/nluhost/nluhost/framework/internal/redact"
	"github.com/nluhost/nluhost/framework/internal/terminal"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	// DefaultUnsure is the confidence below which an answer is logged as unsure, unless the user says otherwise.
	DefaultUnsure = 0.8
	// unsureRate is how many bytes of text are redacted in a second, which keeps that to a part of one core.
	unsureRate  = 128 << 10
	unsureBurst = 4 * unsureRate
	// What an entry, and each of its parts, take in memory beyond their text.
	entryBytes, tokenBytes, slotBytes, intentBytes = 256, 48, 320, 24
)

// unsureLog appends the answers that are worth a person's look to a file, with their personal data replaced.
type unsureLog struct {
	below   float64
	backlog *backlog[unsureEntry]
	lines   *prometheus.CounterVec
	warn    func(string)

	// These are the writer's own.
	file    *lineFile
	pace    *rate.Limiter
	life    context.Context
	failing bool
}

type unsureEntry struct {
	frame            nlu.Frame
	time             time.Time
	model, messageID string
}

func newUnsureLog(s *Server) (*unsureLog, error) {
	file, err := openLines(s.UnsureFile)
	if err != nil {
		return nil, fmt.Errorf("--log-unsure: %w", err)
	}
	l := &unsureLog{
		below: s.UnsureBelow, lines: s.metrics.unsure, warn: s.Host.Report.Warn,
		file: file, pace: rate.NewLimiter(unsureRate, unsureBurst), life: s.life,
	}
	for _, result := range []string{"written", "dropped", "failed"} {
		l.lines.WithLabelValues(result)
	}
	l.backlog = newBacklog(l.write, func() {
		l.warn("the log of unsure answers has fallen behind; answers are left out until it catches up")
	})
	return l, nil
}

// consider logs a fallback, or an intent under the log's confidence.
func (l *unsureLog) consider(a answered, m *served) {
	f := a.frame
	if f.Intent.Name == "" || f.Intent.Name != nlu.Fallback && f.Intent.Confidence >= l.below {
		return
	}
	// Only what is redacted is copied. The frame's own slices may be parts of a whole batch's.
	entry := unsureEntry{nlu.Frame{
		Text: f.Text, Intent: f.Intent, Retrieval: f.Retrieval,
		Tokens: slices.Clone(f.Tokens), Ranking: slices.Clone(f.Ranking), Slots: slices.Clone(f.Slots),
	}, time.Now(), m.title(a.by), a.messageID}
	bytes := entryBytes + len(f.Text) + len(a.messageID) +
		tokenBytes*len(f.Tokens) + slotBytes*len(f.Slots) + intentBytes*len(f.Ranking)
	if !l.backlog.add(entry, bytes) {
		l.lines.WithLabelValues("dropped").Inc()
	}
}

func (l *unsureLog) write(entries []unsureEntry) {
	var line []byte
	for i := range entries {
		// A stopping server does not wait.
		_ = l.pace.WaitN(l.life, min(len(entries[i].frame.Text), unsureBurst))
		line = entries[i].appendLine(line[:0])
		entries[i] = unsureEntry{}
		err := l.file.append(line)
		if err == nil {
			l.lines.WithLabelValues("written").Inc()
		} else {
			l.lines.WithLabelValues("failed").Inc()
		}
		if err != nil && !l.failing {
			l.warn(fmt.Sprintf("%v; unsure answers are left out of the log until it can be written", err))
		}
		l.failing = err != nil
	}
}

func (l *unsureLog) close() {
	if l.backlog.close() {
		l.file.close()
	}
}

func (e *unsureEntry) appendLine(dst []byte) []byte {
	redactFrame(&e.frame)
	extra := struct {
		Time      string  `json:"time"`
		Model     string  `json:"model"`
		MessageID *string `json:"message_id"`
	}{Time: e.time.UTC().Format("2006-01-02T15:04:05.000Z"), Model: e.model}
	if e.messageID != "" {
		extra.MessageID = new(redactID(e.messageID))
	}
	keys, _ := json.Marshal(extra) // strings always encode
	dst = e.frame.AppendJSON(dst)
	dst[len(dst)-1] = ','
	return append(terminal.EscapeJSON(append(dst, keys[1:]...), len(dst)), '\n')
}

func redactFrame(f *nlu.Frame) {
	spans := make([]nlu.Span, len(f.Slots))
	for i := range f.Slots {
		spans[i] = f.Slots[i].Span
	}
	f.Text, spans = redact.Spans(f.Text, spans)
	for i := range f.Slots {
		f.Slots[i].Span = spans[i]
	}
}

// redactID changes only an id that is plainly an address or a phone number, as Rasa Core's may be. Any other
// must still match the caller's own records.
func redactID(id string) string {
	if strings.ContainsAny(id, "@+") {
		return redact.Text(id)
	}
	return id
}
