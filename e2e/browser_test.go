package e2e

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// tab is a page open in a headless Chromium that ends with the spec.
type tab struct {
	ctx context.Context

	mu                 sync.Mutex
	requests, failures []string
}

// browse opens a file, or an http: address, and waits until it has loaded.
func browse(address string) *tab {
	GinkgoHelper()
	if !strings.HasPrefix(address, "http://") {
		address = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(address), "/")}).String()
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(tool("chromium")), chromedp.WindowSize(1200, 900), chromedp.StartTimeout(time.Minute),
		// Chromium's sandbox does not start as root.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		// No name resolves, so that neither the page nor the browser can leave this machine.
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	DeferCleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	DeferCleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	DeferCleanup(cancel)

	t := &tab{ctx: ctx}
	Expect(chromedp.Listen(ctx, t.hear)).To(Succeed())
	t.do(chromedp.Navigate(address))
	return t
}

func (t *tab) hear(event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, "data:") {
			t.requests = append(t.requests, e.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		t.failures = append(t.failures, e.ExceptionDetails.Text)
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			t.failures = append(t.failures, e.Entry.Text)
		}
	}
}

// requested lists every address that the tab has asked for, the page's own first.
func (t *tab) requested() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.requests)
}

// errors lists uncaught exceptions, failed loads and whatever the page's policy has blocked.
func (t *tab) errors() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.failures)
}

// do runs steps such as chromedp.Click.
func (t *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	GinkgoHelper()
	Expect(chromedp.Do(t.ctx, steps...)).To(Succeed())
}

// evaluate returns the value of a JavaScript expression.
func evaluate[T any](t *tab, expression string) T {
	GinkgoHelper()
	value, err := chromedp.Run(t.ctx, chromedp.Evaluate[T](expression))
	Expect(err).NotTo(HaveOccurred())
	return value
}

// texts returns the text of each element that a CSS selector matches.
func (t *tab) texts(selector string) []string {
	GinkgoHelper()
	return evaluate[[]string](t,
		fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent.trim())", selector))
}

// fits reports whether the page needs no sideways scrolling in a window of this width.
func (t *tab) fits(width int64) bool {
	GinkgoHelper()
	t.do(chromedp.EmulateViewport(width, 900))
	return evaluate[bool](t, "document.documentElement.scrollWidth <= innerWidth")
}

// screenshot saves the whole page as NAME.png, if NLUHOST_SCREENSHOTS names a folder.
func (t *tab) screenshot(name string) {
	GinkgoHelper()
	if dir := os.Getenv("NLUHOST_SCREENSHOTS"); dir != "" {
		png, err := chromedp.Run(t.ctx, chromedp.FullScreenshot(100))
		Expect(err).NotTo(HaveOccurred())
		writeIn(dir, name+".png", string(png))
	}
}

// smallestChartText returns the size in pixels of the smallest text that a chart shows.
func (t *tab) smallestChartText() float64 {
	GinkgoHelper()
	return evaluate[float64](t, `Math.min(...[...document.querySelectorAll("svg text")].filter(e => e.checkVisibility())
		.map(e => parseFloat(getComputedStyle(e).fontSize) * Math.hypot(e.getScreenCTM().a, e.getScreenCTM().b)), 1000)`)
}
