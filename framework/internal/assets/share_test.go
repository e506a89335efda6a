package assets

import "testing"

func TestOneContentHasOneFileWhateverAModelClaims(t *testing.T) {
	share := func(b Blob, want string) *File {
		t.Helper()
		f, err := Share(b)
		if err != nil {
			t.Fatal(err)
		}
		if content, err := f.Blob().Bytes(); err != nil || string(content) != want {
			t.Fatalf("got %q, %v; want %q", content, err, want)
		}
		return f
	}
	honest := Of([]byte("weights"))
	liar := share(inMemory(honest.Hash, []byte("poison!")), "poison!")
	first, second := share(honest, "weights"), share(honest, "weights")
	if first != second || first == liar {
		t.Error("the two honest blobs, and only they, should share a file")
	}
	liar.Release()
	first.Release()
	if _, err := second.Blob().Bytes(); err != nil {
		t.Errorf("the file did not outlast its first user: %v", err)
	}
	second.Release()
	if _, err := second.Blob().Bytes(); err == nil || len(shared.files) > 0 {
		t.Error("the file outlasted its last user")
	}
}
