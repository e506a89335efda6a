package state

import (
	"strings"
	"testing"
)

func TestRoundTripAndDamage(t *testing.T) {
	data, err := Pack(3, []string{"head"}, []byte("one"), nil)
	if err != nil {
		t.Fatal(err)
	}
	var header []string
	var one, two []byte
	err = Unpack(data, 3, &header, &one, &two)
	if err != nil || header[0] != "head" || string(one) != "one" || len(two) != 0 {
		t.Fatalf("got %v, %q, %q, %v", header, one, two, err)
	}
	if err := Unpack(data, 2, &header, &one, &two); err == nil || !strings.Contains(err.Error(), "format 3") {
		t.Errorf("another version: got %v", err)
	}
	if err := Unpack(data, 4, &header, &one, &two); err != nil {
		t.Errorf("an earlier version: got %v", err)
	}
	for n := range data {
		if Unpack(data[:n], 3, &header, &one, &two) == nil {
			t.Errorf("the first %d bytes were accepted", n)
		}
	}
	if Unpack(append(data, 0), 3, &header, &one, &two) == nil {
		t.Error("a trailing byte was accepted")
	}
}
