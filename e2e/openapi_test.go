package e2e

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var openAPI = sync.OnceValues(func() (*openapi3.T, error) {
	return openapi3.NewLoader().LoadFromFile(filepath.Join(root, "framework/internal/server/openapi.yaml"))
})

// expectDocumented holds a reply to the OpenAPI file. Every spec's requests pass through it.
func expectDocumented(r reply) {
	GinkgoHelper()
	spec, err := openAPI()
	Expect(err).NotTo(HaveOccurred())
	item := spec.Paths.Value(r.Request.URL.Path)
	if item == nil || item.GetOperation(r.Request.Method) == nil {
		Expect(r.StatusCode).To(BeElementOf(404, 405), "%s is not in the OpenAPI file", r.Request.URL.Path)
		return
	}
	route := &routers.Route{
		Spec: spec, PathItem: item, Method: r.Request.Method, Operation: item.GetOperation(r.Request.Method),
	}
	Expect(openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r.Request, Route: route},
		Status:                 r.StatusCode, Header: r.Header, Body: io.NopCloser(strings.NewReader(r.body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})).To(Succeed())
}

var _ = Describe("The OpenAPI file", func() {
	It("is valid, is served, and lists exactly the server's routes", func() {
		spec, err := openAPI()
		Expect(err).NotTo(HaveOccurred())
		Expect(spec.Validate(context.Background())).To(Succeed())
		s := serve("-m", train(mockArgs()...), mockPlugin())
		Expect(s.expect(200, "GET", "/openapi.yaml", "").body).To(ContainSubstring("/model/parse/batch:"))
		// The server keeps a counter for each route that it has.
		var served, listed []string
		for line := range strings.Lines(s.expect(200, "GET", "/metrics", "").body) {
			if _, route, ok := strings.Cut(line, `nluhost_requests_total{code="200",route="`); ok {
				route, _, _ = strings.Cut(route, `"`)
				if route != "other" && !strings.Contains(route, "/ui/") {
					served = append(served, route)
				}
			}
		}
		for path, item := range spec.Paths.Map() {
			for method := range item.Operations() {
				listed = append(listed, method+" "+path)
			}
		}
		Expect(served).To(ConsistOf(listed))
	})
})
