package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/nluhost/nluhost/framework/sdk"
)

// console writes results to standard output, and everything else to standard error.
type console struct {
	out   io.Writer
	quiet bool

	mu       sync.Mutex
	terminal bool
	bar      *progressbar.ProgressBar
	task     string
}

func newConsole() *console {
	return &console{out: os.Stdout, terminal: term.IsTerminal(int(os.Stderr.Fd()))}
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
	fmt.Fprintln(os.Stderr, printableLines(message))
}

// report shows a warning, or on a terminal a step of progress.
func (c *console) report(e sdk.Event) {
	if e.Warning != "" {
		c.say("warning: " + e.Warning)
		return
	}
	if c.quiet || !c.terminal || e.Total <= 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar == nil || c.task != e.Task {
		c.clearBar()
		c.task = e.Task
		c.bar = progressbar.NewOptions(e.Total,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(printable(e.Task)),
			progressbar.OptionSetWidth(30), progressbar.OptionThrottle(80*time.Millisecond))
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
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// printTable prints rows in aligned columns.
func (c *console) printTable(rows ...[]string) error {
	c.endProgress()
	return writeTable(c.out, rows)
}

func writeTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for len(row) > 0 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// printable keeps users' text from moving the cursor or breaking a table.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	return strings.Join(lines, "\n")
}

// percent shows a share as people read scores.
func percent(share float64) string { return fmt.Sprintf("%.2f", 100*share) }
