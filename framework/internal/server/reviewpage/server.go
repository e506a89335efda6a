// Package reviewpage serves a review to one person on this machine: its page, and the API that docs/review.md
// describes.
package reviewpage

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/nluhost/nluhost/framework/labelling/review"
)

//go:embed ui
var assets embed.FS

const (
	readTimeout  = 30 * time.Second
	drainTimeout = 2 * time.Second
	policy       = "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
)

// ErrNotLoopback refuses an address that other machines could reach.
var ErrNotLoopback = errors.New("the page shows your logs to whoever opens it, so it listens only on loopback, " +
	"such as 127.0.0.1:5006; from another machine, forward the port with ssh -L")

// Listen opens a loopback address.
func Listen(address string) (net.Listener, error) {
	name, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if !isLoopback(name) {
		return nil, ErrNotLoopback
	}
	return net.Listen("tcp", address)
}

func isLoopback(name string) bool {
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

// Serve answers requests until the context ends.
func Serve(ctx context.Context, listener net.Listener, r *review.Review) error {
	server := &http.Server{
		Handler: handler(r), ReadTimeout: readTimeout, BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if server.Shutdown(patience) != nil {
		return server.Close()
	}
	return nil
}

func handler(r *review.Review) http.Handler {
	mux := http.NewServeMux()
	page, _ := fs.Sub(assets, "ui") // the folder is embedded
	mux.Handle("GET /{$}", http.FileServerFS(page))
	mux.Handle("GET /{file}", http.FileServerFS(page))
	api{r}.route(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		// Windows's registry may give scripts a type that browsers refuse to run.
		if strings.HasSuffix(request.URL.Path, ".js") {
			w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		}
		if err := checkCaller(request); err != nil {
			reply(w, http.StatusForbidden, failure{err.Error()})
			return
		}
		mux.ServeHTTP(w, request)
	})
}

// checkCaller refuses what a page of another origin has made a browser send. There is no token, so that includes
// any name but loopback's own: a page could have pointed its name here.
func checkCaller(request *http.Request) error {
	if name := (&url.URL{Host: request.Host}).Hostname(); !isLoopback(name) {
		return fmt.Errorf("the review is on loopback, and %.100q is not a name of this machine; use localhost", name)
	}
	// A link may lead to the page. In the API even reading is refused, which the library would allow.
	probe := *request
	if strings.HasPrefix(request.URL.Path, "/api/") {
		probe.Method = http.MethodPost
	}
	if http.NewCrossOriginProtection().Check(&probe) != nil {
		return errors.New("requests from a page of another origin are refused")
	}
	return nil
}
