package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nluhost/nluhost/framework/labelling/review"
)

// reviewTab is the review page.
type reviewTab struct{ *tab }

func openReview(r reviewing) reviewTab {
	GinkgoHelper()
	t := reviewTab{browse(r.url)}
	t.settle()
	return t
}

func (t reviewTab) settle() {
	GinkgoHelper()
	Eventually(func() string { return evaluate[string](t.tab, "String(document.body.ariaBusy)") }, patience).
		Should(Equal("false"))
}

// press types each of keys, and waits for the page after each.
func (t reviewTab) press(keys ...string) {
	GinkgoHelper()
	for _, key := range keys {
		t.do(chromedp.KeyEvent(key, asOnAKeyboard))
		t.settle()
	}
}

// asOnAKeyboard lets a page keep a key from typing, which chromedp's separate event for the character does not.
func asOnAKeyboard(event *input.DispatchKeyEventParams) {
	if event.Type == kb.KeyChar {
		event.Type, event.Text = kb.KeyUp, ""
	} else if event.Type == kb.KeyDown && len(event.Key) == 1 {
		event.Text = event.Key
	} else if event.Type == kb.KeyDown && event.Key == "Enter" {
		event.Text = kb.Enter
	}
}

// look checks the view at a phone's width and a desk's.
func (t reviewTab) look(name string) {
	GinkgoHelper()
	Expect(t.fits(360)).To(BeTrue(), name)
	t.screenshot("review-" + name + "-phone")
	Expect(t.fits(1100)).To(BeTrue(), name)
	t.screenshot("review-" + name)
}

var _ = Describe("The review page", func() {
	var output string
	BeforeEach(func() { output = filepath.Join(GinkgoT().TempDir(), "nlu.yml") })

	It("is worked from the keyboard alone", func() {
		r := startReview(output, "--data", travelLog)
		page, groups := openReview(r), r.groups()
		Expect(page.texts("h2")).To(Equal([]string{groups[0].Name}))

		By("splitting, merging and undoing")
		page.press("p")
		Expect(page.texts(".groups li")).To(HaveLen(len(groups) + 1))
		page.press("c", kb.Enter)
		Expect(page.texts(".groups li")).To(HaveLen(len(groups)))
		page.press("u", "u", "j", "k")
		Expect(page.texts("h2")).To(Equal([]string{groups[0].Name}))

		By("accepting a group less one line")
		page.press("r", "2", "n", "my intent")
		sample := page.texts(".text")
		Expect(sample).To(HaveLen(12))
		page.look("groups")
		page.press(kb.Enter)
		Expect(page.texts("h2")).To(Equal([]string{groups[1].Name}))
		Expect(r.status().Intents).To(Equal([]review.Intent{{Name: "my_intent", Examples: 11}}))

		By("labelling that line, with a slot of its second and third words")
		page.press("q")
		Expect(page.texts(".text")).To(Equal(sample[1:2]))
		page.press("s", kb.ArrowRight)
		page.do(chromedp.KeyEvent(kb.ArrowRight, chromedp.KeyModifiers(chromedp.ModifierShift)))
		marked := page.texts("mark")
		page.look("slot")
		page.press("thing:to", kb.Enter, "n", "another", kb.Enter)
		r.status()
		Expect(read(output)).To(ContainSubstring(`[%s]{"entity": "thing", "role": "to"}`, marked[0]))
		Expect(sample[1]).To(MatchRegexp(`^\w+ ?` + marked[0]))

		By("taking a guess, undoing that, and completing a name")
		r.work(10)
		r.status()
		page.press("q")
		line, guess := page.texts(".text")[0], page.texts(".guesses [dir]")[0]
		page.look("queue")
		page.press("1")
		Expect(r.line(line).Intent).To(Equal(guess))
		page.press("u")
		Expect(page.texts(".text")).To(Equal([]string{line}))
		page.press("n", "my_", kb.Tab, kb.Enter)
		Expect(r.line(line).Intent).To(Equal("my_intent"))

		By("measuring, searching and renaming")
		page.press("m")
		line = page.texts(".text")[0]
		page.press("o")
		Expect(r.line(line).Intent).To(Equal("nlu_fallback"))
		Eventually(page.texts, patience).WithArguments("#interval").Should(ConsistOf(MatchRegexp(`% to \d+%, on \d+ random`)))
		page.press("/", "umbrella", kb.Enter)
		page.look("search")
		Expect(page.texts(".text")).To(HaveEach(ContainSubstring("umbrella")))
		page.press("i", kb.Tab, "renamed", kb.Enter)
		page.look("intents")
		Expect(r.status().Undo).To(Equal("renaming another to renamed"))
		page.press("d")
		page.look("doubts")
		Expect(page.requested()).To(HaveEach(HavePrefix(r.url)))
		Expect(page.errors()).To(BeEmpty())
	})

	It("marks the text that the mouse selects, and keeps markup as text", func() {
		const markup = `<img src=x onerror="document.title='run'">`
		text := "🎁 " + markup + " مرحبا to القاهرة from New York " + strings.Repeat("x", 80)
		r := startReview(output, "--data", write("log.txt", text+"\n"))
		page := openReview(r)
		page.press("q")
		Expect(page.texts(".text")).To(Equal([]string{text}))
		// From within "New" to within "York": the slot grows to whole words.
		edge := func(part string) []float64 {
			return evaluate[[]float64](page.tab, fmt.Sprintf(`(() => {
				const node = document.querySelector(".text").firstChild, range = new Range();
				range.setStart(node, node.data.indexOf(%q));
				range.setEnd(node, range.startOffset + 1);
				const box = range.getBoundingClientRect();
				return [box.left, box.top + box.height / 2];
			})()`, part))
		}
		from, to := edge("ew Y"), edge("rk x")
		page.do(chromedp.MouseEvent(chromedp.MousePressed, from[0], from[1], chromedp.ButtonLeft, chromedp.ClickCount(1)),
			chromedp.MouseEvent(chromedp.MouseMoved, to[0], to[1], chromedp.ButtonLeft),
			chromedp.MouseEvent(chromedp.MouseReleased, to[0], to[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
		page.press("<b>", kb.Enter, "n", "<img/src=x>")
		Expect(page.texts("mark")).To(Equal([]string{"New York"}))
		page.look("markup")
		page.press(kb.Enter, "i", "/", "york", kb.Enter)
		Expect(page.texts(".text")).To(Equal([]string{text}))
		Expect(page.texts("img, b")).To(BeEmpty())
		Expect(evaluate[string](page.tab, "document.title")).To(Equal("nluhost review"))
		r.status()
		Expect(read(output)).To(ContainSubstring("from [New York](<b>) x"))
		Expect(page.errors()).To(BeEmpty())
	})

	It("says when the output cannot be written, or nluhost has gone", func() {
		r := startReview(output, "--data", travelLog)
		page := openReview(r)
		Expect(os.WriteFile(output, []byte("# mine\n"), 0o644)).To(Succeed())
		page.press("q", "o")
		Eventually(page.texts, patience).WithArguments("#problem").Should(ConsistOf(ContainSubstring("has been edited")))
		Expect(os.Remove(output)).To(Succeed())
		page.press("o")
		Eventually(page.texts, patience).WithArguments("#problem").Should(ConsistOf(""))
		Expect(examplesBy(output)["person"]).To(HaveLen(2))

		line := page.texts(".text")
		r.stop()
		page.press("o")
		Expect(page.texts("#error")).To(ConsistOf(ContainSubstring("does not answer")))
		Expect(page.texts(".text")).To(Equal(line))
	})
})
