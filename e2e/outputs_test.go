package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// contents maps every file under a folder to what it holds.
func contents(dir string) map[string]string {
	GinkgoHelper()
	files := map[string]string{}
	Expect(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = read(path)
		}
		return err
	})).To(Succeed())
	return files
}

var _ = Describe("A command's outputs", func() {
	var dir string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		Expect(os.CopyFS(filepath.Join(dir, "bot"), os.DirFS(filepath.Join(root, "examples/travel")))).To(Succeed())
		copyFile(travelModel(), filepath.Join(dir, "bot.nlu"))
		writeIn(dir, "base.yaml", "seed: 2\n")
		writeIn(dir, "cities.txt", "Oslo\nRome\n")
		writeIn(dir, "config.yaml",
			"extends: base.yaml\nfeaturizers:\n  names: {plugin: featurizer-external-lib, lists: {city: [cities.txt]}}\n")
		writeIn(dir, "results/scores.json", `[{"text": "a flight to nowhere", "intent": "book_flight"}]`)
		Expect(os.MkdirAll(filepath.Join(dir, "split/test.yml"), 0o755)).To(Succeed())
		writeIn(dir, "split/train.yml", "the earlier split")
	})

	DescribeTable("are refused, and nothing changes", func(cause, line string) {
		before := contents(dir)
		cmd := command(strings.Fields(line)...)
		cmd.Dir = dir
		r := finish(cmd)
		Expect(r.status).NotTo(BeZero())
		Expect(r.stderr).To(ContainSubstring(cause))
		Expect(contents(dir)).To(Equal(before))
	},
		EntryDescription("%[2]s"),
		Entry(nil, "also an input", "train --data bot -o bot/data/nlu.yml"),
		Entry(nil, "also an input", "train --data bot -o bot/tests/../domain.yml"),
		Entry(nil, "also an input", "train -c config.yaml --data bot -o base.yaml"),
		Entry(nil, "also an input", "train -c config.yaml --data bot -o cities.txt"),
		Entry(nil, "also an input", "discover --data bot --report bot/data/nlu.yml"),
		Entry(nil, "also an input", "discover --data bot -m bot.nlu --report ./bot.nlu"),
		Entry(nil, "also an input", "data convert bot -o bot/domain.yml"),
		Entry(nil, "also an input", "eval -m bot.nlu --data results/scores.json --report results"),
		Entry(nil, "may be an input", "test bot/suite.yaml --junit bot/tests/nlu.yml"),
		Entry(nil, "the same file", "discover --data bot --report new.svg --picture bot/../new.svg"),
		Entry(nil, "it is a folder", "data split bot/data/nlu.yml -o split"),
	)
})
