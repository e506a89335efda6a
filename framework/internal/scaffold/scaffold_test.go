package scaffold

import (
	"bytes"
	"testing"
)

func TestTheProgramHoldsAllOfEachSDK(t *testing.T) {
	for _, language := range []string{Go, Python} {
		p := Plugin{Kind: "tagger", Name: "acme", Executable: "nluhost-plugin-acme", Language: language}
		embedded, err := p.files()
		if err != nil {
			t.Fatalf("%v; add it to source.go, at the top of the clone", err)
		}
		p.Checkout = "../../.."
		cloned, err := p.files()
		if err != nil {
			t.Fatal(err)
		}
		for name, content := range cloned {
			if got, ok := embedded[name]; !ok || !bytes.Equal(got, content) {
				t.Errorf("%s is not as in the clone; add it to source.go, at the top of the clone", name)
			}
		}
	}
}
