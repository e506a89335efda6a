package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nluhost/nluhost/framework/labelling/review"
)

// follow runs a page's commands in a copy of the examples, with no network, and has a person work on each review.
// It returns the folder, and the answer to the page's first curl.
func follow(page string, person func(reviewing)) (dir string, answer frame) {
	GinkgoHelper()
	dir = GinkgoT().TempDir()
	Expect(os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(root, "examples")))).To(Succeed())
	var server *service
	for _, block := range regexp.MustCompile("(?s)```sh\r?\n(.*?)```").FindAllStringSubmatch(read("../docs/"+page), -1) {
		for line := range strings.Lines(strings.ReplaceAll(block[1], "builtin:pretrained", "builtin:default")) {
			By(line)
			words := regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`).FindAllString(line, -1)
			for i := range words {
				words[i] = strings.Trim(words[i], `"'`)
			}
			cmd := offline(words[1:]...)
			cmd.Dir = dir
			switch {
			case words[0] == "cp":
				copyFile(filepath.Join(dir, words[1]), filepath.Join(dir, words[2]))
			case words[0] == "curl":
				Expect(words[1:3]).To(Equal([]string{"localhost:5005/model/parse", "-d"}))
				got := server.parse(words[3])
				if answer.Text == "" {
					answer = got
				}
			case words[1] == "serve":
				cmd.Args = append(cmd.Args, "--addr", "127.0.0.1:0")
				server = serveWith(cmd)
			case words[1] == "review" && !slices.Contains(words, "--simulate"):
				if server != nil {
					// A server that has stopped has written all of its log.
					server.Terminate().Wait(patience)
				}
				r := reviewWith(cmd)
				person(r)
				r.stop()
			default:
				Expect(words[0]).To(Equal("nluhost"))
				finish(cmd).ok()
			}
		}
	}
	return dir, answer
}

var _ = Describe("The tutorial", func() {
	It("leads from a log to a served model and on to its next week, even with no network", func() {
		week := 0
		dir, answer := follow("tutorial.md", func(r reviewing) {
			Expect(r.log()).To(ContainSubstring("compared by spelling"))
			week++
			if week == 1 {
				r.work(15)
			} else {
				r.label(review.Label{Text: r.lines("queue")[0].Text, Intent: "pets"})
			}
		})
		Expect(answer.Intent.Name).To(Equal("book_flight"))
		Expect(answer.slots()).To(ContainElements(MatchRegexp("^city:from .* Oslo"), MatchRegexp("^city:to .* Tbilisi")))
		Expect(examplesBy(filepath.Join(dir, "data", "nlu.yml"))["person"]).To(
			And(HaveLen(151), ContainElement(MatchRegexp("^pets: .*parrot"))))
	})
})
