package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/nluhost/nluhost/framework/internal/terminal"
	"github.com/nluhost/nluhost/framework/sdk"
)

const (
	barWidth    = 30
	barInterval = 80 * time.Millisecond
)

// console writes results to standard output, and everything else to standard error.
type console struct {
	out   io.Writer
	quiet bool

	mu          sync.Mutex
	interactive bool
	bar         *progressbar.ProgressBar
	task        string
}

func newConsole() *console {
	return &console{out: os.Stdout, interactive: term.IsTerminal(int(os.Stderr.Fd()))}
}

// note prints a remark, unless --quiet is set.
func (c *console) note(message string) {
	if !c.quiet {
		c.say(message)
	}
}

func (c *console) say(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearBar()
	fmt.Fprintln(os.Stderr, terminal.Lines(message))
}

// report shows a warning, or on a terminal a step of progress.
func (c *console) report(e sdk.Event) {
	if e.Warning != "" {
		c.say("warning: " + e.Warning)
		return
	}
	if c.quiet || !c.interactive || e.Total <= 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar == nil || c.task != e.Task {
		c.clearBar()
		c.task = e.Task
		c.bar = progressbar.NewOptions(e.Total,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(terminal.Line(e.Task)),
			progressbar.OptionSetWidth(barWidth), progressbar.OptionThrottle(barInterval))
	}
	if e.Done >= e.Total {
		c.clearBar()
		return
	}
	c.bar.ChangeMax(e.Total)
	_ = c.bar.Set(e.Done) // a bar that cannot be drawn is no reason to stop
}

// endProgress takes the bar off the screen, so that a result can be printed.
func (c *console) endProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearBar()
}

func (c *console) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}

// printJSON prints a result on one line.
func (c *console) printJSON(result any) error {
	c.endProgress()
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return err
	}
	_, err := c.out.Write(terminal.EscapeJSON(line.Bytes(), 0))
	return err
}

// printTable prints rows in aligned columns.
func (c *console) printTable(rows ...[]string) error {
	c.endProgress()
	return writeTable(c.out, rows)
}

func writeTable(w io.Writer, rows [][]string) error {
	var aligned, trimmed bytes.Buffer
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = terminal.Line(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // a buffer takes every write
	for line := range bytes.Lines(aligned.Bytes()) {
		trimmed.Write(bytes.TrimRight(line, " \n"))
		trimmed.WriteByte('\n')
	}
	_, err := trimmed.WriteTo(w)
	return err
}

// percent shows a share as people read scores.
func percent(share float64) string { return fmt.Sprintf("%.2f", 100*share) }
