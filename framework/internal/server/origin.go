package server

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fasthttp"
)

// ownPageHeader marks the playground's requests. A browser lets no page of another origin send it unless a
// preflight allows that, so it holds even behind a proxy that rewrites Host.
const ownPageHeader = "Nluhost-Page"

// CheckOrigin returns an origin as a browser would write it, or says why it is none.
func CheckOrigin(origin string) (string, error) {
	if origin == "*" {
		return origin, nil
	}
	u, err := url.Parse(strings.ToLower(strings.TrimSuffix(origin, "/")))
	if err != nil || u.Host == "" || u.String() != u.Scheme+"://"+u.Host || strings.Contains(u.Host, "*") {
		return "", fmt.Errorf(
			"%q is not an origin; write a scheme and a host, such as https://example.com, or * for all", origin)
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return strings.TrimSuffix(u.String(), usualPort), nil
}

func (s *Server) allows(origin string) bool {
	return slices.Contains(s.Origins, origin) || slices.Contains(s.Origins, "*")
}

// checkPage refuses what a web page of another origin has made a browser send, unless Origins allows it.
func (s *Server) checkPage(ctx *fasthttp.RequestCtx) error {
	header := &ctx.Request.Header
	if s.rebound(ctx.Host()) {
		return fail(fasthttp.StatusForbidden, "the server is on loopback, and %.100q is not a name of this machine; "+
			"use localhost, set a token, or start the server with --cors http://%.100[1]s", ctx.Host())
	}
	if len(s.Origins) > 0 {
		ctx.Response.Header.Set("Vary", "Origin")
	}
	origin := string(header.Peek("Origin"))
	if origin == "" {
		return nil
	}
	if s.allows(origin) {
		ctx.Response.Header.Set("Access-Control-Allow-Origin", origin)
		ctx.Response.Header.Set("Access-Control-Expose-Headers", "filename, Retry-After, Nluhost-Left-Out")
		return nil
	}
	_, from, _ := strings.Cut(origin, "://")
	own := strings.EqualFold(from, string(ctx.Host())) || header.Peek(ownPageHeader) != nil
	// Browsers say it outright, but only over TLS and to loopback.
	if site := string(header.Peek("Sec-Fetch-Site")); site == "same-origin" || site == "" && own {
		return nil
	}
	return fail(fasthttp.StatusForbidden,
		"requests from a page of another origin are refused; to allow this one, start the server with --cors %.100s", origin)
}

// rebound reports whether a request may come from a page whose public name has been pointed at loopback,
// which a browser takes for the page's own origin. Such a request names the server's own port, as one
// through a proxy does not, and it cannot have the token.
func (s *Server) rebound(host []byte) bool {
	if s.loopbackPort == "" || s.Token != "" || strings.HasPrefix(string(host), "127.0.0.1:") {
		return false
	}
	name, port, err := net.SplitHostPort(string(host))
	if err != nil {
		name, port = strings.Trim(string(host), "[]"), "80"
	}
	// Nobody can register these, nor a name with no dot. Containers reach their host by the second.
	private := strings.HasSuffix(name, ".localhost") || strings.HasSuffix(name, ".internal") ||
		!strings.Contains(name, ".")
	return port == s.loopbackPort && !private && net.ParseIP(name) == nil && !s.allows("http://"+string(host))
}

func loopbackPort(address net.Addr) string {
	if at, ok := address.(*net.TCPAddr); ok && at.IP.IsLoopback() {
		return strconv.Itoa(at.Port)
	}
	return ""
}

// preflight answers a browser that asks whether an allowed page may send a request.
func preflight(ctx *fasthttp.RequestCtx, methods []string) {
	header := &ctx.Response.Header
	header.Set("Access-Control-Allow-Methods", strings.Join(methods, ", "))
	header.SetBytesV("Access-Control-Allow-Headers", ctx.Request.Header.Peek("Access-Control-Request-Headers"))
	header.Set("Access-Control-Max-Age", "600")
	ctx.SetStatusCode(fasthttp.StatusNoContent)
}
