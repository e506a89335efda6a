package sdk

import (
	"errors"
	"reflect"
	"testing"
)

type shared struct {
	Width int `json:"width" help:"How wide." min:"1" max:"9"`
}

type tunable struct {
	shared
	Names  []struct{ A, B int } `json:"names" help:"Some pairs."`
	Loaded string
}

func (t *tunable) Validate() error {
	if t.Width%2 == 0 {
		return errors.Join(&OptionError{"width", "must be odd"}, errors.New("and more"))
	}
	return nil
}

func TestOptionsAreTheFieldsWithHelp(t *testing.T) {
	options := optionsOf(&tunable{shared: shared{Width: 3}})
	d, err := options[0].describe()
	if err != nil || len(options) != 2 || d.Name != "width" || d.Type != "integer" || d.DefaultJson != "3" || *d.Max != 9 {
		t.Errorf("got %v of %d options, %v", d, len(options), err)
	}
}

func TestAListReplacesItsDefaultWhole(t *testing.T) {
	got := &tunable{shared: shared{3}, Names: []struct{ A, B int }{{1, 2}, {3, 4}}}
	if err := configure(got, `{"names": [{"A": 5}], "Loaded": "x"}`); err != nil {
		t.Fatal(err)
	}
	if want := (&tunable{shared: shared{3}, Names: []struct{ A, B int }{{5, 0}}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestProblemsNameTheirOptions(t *testing.T) {
	for options, want := range map[string][]string{
		`{"width": 2}`:                        {"width", ""},
		`{"width": "x", "names": [{"C": 1}]}`: {"width", "names"},
	} {
		var got []string
		for _, problem := range problemsOf(configure(&tunable{}, options)) {
			got = append(got, problem.Option)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q", options, got, want)
		}
	}
}
