//go:build rasa

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

// rasaPython prepares a run of the Python that has Rasa, in a folder of its own, where Rasa leaves its cache.
func rasaPython(dir string, args ...string) *exec.Cmd {
	GinkgoHelper()
	python := os.Getenv("NLUHOST_RASA_PYTHON")
	if python == "" {
		unavailable("set NLUHOST_RASA_PYTHON to a Python that has e2e/rasa/requirements.txt, or run .ci/run rasa")
	}
	cmd := exec.Command(python, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "RASA_TELEMETRY_ENABLED=false", "PYTHONWARNINGS=ignore", "HOME="+dir)
	return cmd
}

// botMessage is what Rasa's REST channel sends to a user.
type botMessage struct {
	Text    string
	Buttons []struct{ Payload string }
}

var _ = Describe("Real Rasa", func() {
	Context("Core, with our server for its NLU", Ordered, ContinueOnFailure, func() {
		var core *service
		BeforeAll(func() {
			bot := GinkgoT().TempDir()
			Expect(os.CopyFS(bot, os.DirFS("rasa/bot"))).To(Succeed())
			finish(rasaPython(bot, "-m", "rasa", "train", "core")).ok()
			ours := serve("-m", train("--data", bot), "--token", "secret")
			writeIn(bot, "endpoints.yml", fmt.Sprintf("nlu: {url: %q, token: secret}", ours.url))
			writeIn(bot, "credentials.yml", "rest:\n")
			address := freeAddress()
			ip, port, _ := net.SplitHostPort(address)
			core = &service{
				Session: launch(rasaPython(bot, "-m", "rasa", "run", "--interface", ip, "--port", port)),
				url:     "http://" + address, client: newClient(),
			}
			Eventually(core.log, 3*patience).Should(ContainSubstring("up and running"))
			Eventually(func() (reply, error) { return core.send("GET", "/", "") }, patience).
				Should(HaveField("StatusCode", http.StatusOK))
		})

		// turn says something in the spec's own conversation, and expects one message in reply.
		turn := func(text, want string) botMessage {
			GinkgoHelper()
			r, err := core.send("POST", "/webhooks/rest/webhook",
				fmt.Sprintf(`{"sender": %q, "message": %q}`, CurrentSpecReport().LeafNodeText, text))
			Expect(err).NotTo(HaveOccurred())
			messages := decode[[]botMessage](r.body)
			Expect(messages).To(HaveExactElements(HaveField("Text", want)), "after %q\n%s", text, core.log())
			return messages[0]
		}

		It("fills a form from roles, a lookup, a synonym and a number in words", func() {
			turn("I would like to fly to Nairobi", "Where from?")
			turn("the big apple", "How many are flying?")
			turn("seven", "Booked 7 from New York to Nairobi.")
		})

		It("follows a button whose payload has an entity, to an intent with no examples", func() {
			turn("book a flight from Tbilisi to Rome", "How many are flying?")
			booked := turn("2", "Booked 2 from Tbilisi to Rome.")
			turn(booked.Buttons[0].Payload, "You have the window.")
		})

		It("answers a retrieval intent, typed or from a button", func() {
			turn("can I bring my cat", "Small pets may fly.")
			turn("how many suitcases are included", "One bag is free.")
			turn(turn("hi", "Hello.").Buttons[0].Payload, "One bag is free.")
		})

		It("falls back, and goes on", func() {
			turn("recalibrate quantum marmalade", "Please say that another way.")
			turn("hello", "Hello.")
		})

		It("takes its own payloads", func() {
			turn("book a flight", "Where to?")
			r, err := core.send("POST", "/webhooks/rest/webhook",
				fmt.Sprintf(`{"sender": %q, "message": "/restart"}`, CurrentSpecReport().LeafNodeText))
			Expect(r.body, err).To(MatchJSON("[]"))
			turn(`/book_flight`, "Where to?")
			Expect(core.log()).NotTo(Or(ContainSubstring("Failed to parse"), ContainSubstring("not defined in the domain")))
		})
	})

	DescribeTable("its loader reads what ours does", func(path string) {
		if sample, ok := strings.CutPrefix(path, "corpus "); ok {
			path = corpus(sample)
		} else {
			path = filepath.Join(root, path)
		}
		loaded := finish(rasaPython(GinkgoT().TempDir(), filepath.Join(root, "e2e/rasa/load.py"), path)).ok()
		theirs := decode[rasaData](loaded.stdout)
		data, err := new(host.Host).TrainingData(GinkgoT().Context(), path)
		Expect(err).NotTo(HaveOccurred())
		ours := asRasaData(data)
		Expect(theirs.Examples).NotTo(BeEmpty())
		Expect(distinct(ours.Examples)).To(Equal(distinct(theirs.Examples)))
		Expect(distinct(ours.Regexes)).To(Equal(distinct(theirs.Regexes)))
		Expect(distinct(ours.Lookups)).To(Equal(distinct(theirs.Lookups)))
		Expect(ours.Synonyms).To(Equal(theirs.Synonyms))
	},
		Entry(nil, "e2e/rasa/bot"),
		Entry(nil, "e2e/rasa/awkward"),
		Entry(nil, "examples/travel"),
		Entry(nil, "corpus samples/rasa-financial"),
		Entry(nil, "corpus samples/rasa-formats/formbot.yml"),
		Entry(nil, "corpus samples/rasa-formats/knowledgebasebot.yml"),
		Entry(nil, "corpus samples/rasa-formats/responseselectorbot.yml"),
		Entry(nil, "corpus samples/rasa-formats/demo-rasa.json"),
		Entry(nil, "corpus samples/rasa-chinese/demo-rasa_zh.json"),
		Entry(nil, "corpus samples/rasa-chinese/demo-rasa_zh_medical.json"),
		Entry(nil, "corpus samples/rasa-chinese/demo-rasa_zh_movie.json"),
	)
})

// rasaData is what load.py prints.
type rasaData struct {
	Examples         []rasaExample
	Regexes, Lookups [][2]string
	Synonyms         map[string]any
}

type rasaExample struct {
	Text, Intent string
	Entities     []entity
}

func asRasaData(data *nlu.Dataset) rasaData {
	r := rasaData{Synonyms: map[string]any{}}
	for _, synonym := range data.Synonyms {
		for _, text := range synonym.Texts {
			r.Synonyms[text] = synonym.Value
		}
	}
	for _, example := range data.Examples {
		e := rasaExample{Text: example.Text, Intent: example.Intent}
		for _, s := range example.Spans {
			text := nlu.Slice(example.Text, s.Start, s.End)
			if s.Value == nil {
				s.Value = text
			} else {
				r.Synonyms[text] = s.Value
			}
			e.Entities = append(e.Entities,
				entity{Entity: s.Entity, Role: s.Role, Group: s.Group, Start: s.Start, End: s.End, Value: s.Value})
		}
		r.Examples = append(r.Examples, e)
	}
	for _, regex := range data.Regexes {
		r.Regexes = append(r.Regexes, [2]string{regex.Name, regex.Pattern})
	}
	for _, lookup := range data.Lookups {
		for _, entry := range lookup.Entries {
			r.Lookups = append(r.Lookups, [2]string{lookup.Name, entry})
		}
	}
	return r
}

// distinct leaves out order and repeats, which Rasa does not keep.
func distinct[T any](items []T) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = fmt.Sprint(item)
	}
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}
