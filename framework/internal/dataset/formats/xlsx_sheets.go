package formats

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"
)

const (
	// maxCells counts the empty cells before and between the others too.
	maxCells = 20_000_000
	// maxMerges bounds excelize's comparing of every merged range with every other.
	maxMerges = 50_000
)

var (
	errDamagedWorkbook = errors.New("the workbook is damaged or cut short; open it and save it again as .xlsx")
	errLargeWorkbook   = errors.New("the workbook is over a limit: 512 MiB unpacked, 20 million cells or " +
		"50,000 merged ranges; save its sheets as CSV")
)

// sheet is a worksheet as CSV.
type sheet struct {
	name, csv string
	// starts holds the line on which each row starts, since a cell may have several.
	starts []int
}

func (s sheet) rowAt(line int) int {
	row, _ := slices.BinarySearch(s.starts, line+1)
	return row
}

// book is an open workbook, and how much of the limits its sheets have used.
type book struct {
	*excelize.File
	cells, bytes int
}

// openSheets returns the sheets that are shown and not empty, and the names of the hidden ones.
func openSheets(ctx context.Context, content []byte) (sheets []sheet, hidden []string, err error) {
	defer func() {
		if recover() != nil { // excelize trusts some of a file's indices.
			err = errDamagedWorkbook
		}
	}()
	if unpackedSize(content) > MaxFileSize {
		return nil, nil, errLargeWorkbook
	}
	// With the two limits equal, nothing is unpacked to the disk.
	file, err := excelize.OpenReader(bytes.NewReader(content),
		excelize.Options{UnzipSizeLimit: MaxFileSize, UnzipXMLSizeLimit: MaxFileSize})
	if err != nil || len(file.GetSheetList()) == 0 {
		return nil, nil, errDamagedWorkbook
	}
	defer file.Close()
	b := book{File: file}
	if cell := b.uncalculated(); cell != "" {
		return nil, nil, fmt.Errorf("the formula in cell %s has no saved value; open the workbook, and save it again", cell)
	}
	merges := b.countMerges()
	if merges > maxMerges {
		return nil, nil, errLargeWorkbook
	}
	for _, name := range b.GetSheetList() {
		if shown, _ := b.GetSheetVisible(name); !shown {
			hidden = append(hidden, name)
			continue
		}
		grid, err := b.grid(ctx, name)
		if err == nil && merges > 0 && len(grid) > 0 {
			err = b.fillMerged(name, grid)
		}
		if err != nil {
			return nil, nil, err
		}
		s, err := b.sheetOf(name, grid)
		if err != nil {
			return nil, nil, err
		}
		if s.csv != "" {
			sheets = append(sheets, s)
		}
	}
	return sheets, hidden, nil
}

func (b *book) spend(cells, size int) error {
	b.cells, b.bytes = b.cells+cells, b.bytes+size
	if b.cells > maxCells || b.bytes > MaxFileSize {
		return errLargeWorkbook
	}
	return nil
}

// grid returns a sheet's cells as they are shown.
func (b *book) grid(ctx context.Context, name string) (grid [][]string, err error) {
	rows, err := b.Rows(name)
	if err != nil {
		return nil, errDamagedWorkbook
	}
	for rows.Next() {
		cells, err := rows.Columns()
		if err != nil {
			return nil, errDamagedWorkbook
		}
		if err := cmp.Or(ctx.Err(), b.spend(max(len(cells), 1), 0)); err != nil {
			return nil, err
		}
		grid = append(grid, cells)
	}
	if rows.Close() != nil {
		return nil, errDamagedWorkbook
	}
	return grid, nil
}

// countMerges saves asking for merged cells, for which excelize decodes a whole sheet at once.
func (b *book) countMerges() (n int) {
	b.Pkg.Range(func(_, part any) bool {
		content, _ := part.([]byte)
		n += bytes.Count(content, []byte("mergeCell "))
		return true
	})
	return n
}

// bareFormula matches a cell with a formula and no value. One whose value is an empty text has the type "str".
var bareFormula = sync.OnceValue(func() *regexp.Regexp {
	const formula = `><f[^>]*>[^<]*</f>`
	return regexp.MustCompile(`<c r="(\w+)"(?:[^>]*` + formula + `|(?: s="\d+")?` + formula + `(?:<v ?/>|<v></v>))</c>`)
})

// uncalculated names a cell that a program wrote a formula in and no spreadsheet has saved, which would read as empty.
func (b *book) uncalculated() (cell string) {
	b.Pkg.Range(func(_, part any) bool {
		if content, _ := part.([]byte); bytes.Contains(content, []byte("</f>")) {
			if found := bareFormula().FindSubmatch(content); found != nil {
				cell = string(found[1])
			}
		}
		return cell == ""
	})
	return cell
}

// fillMerged repeats a merged cell in each row that it spans, unless that row is empty.
func (b *book) fillMerged(name string, grid [][]string) error {
	merged, err := b.GetMergeCells(name, true)
	if err != nil {
		return errDamagedWorkbook
	}
	for _, m := range merged {
		column, top, topErr := excelize.CellNameToCoordinates(m.GetStartAxis())
		_, bottom, bottomErr := excelize.CellNameToCoordinates(m.GetEndAxis())
		if topErr != nil || bottomErr != nil || top > len(grid) || column > len(grid[top-1]) {
			continue
		}
		for i := top; i < min(bottom, len(grid)); i++ {
			if len(grid[i]) == 0 {
				continue
			}
			missing := max(column-len(grid[i]), 0)
			if err := b.spend(missing, 0); err != nil {
				return err
			}
			grid[i] = append(grid[i], make([]string, missing)...)
			grid[i][column-1] = grid[top-1][column-1]
		}
	}
	return nil
}

// sheetOf writes a grid without its empty columns, and with every row as wide as the widest.
func (b *book) sheetOf(name string, grid [][]string) (sheet, error) {
	columns := usedColumns(grid)
	s := sheet{name: name}
	if len(columns) == 0 {
		return s, nil
	}
	var text strings.Builder
	out, cells, line := csv.NewWriter(&text), make([]string, len(columns)), 1
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	for _, row := range grid {
		s.starts = append(s.starts, line)
		line++
		if filled(row) == 0 {
			_ = out.Write(nil) // A strings.Builder does not fail.
			continue
		}
		clear(cells)
		size := len(cells)
		for i, column := range columns {
			if column < len(row) {
				cells[i] = lineEnds.Replace(row[column])
				size, line = size+len(cells[i]), line+strings.Count(cells[i], "\n")
			}
		}
		if err := b.spend(0, size); err != nil {
			return s, err
		}
		_ = out.Write(cells)
	}
	out.Flush()
	s.csv = text.String()
	return s, nil
}

func usedColumns(grid [][]string) (columns []int) {
	var used [excelize.MaxColumns]bool
	for _, row := range grid {
		for i, cell := range row {
			if !used[i] && !blank(cell) {
				used[i], columns = true, append(columns, i)
			}
		}
	}
	slices.Sort(columns)
	return columns
}
