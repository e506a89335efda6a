package pretrained

import "testing"

func TestNamesThatWantAPrefix(t *testing.T) {
	for name, want := range map[string]bool{
		"intfloat/e5-small-v2": true, "intfloat/multilingual-e5-base": true, "/models/E5_large": true,
		English: false, "/tmp/3fe5-small/encoder": false,
	} {
		if e5.MatchString(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
