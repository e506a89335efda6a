package suite

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

// Rows lays a result out for a terminal: the scores, the utterances that failed or changed, and a
// last line that sums it up. A row of one cell is a line of its own.
func (r *Result) Rows() [][]string {
	var scores, failed [][]string
	for _, c := range r.Checks {
		switch {
		case c.Kind == kindUtterance && !c.Passed:
			failed = append(failed, []string{fmt.Sprintf("FAIL  %s: %s", c.Place, c.Name)}, []string{"      " + c.Message})
		case c.Kind == kindUtterance:
		case c.Passed:
			scores = append(scores, []string{"ok", c.Name, c.Message})
		default:
			scores = append(scores, []string{"FAIL", c.Name, fmt.Sprintf("%s (%s)", c.Message, c.Place)})
		}
	}
	var rows [][]string
	for _, block := range [][][]string{
		scores, failed, changeRows("Broken", "", r.Broken), changeRows("Fixed", "before: ", r.Fixed),
	} {
		if len(block) > 0 {
			rows = append(append(rows, block...), nil)
		}
	}
	if r.Wrote != "" {
		rows = append(rows, []string{"Wrote the baseline " + r.Wrote})
	} else if r.Unsaved > 0 {
		rows = append(rows, []string{
			fmt.Sprintf("Texts that are not in the baseline: %d. Add them with --update-baseline.", r.Unsaved),
		})
	}
	verdict := "PASS"
	if !r.Passed {
		verdict = "FAIL"
	}
	return append(rows, []string{
		fmt.Sprintf("%s: %d of %d checks passed", verdict, len(r.Checks)-r.Failures, len(r.Checks)),
	})
}

func changeRows(title, prefix string, changes []Change) (rows [][]string) {
	if len(changes) > 0 {
		rows = append(rows, []string{fmt.Sprintf("%s since the baseline (%d):", title, len(changes))})
	}
	for _, c := range changes {
		rows = append(rows, []string{fmt.Sprintf("  %s: %s", c.Place, c.Text)}, []string{"      " + prefix + c.Fault})
	}
	return rows
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     string      `xml:"time,attr,omitempty"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string      `xml:"classname,attr"`
	Name    string      `xml:"name,attr"`
	File    string      `xml:"file,attr"`
	Line    int         `xml:"line,attr,omitempty"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// WriteJUnit writes a test case for each check.
func (r *Result) WriteJUnit(w io.Writer) error {
	var output strings.Builder
	for _, row := range r.Rows() {
		fmt.Fprintln(&output, strings.Join(row, "  "))
	}
	s := junitSuite{
		Name: r.Suite, Tests: len(r.Checks), Failures: r.Failures, Time: fmt.Sprintf("%.3f", r.Seconds),
		Output: output.String(),
	}
	// CI services show only one of several cases with the same name.
	seen := map[[2]string]int{}
	for _, c := range r.Checks {
		test, key := junitCase{Class: c.Kind, Name: c.Name, File: c.File, Line: c.Line}, [2]string{c.Kind, c.Name}
		seen[key]++
		if seen[key] > 1 {
			test.Name += fmt.Sprintf(" (%d)", seen[key])
		}
		if !c.Passed {
			test.Failure = &junitFault{c.Message, fmt.Sprintf("%s: %s", c.Place, c.Message)}
		}
		s.Cases = append(s.Cases, test)
	}
	return s.write(w)
}

// WriteJUnitError reports a suite that could not be run, so that CI does not show an older result.
func WriteJUnitError(w io.Writer, path string, cause error) error {
	first, _, _ := strings.Cut(cause.Error(), "\n")
	test := junitCase{Class: "suite", Name: path, File: path, Error: &junitFault{first, cause.Error()}}
	return junitSuite{Name: path, Tests: 1, Errors: 1, Cases: []junitCase{test}}.write(w)
}

func (s junitSuite) write(w io.Writer) error {
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: s}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
