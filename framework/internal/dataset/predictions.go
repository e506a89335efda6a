package dataset

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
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
func (f *file) reviewedWhole(content []byte) bool {
	if f.inFolder || !f.onDisk || f.raw {
		return false
	}
	for _, extension := range []string{".yml", ".yaml"} {
		labels, _ := readFile(f.name[:len(f.name)-len(UnsureSuffix)] + extension)
		if heading, _, _ := bytes.Cut(labels, []byte("\n")); bytes.Contains(heading, []byte(LabelsHeading)) {
			return !bytes.Contains(heading, []byte(Checksum(content)))
		}
	}
	return false
}

// awaitsReview reports whether a row's labels are a model's, or await a verdict, and are not accepted.
func (f *file) awaitsReview(r *row) bool {
	if r.ranks[acceptedColumn] == 0 {
		return f.guesses || r.predicted || !blank(r.cells[answerColumn])
	}
	switch verdict := strings.ToLower(strings.TrimSpace(r.cells[acceptedColumn])); {
	case slices.Contains([]string{"yes", "y", "true", "1", "1.0", "x", "ok"}, verdict):
		return false
	case !f.raw && !slices.Contains([]string{"", "no", "n", "false", "0", "0.0"}, verdict):
		f.fail(r.line, `%s"accepted" is %s; write yes or no, or leave it empty`, r.prefix(), quote(verdict))
	}
	return true
}

// reportUnaccepted says what was left out for want of review.
func (f *file) reportUnaccepted() {
	const how = `correct a row and mark it: "accepted": true in JSON, or yes in a table's column "accepted"`
	left := f.unaccepted
	switch {
	case left.count == 0, len(f.fatal) > 0, f.inFolder && isUnsure(f.name): // That is where `label` puts it.
	case len(f.splits) > 0:
		f.warn(left.at.Line, "left out %s that nobody has accepted, from this one on; to use one, %s",
			counted(left.count, "row"), how)
	default:
		f.foreign(left.at.Line, "its labels are a model's predictions, and nobody has accepted any; "+how+
			". `nluhost discover` and `nluhost label` take the file as it is")
	}
}
