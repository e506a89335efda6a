//go:build ruleguard

// Package lint holds the project's own rules, which golangci-lint runs through gocritic.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

// hiddenAssignment keeps work out of an if's header, where a reader expects only the test.
func hiddenAssignment(m dsl.Matcher) {
	const message = "an if's header may only declare what it tests; put this statement on a line of its own"
	m.Match(
		`if $init; $_ { $*_ }`,
		`if $init; $_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
	).
		Where(!m["init"].Text.Matches(`^[\w, ]+:=`)).
		Report(message)
	m.Match(
		`if $a := $_; $test { $*_ }`,
		`if $a := $_; $test { $*_ } else { $*_ }`,
		`if $a := $_; $test { $*_ } else if $*_ { $*_ }`,
		`if $a := $_; $test { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`if $a := $_; $test { $*_ } else if $*_ { $*_ } else if $*_ { $*_ }`,
		`if $a := $_; $test { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`if $a := $_; $test { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ }`,
		`if $a := $_; $test { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
	).
		Where(!m["test"].Contains(`$a`)).
		Report(message)
	m.Match(
		`if $a, $b := $*_; $test { $*_ }`,
		`if $a, $b := $*_; $test { $*_ } else { $*_ }`,
		`if $a, $b := $*_; $test { $*_ } else if $*_ { $*_ }`,
		`if $a, $b := $*_; $test { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`if $a, $b := $*_; $test { $*_ } else if $*_ { $*_ } else if $*_ { $*_ }`,
		`if $a, $b := $*_; $test { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`if $a, $b := $*_; $test { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ }`,
		`if $a, $b := $*_; $test { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
	).
		Where(!m["test"].Contains(`$a`) && !m["test"].Contains(`$b`)).
		Report(message)
}
