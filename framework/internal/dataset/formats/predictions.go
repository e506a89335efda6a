package formats

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
)

// UnsureSuffix ends the name of the file of guesses that `label` leaves for review.
const UnsureSuffix = ".unsure.csv"

// LabelsHeading opens the training data that `label` writes. The Checksum of the rest of that file
// and of the guesses follow on its line, and tell whether somebody has edited either.
const LabelsHeading = "# Machine-labelled by nluhost label, and not reviewed. Checksums:"

// Checksum ignores line ends, which Git may change.
func Checksum(content []byte) string {
	sum := sha256.Sum256(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
	return fmt.Sprintf("%x", sum[:6])
}

func isUnsure(name string) bool { return strings.HasSuffix(strings.ToLower(name), UnsureSuffix) }

// reviewedWhole reports whether a file of guesses is accepted in its rows that have no "accepted"
// cell: it is if it was named outright, and has been edited since `label` wrote it.
func reviewedWhole(f *File, content []byte) bool {
	if f.InFolder || !f.onDisk || f.raw {
		return false
	}
	for _, extension := range []string{".yml", ".yaml"} {
		labels, _ := readFile(f.Name[:len(f.Name)-len(UnsureSuffix)] + extension)
		if heading, _, _ := bytes.Cut(labels, []byte("\n")); bytes.Contains(heading, []byte(LabelsHeading)) {
			return !bytes.Contains(heading, []byte(Checksum(content)))
		}
	}
	return false
}

// awaitsReview reports whether a row's labels are a model's, or await a verdict, and are not accepted.
func (rows *rowReader) awaitsReview(r *row) bool {
	if r.ranks[acceptedColumn] == 0 {
		return rows.guesses || r.predicted || !blank(r.cells[answerColumn])
	}
	switch verdict := strings.ToLower(strings.TrimSpace(r.cells[acceptedColumn])); {
	case slices.Contains([]string{"yes", "y", "true", "1", "1.0", "x", "ok"}, verdict):
		return false
	case !rows.raw && !slices.Contains([]string{"", "no", "n", "false", "0", "0.0"}, verdict):
		rows.Fail(r.line, `%s"accepted" is %s; write yes or no, or leave it empty`, r.prefix(), diag.Quote(verdict))
	}
	return true
}

// reportUnaccepted says what was left out for want of review.
func (rows *rowReader) reportUnaccepted() {
	const how = `correct a row and mark it: "accepted": true in JSON, or yes in a table's column "accepted"`
	left := rows.unaccepted
	switch {
	case left.Count == 0, len(rows.Fatal) > 0, rows.InFolder && isUnsure(rows.Name): // That is where `label` puts it.
	case len(rows.Splits) > 0:
		rows.Warn(left.At.Line, "left out %s that nobody has accepted, from this one on; to use one, %s",
			diag.Counted(left.Count, "row"), how)
	default:
		rows.foreign(left.At.Line, "its labels are a model's predictions, and nobody has accepted any; "+how+
			". `nluhost discover` and `nluhost label` take the file as it is")
	}
}
