package hub

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nluhost/nluhost/framework/sdk"
)

func TestWritesPythonsLayout(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("symbolic links need a privilege")
	}
	h := startHub(t)
	dir, _ := fetch(t, request(model), newCommit)
	want := []string{
		".no_exist/" + newCommit + "/modules.json",
		"blobs/" + gitHashOf("new"), "blobs/" + gitHashOf("mean"), "blobs/" + sha256Of(weightsContent),
		"refs/main",
		"snapshots/" + newCommit + "/" + pooling, "snapshots/" + newCommit + "/" + config,
		"snapshots/" + newCommit + "/" + weights,
	}
	slices.Sort(want)
	if diff := cmp.Diff(want, h.files()); diff != "" || dir != h.path("snapshots", newCommit) {
		t.Errorf("got %s, and the files differ by %s", dir, diff)
	}
	if target, _ := os.Readlink(filepath.Join(dir, pooling)); target != "../../../blobs/"+gitHashOf("mean") {
		t.Errorf("the link leads to %q", target)
	}
	if ref, _ := os.ReadFile(h.path("refs", "main")); string(ref) != newCommit { // Python would keep a newline
		t.Errorf("the ref is %q", ref)
	}
}

func TestDownloadsNothingThatPythonHas(t *testing.T) {
	for name, record := range map[string][2]string{
		"hf_hub_download":   {".no_exist/" + newCommit + "/modules.json", ""},
		"snapshot_download": {"trees/" + newCommit + ".json", `{"files": {"config.json": {"size": 3}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			h := startHub(t)
			for file, content := range contents[newCommit] {
				write(t, h.path("snapshots", newCommit, file), content)
			}
			write(t, h.path("refs", "main"), newCommit)
			write(t, h.path(record[0]), record[1])
			if _, events := fetch(t, request(model), newCommit); len(events) > 0 {
				t.Errorf("reported %v", events)
			}
			h.expect(t, 1, anyRequest) // has the branch moved?
			fetch(t, request(model+"@"+newCommit), newCommit)
			h.expect(t, 0, anyRequest)
		})
	}
}

func TestFindsTheCacheAsPythonDoes(t *testing.T) {
	startHub(t)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("HF_HOME", "")
	for _, c := range []struct{ variable, value, want string }{ // each outranks those before it
		{"XDG_CACHE_HOME", "", ".cache/huggingface/hub"},
		{"XDG_CACHE_HOME", home + "/xdg", "xdg/huggingface/hub"},
		{"HF_HOME", "~/hf", "hf/hub"},
		{"HUGGINGFACE_HUB_CACHE", "$HOME/older", "older"},
		{"HF_HUB_CACHE", home + "/newer", "newer"},
	} {
		t.Setenv(c.variable, c.value)
		dir, _ := fetch(t, Request{Name: model, Required: []string{config}}, newCommit)
		if want := filepath.Join(home, c.want, modelFolder, "snapshots", newCommit); dir != want {
			t.Errorf("with %s=%s got %s, want %s", c.variable, c.value, dir, want)
		}
	}
}

func TestWithoutSymbolicLinks(t *testing.T) {
	h := startHub(t)
	fetch(t, request(model+"@v1"), oldCommit)
	t.Setenv("HF_HUB_DISABLE_SYMLINKS", "1")
	dir, _ := fetch(t, request(model), newCommit)
	for file := range contents[newCommit] {
		if info, err := os.Lstat(filepath.Join(dir, file)); err != nil || !info.Mode().IsRegular() {
			t.Errorf("%s is not a regular file (%v)", file, err)
		}
	}
	h.take(anyRequest)
	fetch(t, request(model+"@"+oldCommit), oldCommit)
	h.expect(t, 0, anyRequest)
}

// TestChildProcess is the other process of the tests below. It prints its tasks.
func TestChildProcess(t *testing.T) {
	if os.Getenv("HUB_TEST_CHILD") == "" {
		t.Skip("other tests run this")
	}
	if _, err := Fetch(t.Context(), request(model), func(e sdk.Event) { fmt.Println(e.Done, e.Task) }); err != nil {
		t.Fatal(err)
	}
}

// startChild returns once the child has printed a line that starts with prefix.
func startChild(t *testing.T, prefix string) *exec.Cmd {
	t.Helper()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestChildProcess$")
	child.Env = append(os.Environ(), "HUB_TEST_CHILD=1", "HF_HUB_DOWNLOAD_TIMEOUT=600")
	output, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), prefix) {
			return child
		}
	}
	t.Fatalf("the child ended (%v) without printing %q", child.Wait(), prefix)
	return nil
}

// stallHalfWay holds back the second half of the weights until the channel that it returns is closed.
func stallHalfWay(h *fakeHub) chan<- struct{} {
	release := make(chan struct{})
	h.interceptWeights(func(w http.ResponseWriter, r *http.Request) bool {
		sendPart(w, r, len(weightsContent)/2)
		select {
		case <-release:
			fmt.Fprint(w, weightsContent[len(weightsContent)/2:])
		case <-r.Context().Done():
		}
		return true
	})
	return release
}

func TestTwoProcessesDownloadOnce(t *testing.T) {
	h := startHub(t)
	release := stallHalfWay(h)
	first := startChild(t, "49 downloading")
	second := startChild(t, "0 waiting for another download of "+model)
	close(release)
	for _, child := range []*exec.Cmd{first, second} {
		if err := child.Wait(); err != nil {
			t.Error(err)
		}
	}
	fetch(t, request(model), newCommit)
	h.expect(t, len(contents[newCommit]), isDownload)
}

func TestGoesOnAfterAKilledProcess(t *testing.T) {
	h := startHub(t)
	stallHalfWay(h)
	child := startChild(t, "49 downloading")
	if err := child.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = child.Wait()
	if exists(h.path("snapshots", newCommit, weights)) || exists(h.path("blobs", sha256Of(weightsContent))) {
		t.Error("half of the weights pass for the whole")
	}
	h.intercept(nil)
	h.take(anyRequest)
	fetch(t, request(model), newCommit)
	h.expect(t, 1, func(r *http.Request) bool { return isStorage(r) && r.Header.Get("Range") != "" })
}
