package e2e

import (
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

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
		page.screenshot("playground")
		Expect(page.fits(360)).To(BeTrue())
		Expect(page.requested()).To(HaveEach(HavePrefix(s.url)))
		Expect(page.errors()).To(BeEmpty())
	})

	It("asks for the token when the server has one", func() {
		page := browse(serve("-m", train(mockArgs()...), mockPlugin(), "--token", "t").url + "/ui")
		page.do(chromedp.SendKeys("#text", "a"), chromedp.WaitVisible("#token"), chromedp.SendKeys("#token", "t"))
		Eventually(page.texts, patience).WithArguments("#intent").Should(Equal([]string{"mock"}))
	})
})
