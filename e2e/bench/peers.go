package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
)

// figures is what the peers' scripts print.
type figures struct {
	Train     float64 `json:"train_s"`
	F1        float64 `json:"span_f1"`
	Intents   float64 `json:"intent_accuracy"`
	Sentences float64 `json:"sentence_accuracy"`
	Rate      float64 `json:"utterances_per_s"`
	Seconds   struct{ PCA, Simplex float64 }
}

// peer runs a peer's script and returns what it prints last. With -alone that is T's zero value.
func peer[T any](b *bench, script string, args ...string) (result T) {
	if !b.alone {
		check(json.Unmarshal(lastLine(output(b.peerCommand(script, args...))), &result))
	}
	return result
}

// threads gives a peer the cores that nluhost has.
func threads() string { return "--threads=" + strconv.Itoa(runtime.NumCPU()) }

func seeded(seed int) string { return "--seed=" + strconv.Itoa(seed) }

// repeats has a peer take its figure as often as nluhost does.
func (b *bench) repeats() string { return "--runs=" + strconv.Itoa(b.runs) }

func (b *bench) peerCommand(script string, args ...string) *exec.Cmd {
	args = append([]string{"-B", must(filepath.Abs(filepath.Join("e2e/bench/peers", script)))}, args...)
	switch {
	case script == "diet.py":
		return b.rasa(args...)
	case slices.Contains([]string{"embed.py", "fewshot.py", "finetune.py", "contrastive.py"}, script):
		return command(interpreter(&b.encoderPython, "encoder-peers",
			"e2e/bench/peers/environment-encoders.yml", "e2e/bench/peers/requirements-encoders.txt"), args...)
	}
	return command(interpreter(&b.python, "peers", "e2e/bench/peers/environment.yml", ""), args...)
}

// rasa prepares a run of Rasa's Python, which leaves its cache in the working directory.
func (b *bench) rasa(args ...string) *exec.Cmd {
	cmd := command(interpreter(&b.rasaPython, "rasa", "e2e/rasa/environment.yml", "e2e/rasa/requirements.txt"), args...)
	cmd.Dir, cmd.Env = b.dir, append(cmd.Env, "RASA_TELEMETRY_ENABLED=false")
	return cmd
}

// interpreter returns the Python that a flag names. Without the flag it makes an environment in the user's cache.
func interpreter(flag *string, name, environment, requirements string) string {
	if *flag == "" {
		env := filepath.Join(cacheDir(), name)
		*flag = filepath.Join(env, "bin", "python")
		if !exists(*flag) {
			output(command("micromamba", "create", "-y", "-p", env, "-f", environment))
		}
		if requirements != "" {
			output(command(filepath.Join(env, "bin", "uv"), "pip", "install", "--python", *flag, "-r", requirements))
		}
	}
	return *flag
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
