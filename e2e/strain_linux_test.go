package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// limited runs the binary under a shell's ulimit.
func limited(limit string, args ...string) *exec.Cmd {
	cmd := exec.Command("sh", append([]string{"-c", "ulimit " + limit + `; exec "$@"`, "sh", binary}, args...)...)
	cmd.Dir = root
	return cmd
}

var _ = Describe("Under strain", func() {
	It("a model runs where no file may be as large as its parts", func() {
		args := []string{"parse", "--json", "-m", travelModel(), "book a flight from Boston to Denver"}
		Expect(finish(limited("-f 1", args...)).ok().stdout).To(Equal(run(args...).stdout))
	})

	// A limit on file size fails a write in its middle, as a full disk does.
	DescribeTable("a write that fails says so, and keeps the old file", func(line string) {
		dir := GinkgoT().TempDir()
		args := strings.Fields(strings.NewReplacer("DIR", dir, "MODEL", travelModel()).Replace(line))
		run(args...)
		before := contents(dir)
		r := finish(limited("-f 1", args...))
		Expect(r.status).To(Equal(1))
		Expect(r.stderr).To(And(ContainSubstring("cannot write "+dir), ContainSubstring("file too large")))
		Expect(contents(dir)).To(Equal(before))
	},
		func(line string) string { return line },
		Entry(nil, "train --data examples/travel -o DIR/bot.nlu"),
		Entry(nil, "data convert examples/travel -o DIR/rows.csv"),
		Entry(nil, "eval -m MODEL --data examples/travel --report DIR"),
		Entry(nil, "test examples/travel/suite.yaml -m MODEL --junit DIR/junit.xml"),
		Entry(nil, "discover --data examples/travel --report DIR/patterns.html --frames DIR/frames.yaml --force"),
		Entry(nil, "label --frames examples/travel-frames.yaml --data examples/travel -o DIR/nlu.yml"),
	)

	It("a split whose last file does not fit leaves both old files", func() {
		dir := GinkgoT().TempDir()
		split := []string{"data", "split", "examples/travel", "--to", "jsonl", "--test", "0.95", "-o", dir}
		run(split...)
		before := contents(dir)
		r := finish(limited("-f 40", append(split, "--seed", "2")...))
		Expect(r.stderr).To(ContainSubstring("test.jsonl: file too large"))
		Expect(contents(dir)).To(Equal(before))
	})

	DescribeTable("an input with no end is refused", func(cause, line string) {
		pipe := filepath.Join(GinkgoT().TempDir(), "pipe")
		Expect(syscall.Mkfifo(pipe, 0o600)).To(Succeed())
		Expect(try(strings.Fields(strings.ReplaceAll(line, "PIPE", pipe))...).stderr).To(ContainSubstring(cause))
	},
		EntryDescription("%[2]s"),
		Entry(nil, "at most 16 MiB", "train -c /dev/zero -o PIPE.nlu"),
		Entry(nil, "at most 16 MiB", "test /dev/zero"),
		Entry(nil, "not a file", "parse -m PIPE hello"),
	)

	It("parse fails when its output is full", func() {
		cmd := exec.Command("sh", "-c", `exec "$@" >/dev/full`, "sh", binary, "parse", "-m", travelModel(), "hello")
		r := finish(cmd)
		Expect(r.status).To(Equal(1))
		Expect(r.stderr).To(ContainSubstring("no space left"))
	})

	It("a kill in the middle of a write keeps the old file", func() {
		model := write("model.nlu", "the old model")
		host := launch(command(append([]string{"train", "-o", model}, mockArgs("padding=300000000")...)...))
		Eventually(func() (written int64) {
			entries, _ := os.ReadDir(filepath.Dir(model))
			for _, entry := range entries {
				if info, err := entry.Info(); err == nil {
					written += info.Size()
				}
			}
			return written
		}, patience, "1ms").Should(BeNumerically(">", 1000))
		host.Kill().Wait(patience)
		// The kill may, rarely, come after the rename.
		if read(model) != "the old model" {
			Expect(parse(model, mockPlugin(), "a")[0].Intent.Name).To(Equal("mock"))
		}
	})

	It("two trainings to one path leave one whole model", func() {
		model := filepath.Join(GinkgoT().TempDir(), "model.nlu")
		var hosts []*gexec.Session
		for _, name := range []string{"a", "b"} {
			hosts = append(hosts,
				launch(command(append([]string{"train", "-o", model}, mockArgs("intent="+name, "padding=30000000")...)...)))
		}
		for _, host := range hosts {
			Expect(host.Wait(patience).ExitCode()).To(BeZero())
		}
		Expect(parse(model, mockPlugin(), "a")[0].Intent.Name).To(BeElementOf("a", "b"))
		Expect(os.ReadDir(filepath.Dir(model))).To(HaveLen(1))
	})

	It("a read-only folder is refused before any training", func() {
		dir, err := os.MkdirTemp("", "read-only")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { _, _ = os.Chmod(dir, 0o755), os.RemoveAll(dir) })
		data, executable := writeIn(dir, "nlu.yml", teaBot), filepath.Join(dir, "nluhost")
		copyFile(binary, executable)
		Expect(os.Chmod(executable, 0o755)).To(Succeed())
		Expect(os.Chmod(dir, 0o555)).To(Succeed())
		cmd := exec.Command(executable, "train", "--data", data, "-o", "bot.nlu")
		cmd.Dir = dir
		if os.Geteuid() == 0 {
			// Root may write anywhere.
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		r := finish(cmd)
		Expect(r.status).To(Equal(1))
		Expect(r.stderr).To(ContainSubstring("cannot write bot.nlu: permission denied"))
	})

	// The files are sparse, and far larger than the cap.
	DescribeTable("input past a limit is refused within 1 GiB of memory", func(name, line, message string) {
		if strings.Contains(os.Getenv("GOFLAGS"), "-race") {
			Skip("the race detector needs more memory than the cap")
		}
		huge := write(name, "")
		Expect(os.Truncate(huge, 3<<30)).To(Succeed())
		cmd := limited(fmt.Sprint("-d ", 1<<20),
			strings.Fields(strings.NewReplacer("HUGE", huge, "OUT", huge+".yml", "MODEL", travelModel()).Replace(line))...)
		input, err := os.Open(huge)
		Expect(err).NotTo(HaveOccurred())
		defer input.Close()
		cmd.Stdin = input
		r := finish(cmd)
		Expect(r.status).To(Equal(1))
		Expect(r.stderr).To(ContainSubstring(message))
	},
		Entry("data", "nlu.yml", "train --data HUGE -o OUT", "512 MiB"),
		Entry("logs", "logs.txt", "discover --data HUGE", "512 MiB"),
		Entry("a config", "config.yaml", "train -c HUGE -o OUT", "16 MiB"),
		Entry("a suite", "suite.yaml", "test HUGE", "16 MiB"),
		Entry("frames", "frames.yaml", "label --frames HUGE --data examples/travel -o OUT", "16 MiB"),
		Entry("a model", "model.nlu", "parse -m HUGE hello", "not a whole nluhost model"),
		Entry("a line to parse", "line.txt", "parse -m MODEL", "10000 characters"),
	)
})
