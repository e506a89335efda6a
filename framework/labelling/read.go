package labelling

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/redact"
)

// ReadOptions says how to read logs. The zero value suits most.
type ReadOptions struct {
	// TextColumn and Speaker are as in host.LogOptions.
	TextColumn, Speaker string
	// KeepPersonalData leaves e-mail addresses, phone numbers, card numbers and IBANs as they are.
	KeepPersonalData bool
	// KeepColumns keeps the logs' other columns, for the file of doubts that Label leaves.
	KeepColumns bool
}

// Read reads logs. It replaces their personal data at once, so nothing that is made from them can hold any.
// The same logs always get the same stand-ins.
func Read(ctx context.Context, h *host.Host, c *host.Config, options ReadOptions, paths ...string) (Logs, error) {
	l := Logs{Host: h, Config: c, columns: map[string][]host.Cell{}}
	reading := host.LogOptions{TextColumn: options.TextColumn, Speaker: options.Speaker}
	if options.KeepColumns {
		reading.Row = func(text string, others []host.Cell) {
			if key := strings.TrimSpace(text); l.columns[key] == nil {
				l.columns[key] = others
			}
		}
	}
	var err error
	l.Data, err = h.LogData(ctx, reading, paths...)
	if err == nil && !options.KeepPersonalData {
		l.standIns = redact.NewSeries()
		err = l.redact(ctx)
	}
	return l, err
}

func (l Logs) redact(ctx context.Context) error {
	changed := 0
	for i, example := range l.Data.Examples {
		if err := ctx.Err(); err != nil {
			return err
		}
		l.Data.Examples[i] = l.standIns.Example(example)
		if text := l.Data.Examples[i].Text; text != example.Text {
			changed++
			l.columns[strings.TrimSpace(text)] = l.columns[strings.TrimSpace(example.Text)]
		}
	}
	if changed > 0 && l.Host.Note != nil {
		l.Host.Note(fmt.Sprintf("Replaced personal data in %s by made-up data; --keep-personal-data keeps it",
			diag.Counted(changed, "utterance")))
	}
	return nil
}

// columnsOf returns the other columns of the first row that has a text, without their personal data.
func (l Logs) columnsOf(text string) []host.Cell {
	cells := slices.Clone(l.columns[text])
	for i := range cells {
		if l.standIns != nil {
			cells[i].Value = l.standIns.Text(cells[i].Value)
		}
	}
	return cells
}
