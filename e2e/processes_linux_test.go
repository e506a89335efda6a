package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

// pluginsOf returns the ids of a host's child processes.
func pluginsOf(host *gexec.Session) []int {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	var pids []int
	for _, stat := range stats {
		if fields := statFields(stat); len(fields) > 1 && fields[1] == strconv.Itoa(host.Command.Process.Pid) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(stat)))
			pids = append(pids, pid)
		}
	}
	return pids
}

// statFields returns what follows a process's name: its state, its parent, and so on.
func statFields(path string) []string {
	content, _ := os.ReadFile(path)
	return strings.Fields(string(content[strings.LastIndexByte(string(content), ')')+1:]))
}

func alive(pid int) bool {
	fields := statFields(fmt.Sprintf("/proc/%d/stat", pid))
	return len(fields) > 0 && fields[0] != "Z"
}

// onlyPlugin waits until a host has one plugin, and returns its id.
func onlyPlugin(host *gexec.Session) int {
	GinkgoHelper()
	var pids []int
	Eventually(func() []int { pids = pluginsOf(host); return pids }, patience).Should(HaveLen(1))
	return pids[0]
}

var _ = Describe("Plugin processes", func() {
	// waiting starts a training that never ends, over a model that is already there.
	waiting := func(flags ...string) (host *gexec.Session, model, temp string) {
		GinkgoHelper()
		model, temp = write("model.nlu", "the old model"), GinkgoT().TempDir()
		cmd := command(append(append([]string{"train", "-o", model}, mockArgs("training=wait")...), flags...)...)
		cmd.Env = append(cmd.Env, "TMPDIR="+temp)
		host = launch(cmd)
		Eventually(host.Err, patience).Should(gbytes.Say("waiting"))
		return host, model, temp
	}
	expectUntouched := func(model string) {
		GinkgoHelper()
		Expect(read(model)).To(Equal("the old model"))
		Expect(os.ReadDir(filepath.Dir(model))).To(HaveLen(1))
	}

	DescribeTable("do not outlive their host, and leave nothing behind", func(signal syscall.Signal, frozen bool) {
		host, model, temp := waiting()
		plugin := onlyPlugin(host)
		if frozen {
			Expect(syscall.Kill(plugin, syscall.SIGSTOP)).To(Succeed())
			Eventually(func() string { return statFields(fmt.Sprintf("/proc/%d/stat", plugin))[0] }, patience).Should(Equal("T"))
		}
		Expect(host.Signal(signal).Wait(patience).ExitCode()).NotTo(BeZero())
		Eventually(alive, patience).WithArguments(plugin).Should(BeFalse())
		Expect(os.ReadDir(temp)).To(BeEmpty())
		expectUntouched(model)
	},
		Entry("Ctrl-C", syscall.SIGINT, false),
		Entry("SIGTERM", syscall.SIGTERM, false),
		Entry("SIGKILL", syscall.SIGKILL, false),
		Entry("SIGTERM while frozen", syscall.SIGTERM, true),
		Entry("SIGKILL while frozen", syscall.SIGKILL, true),
	)

	DescribeTable("are named when they fail in training", func(signal syscall.Signal, message string) {
		host, model, _ := waiting("--plugin-timeout", "3s")
		plugin := onlyPlugin(host)
		Expect(syscall.Kill(plugin, signal)).To(Succeed())
		Expect(host.Wait(patience).ExitCode()).To(Equal(1))
		Expect(host.Err).To(gbytes.Say(`tagger "only": plugin mock ` + message))
		Expect(alive(plugin)).To(BeFalse())
		expectUntouched(model)
	},
		Entry("killed", syscall.SIGKILL, `crashed \(signal: killed\)`),
		Entry("frozen", syscall.SIGSTOP, "froze"),
	)
})
