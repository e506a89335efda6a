package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"
)

// load is what load.lua prints.
type load struct {
	Requests, Seconds, Median, P99 float64
	Failed                         int
}

func (l load) rate() float64 { return l.Requests / max(l.Seconds, 1e-9) }

// server is a process that listens on loopback.
type server struct {
	cmd     *exec.Cmd
	address string
	// started is the time from the start to the first answer.
	started time.Duration
}

func listen(start func(port string) *exec.Cmd) server {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	check(listener.Close())
	s := server{cmd: start(strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)), address: listener.Addr().String()}
	began := time.Now()
	check(s.cmd.Start())
	for ; s.started < 10*time.Minute; s.started = time.Since(began) {
		if s.post("/model/parse", []byte(`{"text": "hello"}`)) == nil {
			http.DefaultClient.CloseIdleConnections()
			s.started = time.Since(began)
			return s
		}
		time.Sleep(10 * time.Millisecond)
	}
	s.stop()
	panic(fmt.Sprint(s.cmd.Args, " never answered"))
}

func (s server) post(path string, body []byte) error {
	response, err := http.Post("http://"+s.address+path, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

func (s server) stop() {
	for _, pid := range family(s.cmd.Process.Pid) {
		_ = must(os.FindProcess(pid)).Kill()
	}
	_ = s.cmd.Wait()
}

func (s server) wrk(connections int, duration string, scriptArgs ...string) (result load) {
	args := []string{
		"-t1", fmt.Sprint("-c", connections), "-d" + duration, "-s", "e2e/bench/load.lua", "http://" + s.address, "--",
	}
	printed := output(command("wrk", append(args, scriptArgs...)...))
	check(json.Unmarshal(lastLine(printed), &result))
	if result.Failed > 0 {
		check(errors.New(string(printed)))
	}
	return result
}

// snipsServer serves the default model, and returns a file of request bodies for it.
func (b *bench) snipsServer(overrides ...string) (server, string) {
	model := b.path("serve.nlu")
	output(b.nluhost(append([]string{"train", "--data", "corpus:snips/train", "-o", model}, overrides...)...))
	return b.serveModel(model), b.bodies(b.texts("corpus:snips/test"))
}

func (b *bench) serveModel(model string) server {
	return listen(func(port string) *exec.Cmd { return b.nluhost("serve", "-m", model, "--addr", "127.0.0.1:"+port) })
}

func (b *bench) bodies(texts []string) string {
	return b.write("bodies.txt", len(texts), func(i int) string {
		return string(must(json.Marshal(map[string]string{"text": texts[i]})))
	})
}

// loadTest gives the median run with 32 connections and with one, and then stops the server.
func (b *bench) loadTest(s server, bodies string) (busy, alone load, megabytes float64) {
	defer s.stop()
	typical := func(connections int, duration string) load {
		runs := make([]load, b.runs)
		for i := range runs {
			runs[i] = s.wrk(connections, duration, bodies)
		}
		slices.SortFunc(runs, func(x, y load) int { return cmp.Compare(x.rate(), y.rate()) })
		return runs[len(runs)/2]
	}
	s.wrk(32, "1s", bodies)
	return typical(32, "4s"), typical(1, "2s"), proportional(family(s.cmd.Process.Pid))
}

func (b *bench) serve() {
	s, bodies := b.snipsServer()
	busy, alone, megabytes := b.loadTest(s, bodies)
	var theirBusy, theirAlone load
	var theirMegabytes float64
	if !b.alone {
		theirBusy, theirAlone, theirMegabytes = b.loadTest(listen(func(port string) *exec.Cmd {
			return b.peerCommand("crf.py", "snips", threads(), "--serve", port)
		}), bodies)
	}
	row("HTTP, 32 connections: requests (crf.py)", "%.0f/s", busy.rate(), theirBusy.rate(), higher)
	row("HTTP, 32 connections: p99", "%.0f µs", busy.P99, theirBusy.P99, lower)
	row("HTTP, 1 connection: median", "%.0f µs", alone.Median, theirAlone.Median, lower)
	row("HTTP: memory", "%.0f MB", megabytes, theirMegabytes, lower)
}

// soak sends ten million requests that each hold a new word, to a model with a per-word
// featurizer, so that every cache of words is in play.
func (b *bench) soak() {
	s, bodies := b.snipsServer("--set", "featurizers.library.plugin=featurizer-external-lib")
	defer s.stop()
	for sent, next, round := 0.0, 0.0, 0; sent < 10e6 && round < 200; round++ {
		sent += s.wrk(32, "10s", bodies, strconv.Itoa(round)).Requests
		if sent >= next || sent >= 10e6 {
			row(fmt.Sprintf("HTTP: memory after %.1f million new words", sent/1e6), "%.0f MB",
				resident(s.cmd.Process.Pid), 0, nil)
			next += 2.5e6
		}
	}
}
