package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

func command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	// These pin numpy to slow routines.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") })
	return cmd
}

func (b *bench) nluhost(args ...string) *exec.Cmd { return command(b.binary, args...) }

func output(cmd *exec.Cmd) []byte {
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	finish(cmd, func() {})
	return stdout.Bytes()
}

func lastLine(printed []byte) []byte {
	printed = bytes.TrimSpace(printed)
	return printed[bytes.LastIndexByte(printed, '\n')+1:]
}

// finish runs a command, and meanwhile during.
func finish(cmd *exec.Cmd, during func()) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	check(cmd.Start())
	during()
	if err := cmd.Wait(); err != nil {
		check(fmt.Errorf("%v: %w\n%s", cmd.Args, err, &stderr))
	}
}

func (b *bench) median(measure func() float64) float64 {
	values := make([]float64, b.runs)
	for i := range values {
		values[i] = measure()
	}
	return median(values)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// seconds is the median time of a whole run of nluhost, which reads the file input, if that is not empty.
func (b *bench) seconds(input string, args ...string) float64 {
	return b.median(func() float64 {
		cmd := b.nluhost(args...)
		if input != "" {
			file := must(os.Open(input))
			defer file.Close()
			cmd.Stdin = file
		}
		return timed(cmd)
	})
}

// timed gives a command's seconds, from before its start to after its exit.
func timed(cmd *exec.Cmd) float64 {
	began := time.Now()
	finish(cmd, func() {})
	return time.Since(began).Seconds()
}

// peak runs a command once, and returns its seconds and the most megabytes that it and its
// plugins held at once.
func peak(cmd *exec.Cmd) (seconds, megabytes float64) {
	began, stop, stopped := time.Now(), make(chan struct{}), make(chan struct{})
	finish(cmd, func() {
		go func() {
			defer close(stopped)
			for {
				select {
				case <-stop:
					return
				case <-time.After(20 * time.Millisecond):
					megabytes = max(megabytes, resident(cmd.Process.Pid))
				}
			}
		}()
	})
	seconds = time.Since(began).Seconds()
	close(stop)
	<-stopped
	return seconds, megabytes
}

// resident adds up the resident megabytes of a process and its children. The pages of the one
// executable, which they share, count once for each.
func resident(pid int) (total float64) {
	for _, pid := range family(pid) {
		all, _ := residentOf(pid)
		total += all
	}
	return total
}

// charged is resident as a container's limit counts it, with the executable's pages once.
func charged(pids []int) float64 {
	own, executable := 0.0, 0.0
	for _, pid := range pids {
		all, ofFiles := residentOf(pid)
		own, executable = own+all-ofFiles, max(executable, ofFiles)
	}
	return own + executable
}

func residentOf(pid int) (megabytes, ofFiles float64) {
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var size, pages, filePages float64
	_, _ = fmt.Sscan(string(statm), &size, &pages, &filePages)
	page := float64(os.Getpagesize()) / 1e6
	return pages * page, filePages * page
}

// proportional adds up processes' megabytes with every shared page once, and with the whole of their mapped
// assets, read or not, since those are held in memory.
func proportional(pids []int) (total float64) {
	for _, pid := range pids {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		for line := range strings.Lines(string(rollup)) {
			if fields := strings.Fields(line); fields[0] == "Pss_Anon:" || fields[0] == "Pss_File:" {
				total += must(strconv.ParseFloat(fields[1], 64)) * 1024 / 1e6
			}
		}
	}
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pids[0]))
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		if info, err := os.Stat(descriptor); err == nil && strings.HasPrefix(target, "/memfd:") {
			total += float64(info.Size()) / 1e6
		}
	}
	return total
}

// family lists a process and its descendants.
func family(pid int) []int {
	pids := []int{pid}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			pids = append(pids, family(must(strconv.Atoi(child)))...)
		}
	}
	return pids
}

// rows returns a corpus as JSON Lines.
func (b *bench) rows(data string) []byte {
	rows := b.path("rows.jsonl")
	_ = os.Remove(rows)
	output(b.nluhost("data", "convert", "--data", data, "-o", rows))
	return must(os.ReadFile(rows))
}

// texts returns the utterances of a corpus.
func (b *bench) texts(data string) (texts []string) {
	for line := range bytes.Lines(b.rows(data)) {
		var row struct{ Text string }
		check(json.Unmarshal(line, &row))
		if row.Text != "" {
			texts = append(texts, row.Text)
		}
	}
	return texts
}

// write makes a file of n lines.
func (b *bench) write(name string, n int, line func(i int) string) string {
	file := must(os.Create(b.path(name)))
	w := bufio.NewWriter(file)
	for i := range n {
		must(io.WriteString(w, line(i)+"\n"))
	}
	check(w.Flush())
	check(file.Close())
	return file.Name()
}

const bulkLines = 100_000

// lines repeats a corpus's utterances to make the input of a bulk parse. No answer is ever cached.
func (b *bench) lines(data string) string {
	texts := b.texts(data)
	return b.write("lines.txt", bulkLines, func(i int) string { return texts[i%len(texts)] })
}

func (b *bench) parseRate(model, lines string) float64 {
	return bulkLines / b.seconds(lines, "parse", "--json", "-m", model)
}

// footprint prints the time to a first answer, and the memory of a bulk parse.
func (b *bench) footprint(name, model, lines string) {
	row(name+": start to first answer", "%.0f ms",
		1000*b.seconds("", "parse", "--json", "-m", model, "a flight to Boston"), 0, nil)
	cmd, input := b.nluhost("parse", "--json", "-m", model), must(os.Open(lines))
	defer input.Close()
	cmd.Stdin = input
	_, megabytes := peak(cmd)
	row(name+": memory while parsing", "%.0f MB", megabytes, 0, nil)
}
