package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const phoneWidth = 360

// visible is texts for the elements that are shown.
func (t *tab) visible(selector string) []string {
	GinkgoHelper()
	return evaluate[[]string](t, fmt.Sprintf(
		"[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent.trim())", selector))
}

// shows waits until one element is shown, with a text that matches.
func (t *tab) shows(selector string, text OmegaMatcher) {
	GinkgoHelper()
	Eventually(t.visible, patience).WithArguments(selector).Should(HaveExactElements(text))
}

// retype replaces the playground's text, and waits for its answer.
func (t *tab) retype(text string) {
	GinkgoHelper()
	evaluate[string](t, `document.getElementById("text").value = ""`)
	t.do(chromedp.SendKeys("#text", text))
	t.shows("#sentence", Equal(text))
}

var _ = Describe("The playground", func() {
	It("highlights slots and ranks intents, and keeps markup as text", func() {
		s := serve("-m", travelModel())
		page := browse(s.url + "/ui/")
		text := `🎁 <img src=x onerror="document.title='run'"> book a flight from Boston to Denver`
		page.do(chromedp.SendKeys("#text", text))
		Eventually(page.texts, patience).WithArguments("#sentence").Should(Equal([]string{text}))
		Expect(page.texts("mark")).To(ContainElements("Boston", "Denver"))
		Expect(page.texts("#ranking td:first-child")[0]).To(Equal("book_flight"))
		Expect(page.texts("#answer img")).To(BeEmpty())
		Expect(evaluate[string](page, "document.title")).To(Equal("nluhost playground"))
		Expect(page.visible("#ranked th, #found th")).
			To(Equal([]string{"Intent", "Confidence", "Slot", "Value", "Confidence"}))
		Expect(evaluate[string](page, `document.querySelector("meter").ariaLabel`)).To(Equal("Confidence of book_flight"))
		page.retype("Cheapest fare from Tacoma to Orlando on Friday?")
		Expect(page.fits(800)).To(BeTrue())
		page.screenshot("playground")
		Expect(page.fits(phoneWidth)).To(BeTrue())
		Expect(page.requested()).To(HaveEach(HavePrefix(s.url)))
		Expect(page.errors()).To(BeEmpty())
	})

	It("shows the words that drove the intent, and each request of a message", func() {
		page := browse(serve("-m", travelModel()).url + "/ui")
		text := "book a flight from Boston to Denver"
		page.retype(text)
		Expect(page.visible("#explained")).To(Equal([]string{"book_flight"}))
		Expect(page.visible("#words bdi")).To(Equal(strings.Fields(text)))
		Expect(page.visible("#words li:not(.against)")).To(ContainElement(MatchRegexp(`^flight[1-9]\d*%$`)))
		Expect(page.visible("#requests")).To(BeEmpty())

		page.retype("🎁 " + text + " and what is the weather in Oslo tomorrow")
		Expect(page.visible("#segments td:nth-child(2)")).To(Equal([]string{"book_flight", "ask_weather"}))
		Expect(page.visible("#segments tr:last-child mark")).To(Equal([]string{"Oslo", "tomorrow"}))
		page.screenshot("playground-segments-wide")
		Expect(page.fits(phoneWidth)).To(BeTrue())
		page.screenshot("playground-segments")
		Expect(page.errors()).To(BeEmpty())
	})

	It("asks for the token when the server has one, and then offers its models", func() {
		s := serve("-m", "bank="+sureOf("pay"), "-m", "shop="+sureOf("buy"), mockPlugin(), "--token", "t")
		page := browse(s.url + "/ui")
		page.do(chromedp.SendKeys("#text", "a"), chromedp.WaitVisible("#token"), chromedp.SendKeys("#token", "t"))
		page.shows("#intent", Equal("pay"))
		Expect(page.texts("#model option")).To(Equal([]string{"bank", "shop"}))
		page.do(chromedp.SendKeys("#model", "s"))
		page.shows("#intent", Equal("buy"))

		By("naming a fallback's best guess and threshold")
		s.expect(200, "PUT", "/model/fallback?token=t&model=shop", `{"intents": {"buy": 0.75}}`)
		page.do(chromedp.SendKeys("#text", kb.Enter))
		page.shows("#reason", Equal("The best guess is buy at 0.60, under its threshold of 0.75."))
		Expect(page.fits(phoneWidth)).To(BeTrue())
		page.screenshot("playground-fallback")

		By("recovering by itself when the model is back")
		s.expect(204, "DELETE", "/model?token=t&model=shop", "")
		page.do(chromedp.SendKeys("#text", "b"))
		page.shows("#error", ContainSubstring("no model is loaded"))
		Expect(page.visible("#answer")).To(BeEmpty())
		s.expect(204, "PUT", "/model?token=t&model=shop", `{"model_file": "model.nlu"}`)
		page.shows("#sentence", Equal("ab"))
		Expect(page.visible("#error")).To(BeEmpty())
	})

	It("never leaves an old answer under new text, whatever a proxy does", func() {
		address, err := url.Parse(serve("-m", train(mockArgs()...), mockPlugin()).url)
		Expect(err).NotTo(HaveOccurred())
		var fault atomic.Pointer[http.HandlerFunc]
		forward := http.StripPrefix("/nlu", httputil.NewSingleHostReverseProxy(address))
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if f := fault.Load(); f != nil {
				(*f)(w, r)
			} else {
				forward.ServeHTTP(w, r)
			}
		}))
		DeferCleanup(proxy.Close)
		answers := func(status int, body string) http.HandlerFunc {
			return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
		}
		page := browse(proxy.URL + "/nlu/ui")
		for i, c := range []struct {
			fault       http.HandlerFunc
			where, what string
		}{
			{answers(502, `{"error": "no upstream"}`), "#error", "502: no upstream"},
			{answers(504, "<h1>Gateway Timeout</h1>"), "#error", "504"},
			{answers(200, `{"login": "required"}`), "#error", "did not come from nluhost"},
			{answers(403, "null"), "#error", "403"},
			{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "#error", "did not answer"},
			{func(_ http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				<-r.Context().Done()
			}, "#waiting", "Waiting"},
		} {
			fault.Store(&c.fault)
			page.do(chromedp.SendKeys("#text", "a"))
			page.shows(c.where, ContainSubstring(c.what))
			Expect(page.visible("#answer")).To(BeEmpty())
			fault.Store(nil)
			page.do(chromedp.SendKeys("#text", kb.Enter))
			page.shows("#sentence", Equal(strings.Repeat("a", i+1)))
			Expect(page.visible("#error, #waiting, #picker")).To(BeEmpty())
		}
	})

	It("gives values their unit and zone, and puts intervals in words", func() {
		model := train("--data", write("nlu.yml", teaBot), "--set", "taggers.values.kinds=all",
			"--set", "taggers.values.timezone=Asia/Tokyo")
		page := browse(serve("-m", model).url + "/ui")
		page.retype("15 euros; under $20; 72°F; 20%; 90 minutes; 16 May 2030; 17 May 2030 from 2pm to 5pm")
		Expect(page.visible("#slots td:nth-child(2)")).To(HaveExactElements(
			"15 EUR", "up to $20", "72 °F", "20%", "90 minutes", "2030-05-16 UTC+09:00",
			MatchRegexp(`^from 2030-05-17 14:00 until 2030-05-17 1[78]:00 UTC\+09:00$`)))
		Expect(page.fits(phoneWidth)).To(BeTrue())
		page.screenshot("playground-values")
	})

	It("keeps each label with its words in mixed directions, and fits a phone with long names", func() {
		long := strings.Repeat("a_very_long_name_", 4)
		page := browse(serve("-m", long[:60]+"="+travelModel(), "-m", "b="+sureOf(long), mockPlugin()).url + "/ui")
		page.retype("مرحبا book a flight from القاهرة to دبي tomorrow")
		Expect(len(page.visible("#sentence mark"))).To(BeNumerically(">", 1))
		Expect(evaluate[string](page, `document.getElementById("sentence").dir`)).To(Equal("ltr"))
		for _, width := range []int64{1200, phoneWidth} {
			Expect(page.fits(width)).To(BeTrue())
			// A mark that the change of direction has split has several boxes, and its label is in the last.
			Expect(evaluate[[]int](page, `[...document.querySelectorAll("#sentence mark")].map(
				mark => mark.getClientRects().length)`)).To(HaveEach(1))
			page.screenshot(fmt.Sprint("playground-directions-", width))
		}
		page.do(chromedp.SendKeys("#model", "b"))
		page.retype("A" + strings.Repeat("a", 60))
		Expect(page.visible("#intent")).To(Equal([]string{long}))
		Expect(page.fits(phoneWidth)).To(BeTrue())
		page.screenshot("playground-long")
	})
})
