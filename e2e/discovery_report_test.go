package e2e

import (
	"encoding/xml"
	"image/png"
	"path/filepath"
	"strings"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the discovery report", func() {
	var dir, page string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		page = filepath.Join(dir, "patterns.html")
	})

	It("shows the picture, a card for each pattern and the splits, and asks for nothing else", func() {
		picture := filepath.Join(dir, "picture.png")
		found := discover("--data", "examples/travel", "--dims", "2,5,9", "--report", page, "--picture", picture)
		tab := browse(page)
		tab.screenshot("discovery")

		var names []string
		for _, v := range found.Polytopes[2].Vertices {
			names = append(names, strings.Join(v.TopWords, " "))
		}
		Expect(tab.texts("#patterns .card h3 bdi")).To(ConsistOf(names))
		const sumOfShares = `[...document.querySelectorAll("#patterns .share")]
			.reduce((sum, e) => sum + parseFloat(e.textContent), 0)`
		Expect(evaluate[float64](tab, sumOfShares)).
			To(BeNumerically("~", 100, 0.5))
		Expect(tab.texts("#splits a")).To(ContainElements(names))
		Expect(tab.texts("#splits ul ul a")).NotTo(BeEmpty())
		firstWords := strings.Join(found.Polytopes[0].Vertices[0].TopWords, " ")
		Expect(tab.texts("svg text")).To(ContainElements("T1 "+firstWords, "N1"))
		height := evaluate[float64](tab, `document.querySelector("svg").getBoundingClientRect().height`)
		Expect(height).To(BeNumerically(">", 400))

		By("leading with the groups, and ending the patterns with the catch-all")
		Expect(evaluate[float64](tab, `document.querySelector("#groups .card").offsetTop`)).To(BeNumerically("<", 450))
		Expect(tab.texts("#groups .badge")).To(ContainElements(HavePrefix("tightness 0."), HavePrefix("filler")))
		Expect(tab.texts("#patterns .card:last-child .badge")).To(Equal([]string{"catch-all"}))
		Expect(tab.texts(".caveat")).To(ConsistOf(ContainSubstring("too few to group")))

		By("opening a lower dimension's card from the tree")
		const hidden = `!document.querySelector("#earlier details").open`
		Expect(evaluate[bool](tab, hidden)).To(BeTrue())
		tab.do(chromedp.Click(chromedp.CSS(`#splits a[href^="#d2-"]`)))
		Eventually(func() bool { return evaluate[bool](tab, hidden) }).Should(BeFalse())

		Expect(tab.fits(360)).To(BeTrue())
		Expect(tab.smallestChartText()).To(BeNumerically("~", 12, 2))
		tab.screenshot("discovery-phone")
		Expect(tab.requested()).To(ConsistOf(HaveSuffix("patterns.html")))
		Expect(tab.errors()).To(BeEmpty())

		image, err := png.Decode(strings.NewReader(read(picture)))
		Expect(err).NotTo(HaveOccurred())
		Expect(image.Bounds().Dx()).To(BeNumerically(">", 1000))
	})

	It("keeps users' text as text", func() {
		lines := []string{
			`<script>document.title=1</script>`, `</text></svg><img/src=x>`, `"><b>&amp;</b>`,
			"明天天气怎么样", strings.Repeat("long", 500),
		}
		picture := filepath.Join(dir, "picture.svg")
		data := write("logs.txt", strings.Join(lines, "\n"))
		run("discover", "--data", data, "--set", "tokenizer=spaces", "--report", page, "--picture", picture)
		tab := browse(page)
		Expect(tab.texts("#patterns td bdi")).To(ContainElements(lines))
		Expect(tab.texts("script, img, b")).To(BeEmpty())
		Expect(tab.fits(360)).To(BeTrue())
		Expect(tab.errors()).To(BeEmpty())

		var svg struct {
			Labels []string `xml:"g>text"`
		}
		Expect(xml.Unmarshal([]byte(read(picture)), &svg)).To(Succeed())
		Expect(svg.Labels).To(ContainElement(ContainSubstring("<")))
	})
})
