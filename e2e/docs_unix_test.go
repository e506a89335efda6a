//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

// prelude lets a page's commands run as they are written. A server goes to the background on a free
// port, and is waited for, since a signal sent while the shell is still forking may be lost. What takes minutes
// or installs things is not run, though nluhost still checks its flags.
const prelude = `
trap '[ -z "$server" ] || { kill $server; wait; }' EXIT
nluhost() {
	case "$*" in
	*--seeds*|*tagger.py*|*python-tagger*|"data fetch"*) "$BINARY" "$@" --help >/dev/null ;;
	review*--simulate*) withTinyEncoder "$@" ;;
	review*) withTinyEncoder "$@" --help >/dev/null ;;
	serve*) "$BINARY" "$@" --addr "$ADDRESS" & server=$!; curl localhost:5005/readyz >/dev/null 2>&1 ;;
	*builtin:pretrained*|*builtin:frozen*|embed*) withTinyEncoder "$@" ;;
	*) "$BINARY" "$@" ;;
	esac
}
# Nothing is downloaded: every stage that has an encoder gets the tiny one.
withTinyEncoder() {
	case "$*" in
	*builtin:default*|*encoder.model=*) "$BINARY" "$@" --help >/dev/null ;;
	train*builtin:pretrained*|eval*builtin:pretrained*) "$BINARY" "$@" --set "taggers.encoder.model=$ENCODER" ;;
	*) "$BINARY" "$@" --set "featurizers.encoder.model=$ENCODER" ;;
	esac
}
curl() {
  command curl -fsS --noproxy '*' --retry 30 --retry-delay 1 --retry-connrefused "${@/localhost:5005/$ADDRESS}"
}
go() {
	case "$*" in
	"run ./cmd/nluhost "*) shift 2; nluhost "$@" ;;
	"test ./"*|"install "*|"run ./e2e/"*) ;;
	*) command go "$@" ;;
	esac
}
# The Python steps start from the top of the clone again.
conda() { cd "$top"; }
top=$PWD
`

func codeBlocks(page, language string) (blocks []string) {
	for _, found := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(read(page), -1) {
		blocks = append(blocks, found[1])
	}
	return blocks
}

func pages() []string {
	pages, _ := filepath.Glob("../docs/*.md")
	return append(pages, "../README.md")
}

// readersFolder is the top of a clone, with the files that the pages suppose their reader to have.
func readersFolder() string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for from, to := range map[string]string{
		"examples": "examples", "configs": "configs", "framework/pluginpb": "framework/pluginpb", "examples/travel": "my-bot",
	} {
		Expect(os.CopyFS(filepath.Join(dir, to), os.DirFS(filepath.Join(root, from)))).To(Succeed())
	}
	Expect(os.Symlink(root, filepath.Join(dir, "nluhost"))).To(Succeed())
	copyFile(travelModel(), filepath.Join(dir, "bot.nlu"))
	copyFile(filepath.Join(dir, "my-bot/data/nlu.yml"), filepath.Join(dir, "nlu.yml"))
	copyFile(filepath.Join(dir, "my-bot/tests/nlu.yml"), filepath.Join(dir, "held-out.yml"))
	writeIn(dir, "logs.txt",
		fill("fly to %|a hotel in %|is it raining in %|rent a car at % airport", "Oslo|Rome|Lima|Bern|Riga|Porto"))
	writeIn(dir, "glove.6B.100d.txt", "flight 0.1 0.2\nhotel -0.3 0.1\n")
	for _, block := range codeBlocks("../docs/features.md", "yaml") {
		if strings.Contains(block, "featurizer-vectors") {
			writeIn(dir, "vectors.yaml", block)
		}
	}
	return dir
}

var _ = Describe("The docs", func() {
	for _, page := range pages() {
		// The tutorials' own specs also check what their commands give.
		if name := filepath.Base(page); name != "tutorial.md" && name != "frames.md" {
			It("show commands that run, in "+name, func() {
				script := strings.Join(codeBlocks(page, "sh"), "")
				if script == "" {
					return
				}
				if strings.Contains(script, "atis") {
					corpus("atis")
				}
				tool("curl")
				dir := readersFolder()
				cmd := exec.Command(tool("bash"), "-ec", prelude+"set -v\n"+strings.ReplaceAll(script, "~/", dir+"/"))
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "BINARY="+binary, "ENCODER="+tinyEncoder(), "ADDRESS="+freeAddress())
				finish(cmd).ok()
			})
		}
	}

	It("show configs that the schema allows", func() {
		schema, err := jsonschema.NewCompiler().Compile(filepath.Join(root, "configs/schema.json"))
		Expect(err).NotTo(HaveOccurred())
		configs := 0
		for _, page := range pages() {
			for _, block := range codeBlocks(page, "yaml") {
				if regexp.MustCompile(`(?m)^(extends|featurizers|taggers|discovery|plugins|fallback):`).MatchString(block) {
					var config any
					Expect(yaml.Unmarshal([]byte(block), &config)).To(Succeed(), page)
					text, _ := json.Marshal(config)
					Expect(schema.Validate(decode[any](string(text)))).To(Succeed(), "%s:\n%s", page, block)
					configs++
				}
			}
		}
		Expect(configs).To(BeNumerically(">", 5))
	})

	It("link only to files and headings that exist", func() {
		for _, page := range pages() {
			prose := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(read(page), "x")
			for _, link := range regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(prose, -1) {
				target := page
				if link[1] != "" {
					target = filepath.Join(filepath.Dir(page), link[1])
				}
				Expect(target).To(BeAnExistingFile(), page)
				if link[2] != "" {
					heading := fmt.Sprintf(`(?mi)^#+ %s$`, strings.ReplaceAll(link[2], "-", `\W+`))
					Expect(regexp.MustCompile(heading).MatchString(read(target))).To(BeTrue(), "%s: %s", page, link[0])
				}
			}
		}
	})
})
