package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// load is what load.lua prints.
type load struct {
	Requests, Seconds, Median, P99 float64
	Failed                         int
}

// server is a process that listens on loopback.
type server struct {
	cmd     *exec.Cmd
	address string
}

func listen(start func(port string) *exec.Cmd) server {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	check(listener.Close())
	s := server{start(strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)), listener.Addr().String()}
	check(s.cmd.Start())
	for deadline := time.Now().Add(10 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if conn, err := net.Dial("tcp", s.address); err == nil {
			check(conn.Close())
			return s
		}
	}
	s.stop()
	panic(fmt.Sprint(s.cmd.Args, " never listened"))
}

func (s server) stop() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

func (s server) wrk(connections int, duration string, scriptArgs ...string) (result load) {
	args := []string{
		"-t1", fmt.Sprint("-c", connections), "-d" + duration, "-s", "e2e/bench/load.lua", "http://" + s.address, "--",
	}
	printed := strings.TrimSpace(string(output(command("wrk", append(args, scriptArgs...)...))))
	check(json.Unmarshal([]byte(printed[strings.LastIndexByte(printed, '\n'):]), &result))
	if result.Failed > 0 {
		check(errors.New(printed))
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

func (b *bench) serve() {
	s, bodies := b.snipsServer()
	measure := func(s server) (busy, alone load, megabytes float64) {
		defer s.stop()
		s.wrk(32, "1s", bodies)
		return s.wrk(32, "10s", bodies), s.wrk(1, "5s", bodies), resident(s.cmd.Process.Pid)
	}
	busy, alone, megabytes := measure(s)
	theirBusy, theirAlone, theirMegabytes := load{Seconds: 1}, load{}, 0.0
	if !b.alone {
		theirBusy, theirAlone, theirMegabytes = measure(listen(func(port string) *exec.Cmd {
			return b.peerCommand("crf.py", "snips", "--serve", port)
		}))
	}
	row("HTTP, 32 connections: requests (crf.py)", "%.0f/s",
		busy.Requests/busy.Seconds, theirBusy.Requests/theirBusy.Seconds, higher)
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
