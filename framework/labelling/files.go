package labelling

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// ErrEdited marks the refusal to replace a file that may hold a person's work.
var ErrEdited = errors.New("has been edited, or is not from label")

// UnsurePath returns where the doubts go that belong to the training data at path.
func UnsurePath(path string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + formats.UnsureSuffix
}

// Save writes the sure labels to path as Rasa YAML, and the doubts as CSV to its UnsurePath.
// Without force it replaces only what it wrote itself.
func (l *Labels) Save(path string, force bool, report sdk.Reporter) error {
	doubts := make([]nlu.Example, len(l.Unsure))
	for i := range doubts {
		doubts[i] = l.Unsure[i].example()
	}
	var sure, unsure bytes.Buffer
	marked := formats.WriteOptions{Metadata: map[string]string{"labelled_by": "machine"}}
	lost, err := formats.Write(&sure, formats.RasaYAML, &nlu.Dataset{Examples: l.Sure}, marked)
	if err != nil {
		return err
	}
	for _, problem := range lost {
		report.Warn(problem.String())
	}
	forReview := formats.WriteOptions{ForReview: true, Beside: l.besideDoubts()}
	if _, err := formats.Write(&unsure, formats.CSV, &nlu.Dataset{Examples: doubts}, forReview); err != nil {
		return err
	}
	if !force {
		heading, oldSure, _ := bytes.Cut(content(path), []byte("\n"))
		ours := func(old []byte) bool { return bytes.Contains(heading, []byte(formats.Checksum(old))) }
		if len(heading)+len(oldSure) > 0 && !ours(oldSure) {
			return fmt.Errorf("%s %w", path, ErrEdited)
		}
		if old := content(UnsurePath(path)); len(old) > 0 && !ours(old) && !bytes.Equal(old, unsure.Bytes()) {
			return fmt.Errorf("%s %w", UnsurePath(path), ErrEdited)
		}
	}
	heading := fmt.Appendln(nil, formats.LabelsHeading, formats.Checksum(sure.Bytes()), formats.Checksum(unsure.Bytes()))
	return files.WriteAll(
		files.Output{Path: path, Fill: files.Bytes(append(heading, sure.Bytes()...))},
		files.Output{Path: UnsurePath(path), Fill: files.Bytes(unsure.Bytes())})
}

// besideDoubts returns the columns that stand beside each doubt's text and guess, under their names.
func (l *Labels) besideDoubts() [][]string {
	const mostColumns = 50
	names, places := []string{"confidence", "count"}, map[string]int{}
	for _, doubt := range l.Unsure {
		for _, cell := range doubt.columns {
			if _, ok := places[cell.Column]; ok || len(names) == mostColumns {
				continue
			}
			name := cell.Column
			for formats.IsKnownColumn(name) || slices.Contains(names, name) {
				name = "log_" + name
			}
			places[cell.Column], names = len(names), append(names, name)
		}
	}
	rows := [][]string{names}
	for _, doubt := range l.Unsure {
		row := make([]string, len(names))
		if doubt.Guess != "" {
			row[0] = fmt.Sprintf("%.2f", doubt.Confidence)
		}
		row[1] = strconv.Itoa(doubt.Times)
		for _, cell := range doubt.columns {
			if place, ok := places[cell.Column]; ok {
				row[place] = cell.Value
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// content returns what a regular file holds. One that cannot be read is taken to hold something.
func content(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	held, err := os.ReadFile(path)
	if err != nil {
		return []byte(err.Error())
	}
	return held
}
