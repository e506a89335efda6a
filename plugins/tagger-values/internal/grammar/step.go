package grammar

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

type op uint8

const (
	opMerge    op = iota // Name
	opAdd                // +Name, +12
	opMultiply           // *Name, *100
	opDivide             // /Name, /100
	opStore              // Name>field
	opClock              // Name>hhmm
	opDrop               // Name>_
	opNumber             // n=7
	opPut                // field=7
	opBeside             // (Name)
	opApart              // !Name
	opDoubt              // +doubt
)

// step is one element of a rule.
type step struct {
	op      op
	symbols []symbol
	// consumes is set if the step takes an item, and after if an earlier step of the rule does.
	consumes, optional, after bool
	field                     Field
	constant                  float64
	bounded                   bool
	low, high                 float64
}

func (c *compiler) step(word string) (*step, error) {
	switch {
	case word == "+doubt":
		return &step{op: opDoubt}, nil
	case len(word) > 2 && word[0] == '(' && word[len(word)-1] == ')':
		return &step{op: opBeside, symbols: c.choices(word[1 : len(word)-1])}, nil
	case len(word) > 1 && word[0] == '!':
		return &step{op: opApart, symbols: c.choices(word[1:])}, nil
	}
	if name, value, ok := strings.Cut(word, "="); ok && name != "" {
		return c.assignment(name, value)
	}
	s := c.steps.put(step{})
	if i := strings.IndexByte("+*/", word[0]); i >= 0 && len(word) > 1 && !strings.ContainsAny(word[1:2], "|~?") {
		s.op, word = opAdd+op(i), word[1:]
		if n, err := strconv.ParseFloat(word, 64); err == nil {
			s.constant = n
			return s, nil
		}
	}
	if c.blank {
		s.op = opDrop
	}
	return s, c.match(s, word)
}

// match reads "a|B{low,high}>field?", where all but the choices may be left out.
func (c *compiler) match(s *step, word string) (err error) {
	if len(word) > 1 {
		word, s.optional = strings.CutSuffix(word, "?")
	}
	word, target, stored := strings.Cut(word, ">")
	switch {
	case target == "_":
		s.op = opDrop
	case target == "hhmm":
		s.op = opClock
	case stored:
		s.op = opStore
		s.field, err = fieldNamed(target)
		if err != nil {
			return err
		}
	}
	word, bounds, bounded := strings.Cut(word, "{")
	s.bounded = bounded
	if bounded {
		low, high, _ := strings.Cut(strings.TrimSuffix(bounds, "}"), ",")
		var lowErr error
		s.low, lowErr = strconv.ParseFloat(low, 64)
		s.high, err = strconv.ParseFloat(high, 64)
		if err != nil || lowErr != nil {
			return errors.New("write a range as {1,31}")
		}
	}
	s.symbols, s.consumes = c.choices(word), true
	return nil
}

func (c *compiler) assignment(name, value string) (s *step, err error) {
	s = c.steps.put(step{op: opNumber})
	if name != "n" {
		s.op = opPut
		s.field, err = fieldNamed(name)
		if err != nil {
			return nil, err
		}
	}
	switch s.field {
	case Zone, Feast, Label:
		s.constant, c.names = float64(len(c.names)), append(c.names, value)
	case Unit, Grain, Every:
		s.constant = float64(slices.Index(UnitNames[:], value))
		if s.constant < 0 {
			return nil, fmt.Errorf("the units are %s", strings.Join(UnitNames[:], ", "))
		}
	default:
		s.constant, err = strconv.ParseFloat(value, 64)
		if err != nil || s.op == opPut && !s.field.holds(s.constant) {
			return nil, fmt.Errorf("%s cannot be %s", name, value)
		}
	}
	return s, nil
}

func fieldNamed(name string) (Field, error) {
	for f := range fields {
		if fields[f].name == name {
			return Field(f), nil
		}
	}
	return 0, fmt.Errorf("there is no field %q", name)
}

func (f Field) holds(n float64) bool {
	return fields[f].low <= n && n <= fields[f].high && n == math.Trunc(n)
}
