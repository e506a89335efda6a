package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	textLength = 10_000
	// probeEvery paces the short parses. They do not wait for each other, so that a stall counts in full.
	probeEvery = 5 * time.Millisecond
)

// crowd is some clients that each send one legal request again and again.
type crowd struct {
	name    string
	clients int
	request []byte
	// withhold is how many bytes at the request's end are never sent.
	withhold int
	// deaf clients never read the answer, and idle ones never ask again.
	deaf, idle bool
}

func post(path string, body any, headers string) []byte {
	encoded := must(json.Marshal(body))
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %d\r\n\r\n%s",
		path, headers, len(encoded), encoded)
}

func worstMix() []crowd {
	type object = map[string]any
	fill := func(piece string, length int) string { return strings.Repeat(piece, length/len(piece)) }
	parse := func(text string) []byte { return post("/model/parse", object{"text": text}, "") }
	batch := func(text string, n int, allowed ...string) []byte {
		return post("/model/parse/batch", object{"texts": slices.Repeat([]string{text}, n), "allowed_intents": allowed}, "")
	}
	mondays, short := batch(fill("monday ", textLength), 415), parse("a flight to Oslo")
	payload := `/greet{"city":[` + fill("1,", textLength-20) + `1]}`
	greets := slices.Repeat([]string{"greet"}, 50_000)
	tinyFields := post("/model/parse", object{"text": "hi"}, fill("a: b\r\n", 15<<10))
	return []crowd{
		{name: `long texts of "1/"`, clients: 30, request: parse(fill("1/", textLength))},
		{name: `long texts of "1-"`, clients: 10, request: parse(fill("1-", textLength))},
		{name: `long texts of "1 "`, clients: 10, request: parse(fill("1 ", textLength))},
		{name: "long texts of words", clients: 10, request: parse(fill("fly to Oslo at 5 ", textLength))},
		{name: `middling texts of "1-"`, clients: 30, request: parse(fill("1-", 1000))},
		{name: "payloads of 5,000 entities", clients: 10, request: parse(payload)},
		{name: `batches of "monday "`, clients: 4, request: mondays},
		{name: "batches of payloads", clients: 2, request: batch(payload, 400)},
		{name: "batches of sentences", clients: 2, request: batch("book a flight from Boston to Denver tomorrow", 1000)},
		{name: "batches with 50,000 allowed intents", clients: 2, request: batch("hi", 1000, greets...)},
		{name: "headers of 2,500 fields", clients: 10, request: tinyFields},
		{name: "slow readers of batches", clients: 20, request: mondays, deaf: true},
		{name: "slow readers of long texts", clients: 100, request: parse(fill("monday ", textLength)), deaf: true},
		{name: "slow senders of batches", clients: 150, request: mondays, withhold: 1},
		{name: "slow senders of large headers", clients: 500, request: tinyFields, withhold: 1},
		{name: "slow senders of short texts", clients: 2000, request: short, withhold: 1},
		{name: "idle connections", clients: 5000, request: short, idle: true},
	}
}

// worst keeps the worst mix of legal requests on a model that reads every kind of value, and measures
// what an ordinary caller sees meanwhile.
func (b *bench) worst() {
	model := b.path("worst.nlu")
	output(b.nluhost("train", "-c", b.config, "--data", "examples/travel", "--set",
		"taggers.values.kinds=all", "-o", model))
	s := b.serveModel(model)
	defer s.stop()
	// With threads to spare, the probe does not wait behind this program's own clients.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // nor behind its collector
	mix := slices.DeleteFunc(worstMix(), func(c crowd) bool { return !b.wanted(c.name) })
	s.probeOnce(http.DefaultClient) // the model is loaded once this is answered
	ctx, cancel := context.WithTimeout(context.Background(), b.siege)
	defer cancel()
	var running sync.WaitGroup
	outcomes := make([]tally, len(mix))
	for i, c := range mix {
		for n := range c.clients {
			// Clients arrive over the first fifth of the time.
			delay := b.siege / 5 * time.Duration(n) / time.Duration(c.clients)
			running.Go(func() {
				for pause(ctx, delay) {
					outcomes[i].add(c.visit(ctx, s.address, &outcomes[i]))
					delay = time.Second // what Retry-After asks for
				}
			})
		}
	}
	megabytes := 0.0
	running.Go(func() {
		for pids := family(s.cmd.Process.Pid); pause(ctx, 50*time.Millisecond); {
			megabytes = max(megabytes, charged(pids))
		}
	})
	times, failed := s.probe(ctx)
	running.Wait()
	row("worst mix: peak memory, with plugins", "%.0f MB", megabytes, 0, nil)
	row("worst mix: short parse, median", "%.1f ms", times[len(times)/2], 0, nil)
	row("worst mix: short parse, p99", "%.1f ms", times[len(times)*99/100], 0, nil)
	row(fmt.Sprintf("worst mix: short parses that failed, of %d", len(times)), "%.0f", float64(failed), 0, nil)
	for i, c := range mix {
		fmt.Printf("| worst mix: %d clients, %s | %s | | |\n", c.clients, c.name, &outcomes[i])
	}
}

// pause reports whether there is time left after it.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// visit uses one connection for as long as the server allows, and returns how that ended.
func (c crowd) visit(ctx context.Context, address string, outcomes *tally) string {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return "no connection"
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for answers := bufio.NewReaderSize(conn, 512); ; outcomes.add("200") {
		_, err := conn.Write(c.request[:len(c.request)-c.withhold])
		if err == nil && c.deaf {
			pause(ctx, 10*time.Second)
			return "left unread"
		}
		var response *http.Response
		if err == nil {
			response, err = http.ReadResponse(answers, nil)
		}
		if err == nil {
			_, err = io.Copy(io.Discard, response.Body)
		}
		switch {
		case ctx.Err() != nil:
			return "under way"
		case err != nil:
			return "cut off"
		case response.StatusCode != http.StatusOK:
			return fmt.Sprint(response.StatusCode)
		case c.idle:
			<-ctx.Done()
			return "200"
		}
	}
}

// probe sends short parses until the context ends, and returns their milliseconds in order.
func (s server) probe(ctx context.Context) (times []float64, failed int) {
	transport := &http.Transport{MaxIdleConnsPerHost: 100, MaxConnsPerHost: 100}
	client := &http.Client{Timeout: time.Minute, Transport: transport}
	var mu sync.Mutex
	var running sync.WaitGroup
	for pause(ctx, probeEvery) {
		running.Go(func() {
			began := time.Now()
			ok := s.probeOnce(client)
			took := time.Since(began)
			mu.Lock()
			defer mu.Unlock()
			times = append(times, took.Seconds()*1000)
			if !ok {
				failed++
			}
		})
	}
	running.Wait()
	slices.Sort(times)
	return times, failed
}

func (s server) probeOnce(client *http.Client) bool {
	body := strings.NewReader(`{"text": "book a flight from Boston to Denver tomorrow"}`)
	response, err := client.Post("http://"+s.address+"/model/parse", "application/json", body)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err == nil && response.StatusCode == http.StatusOK
}

// tally counts how a crowd's requests ended.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(outcome string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[outcome]++
}

func (t *tally) String() string {
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(t.counts)) {
		parts = append(parts, fmt.Sprintf("%s ×%d", outcome, t.counts[outcome]))
	}
	return strings.Join(parts, ", ")
}
