package e2e

import (
	"crypto/sha256"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// tinyEncoder returns the folder of an encoder with random weights, which specs must not change.
func tinyEncoder() string {
	GinkgoHelper()
	dir := filepath.Join(scratch, "tiny-encoder")
	if os.Mkdir(dir, 0o755) == nil {
		finish(exec.Command(build("./plugins/internal/transformer/transformertest/tiny", "tiny"), dir)).ok()
	}
	return dir
}

// withTinyEncoder returns the flags that run builtin:frozen or builtin:pretrained on the tiny encoder.
func withTinyEncoder(config string) []string {
	GinkgoHelper()
	section := map[string]string{"frozen": "featurizers", "pretrained": "taggers"}[config]
	return []string{"-c", "builtin:" + config, "--set", section + ".encoder.model=" + tinyEncoder()}
}

// offline prepares a command that has an empty cache of models, and may not fill it.
func offline(args ...string) *exec.Cmd {
	cmd, home := command(args...), GinkgoT().TempDir()
	cmd.Env = append(cmd.Env, "HF_HUB_OFFLINE=1", "HF_HOME="+home, "HF_HUB_CACHE="+filepath.Join(home, "hub"))
	return cmd
}

type embedding struct {
	Text, Error string
	Vector      []float32
}

var _ = Describe("A pretrained encoder", func() {
	It("embeds texts and lines alike, and goes on after a bad line", func() {
		embed := append([]string{"embed", "--json"}, withTinyEncoder("frozen")...)
		alone := decode[embedding](run(append(embed, "book a flight")...).stdout)
		Expect(alone.Vector).To(HaveLen(32))

		long := strings.Repeat("the hotel ", 900)
		cmd := command(embed...)
		cmd.Stdin = strings.NewReader("book a flight\r\n\xff\n\n" + long + "hello\n" + long + "weather")
		r := finish(cmd)
		Expect(r.status).To(Equal(1))
		Expect(r.stderr).To(ContainSubstring("line 2: the text is not valid UTF-8"))
		var all []embedding
		for line := range strings.Lines(r.stdout) {
			all = append(all, decode[embedding](line))
		}
		Expect(all).To(HaveLen(5))
		Expect(all[0]).To(Equal(alone))
		Expect(all[1].Error).NotTo(BeEmpty())
		Expect(all[2].Vector).To(HaveLen(32))
		Expect(all[3].Vector).NotTo(Equal(all[4].Vector), "the end of a long text counts")
	})

	DescribeTable("makes a model that stands alone, and is the same on any number of cores, with", func(config string) {
		encoder := filepath.Join(GinkgoT().TempDir(), "my-encoder")
		Expect(os.CopyFS(encoder, os.DirFS(tinyEncoder()))).To(Succeed())
		section := map[string]string{"frozen": "featurizers", "pretrained": "taggers"}[config]
		// The folder is named as a hub's model could be, and counts from the config.
		file := writeIn(filepath.Dir(encoder), "config.yaml",
			"extends: builtin:"+config+"\n"+section+": {encoder: {model: my-encoder}}")
		data := bot(threeIntents, "fly:", fill("fly to [%](city)|a flight to [%](city) please", "Oslo|New York|Lima"))
		model := train("-c", file, "--data", data)
		alone := train("-c", file, "--data", data, "--threads", "1")
		Expect(sha256.Sum256([]byte(read(alone)))).To(Equal(sha256.Sum256([]byte(read(model)))))
		Expect(strings.Contains(unpacked(model), "my-encoder")).To(BeFalse(), "the model holds no path")

		Expect(os.RemoveAll(encoder)).To(Succeed())
		frames := framesOf(finish(offline("parse", "--json", "-m", model, "a flight to Lima", "play some jazz")).ok().stdout)
		Expect(frames[0].Intent.Name).To(Equal("fly"))
		Expect(frames[0].slots()).To(Equal([]string{"city 12-16 Lima"}))
		Expect(frames[1].Intent.Name).To(Equal("music"))
		Expect(serve("-m", model).parse(`{"text": "a flight to Lima"}`)).To(Equal(frames[0]))
	}, Entry("builtin:frozen", "frozen"), Entry("builtin:pretrained", "pretrained"))

	DescribeTable("trains on", func(lines ...string) {
		for _, config := range []string{"frozen", "pretrained"} {
			model := train(append(withTinyEncoder(config), "--data", bot(lines...))...)
			Expect(parse(model, "hello there", "", "?", strings.Repeat("北京 ", 3000))[0].Intent.Name).To(Equal("greet"))
		}
	},
		Entry("one example", "greet:", "hello there"),
		Entry("one intent with slots", "greet:", "hello there", "hi [Anna](name)", "hello [Tom](name)"),
		Entry("very long examples", "greet:", "hello there", "hi", "story:", strings.Repeat("once in [Oslo](city) ", 300),
			strings.Repeat("я", 9000)),
	)

	It("says offline which files to put where, for the data's language", func() {
		stderr := func(lines ...string) string {
			r := finish(offline("train", "-c", "builtin:pretrained", "--data", bot(lines...), "-o", write("m.nlu", "")))
			Expect(r.status).To(Equal(1))
			return r.stderr
		}
		Expect(stderr(threeIntents)).To(And(
			ContainSubstring("all-MiniLM-L6-v2"), ContainSubstring("config.json, tokenizer.json, model.safetensors")))
		Expect(stderr("a:", "wo ist meine Bestellung", "b:", "danke")).To(ContainSubstring("multilingual"))
	})

	It("refuses another architecture by name, before it looks for weights", func() {
		dir := filepath.Dir(write("config.json", `{"model_type": "llama"}`))
		Expect(try("embed", "--set", "featurizers.encoder.model="+dir, "hi").stderr).To(
			ContainSubstring(`the architecture "llama" is not supported; use a BERT`))
	})

	It("is recommended for a small bot, once and only without a config", func() {
		args := []string{"train", "--data", bot(threeIntents), "-o", write("m.nlu", "")}
		Expect(strings.Count(run(args...).stderr, "-c builtin:pretrained")).To(Equal(1))
		Expect(run(append(args, "-c", "builtin:default")...).stderr).NotTo(ContainSubstring("pretrained"))
	})

	It("is cross-validated, compared, and trained by the server", func() {
		data := bot(threeIntents)
		config := write("tiny.yaml", "extends: builtin:pretrained\ntaggers: {encoder: {model: '"+tinyEncoder()+"'}}")
		folds := decode[scores](run("eval", "--json", "--folds", "2", "-c", config, "--data", data).stdout)
		Expect(folds.Examples).To(Equal(30))
		held := bot("lights:", "lamp off now", "music:", "play a tune")
		Expect(run("compare", config, "builtin:default", "--data", data, "--test", held, "--seeds", "1").stdout).To(
			ContainSubstring("tiny"))
		s := serve("-m", travelModel(), "-c", config, "--token", "secret")
		model := s.expect(200, "POST", "/model/train?save_to_default_model_directory=false", read(data),
			"Content-Type", "application/x-yaml", "Authorization", "Bearer secret").body
		Expect(run("inspect", write("served.nlu", model)).stdout).To(ContainSubstring("tagger-encoder"))
	})
})
