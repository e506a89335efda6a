package formats_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/datatest"
)

// toolFiles returns the files under testdata/tools/name, by their paths from testdata/tools.
func toolFiles(t testing.TB, name string) map[string]string {
	t.Helper()
	files, root := map[string]string{}, os.DirFS("testdata/tools")
	err := fs.WalkDir(root, name, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, path)
		files[path] = strings.ReplaceAll(string(content), "\r\n", "\n")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func zipOf(t testing.TB, files map[string]string, rename func(string) string) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.Create(rename(name))
		if err == nil {
			_, err = w.Write([]byte(files[name]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// loadTool gives all that a path says, a line each, and the notes without their file's name.
func loadTool(t *testing.T, paths ...string) []string {
	t.Helper()
	var notes []string
	data, problems, err := dataset.Load(t.Context(), paths, dataset.Options{Note: func(note string) {
		_, note, _ = strings.Cut(note, ": ")
		notes = append(notes, note)
	}})
	if err != nil {
		t.Fatal(err)
	}
	datatest.ExpectProblems(t, problems)
	lines := append(datatest.Show(data.Examples), fmt.Sprint(data.Language, " ", data.Entities))
	for _, s := range data.Synonyms {
		lines = append(lines, fmt.Sprintf("%s %s = %q", s.Entity, s.Value, s.Texts))
	}
	for _, r := range data.Regexes {
		lines = append(lines, r.Name+" ~ "+r.Pattern)
	}
	if data.Zone != "" {
		lines = append(lines, data.Zone)
	}
	return append(lines, notes...)
}

const anotherLanguage = "; for another, add @LANGUAGE to the path"

var toolsSay = map[string][]string{
	"dialogflow": {
		"order|two masala tea now|number:cups 0-3|tea:drink 4-14",
		"order|bring chai on tomorrow.|tea:drink 6-10|time:day 14-22",
		"order|bring masala tea on next Friday.|tea:drink 6-16|time:day 20-31",
		"order|bring sencha on June 3rd.|tea:drink 6-12|time:day 16-24",
		"nlu_fallback|mail me@example.org a taxi",
		"en [{pot false} {tea true} {ticket false} {amount-of-money false} {number false} {time false}]",
		`tea chai = ["masala tea"]`, `ticket ~ T\d{3}`, "Europe/Oslo",
		"using en of the languages en, fr, en-gb" + anotherLanguage,
		"not carried over from Dialogflow: the parts of composite entities (pot); responses; contexts; " +
			"intents whose priority is Ignore (retired); events; intents with no examples (welcome)",
	},
	"alexa": {
		"AMAZON.PauseIntent|wait a bit", "nlu_fallback|call a taxi", "Order|hold on",
		"Order|two cups of chai|number:cups 0-3|Tea:drink 12-16",
		"Order|15 cups of masala tea|number:cups 0-2|Tea:drink 11-21",
		"Order|forty five cups of chai|number:cups 0-10|Tea:drink 19-23",
		"|just masala tea|Tea:drink 5-15", "|just chai|Tea:drink 5-9",
		"AMAZON.PauseIntent|pause", "AMAZON.PauseIntent|pause it", "AMAZON.PauseIntent|please pause",
		"en-US [{Tea false} {number false}]", `Tea chai = ["masala tea"]`,
		"using en-US of the languages de-DE, en-US" + anotherLanguage,
		"not carried over from Alexa: the dialog's prompts and validations; the ids of values (Tea); " +
			"Amazon's phrases for built-in intents, for which a few of ours stand (AMAZON.PauseIntent); " +
			"intents with no examples (AMAZON.NavigateHomeIntent)",
	},
	"lex1.json": {
		"Order|tea please", "Order|chai at 8 pm|Tea:drink 0-4|time:when 8-12",
		"Order|masala tea at noon|Tea:drink 0-10|time:when 14-18", "Order|chai at 7:45|Tea:drink 0-4|time:when 8-12",
		"en-GB [{Tea true} {Ticket false} {time false}]", `Tea chai = ["masala tea"]`, "Ticket ~ T[0-9]{3}",
		"not carried over from Lex: prompts, responses and code hooks",
	},
	"lex2": {
		"Order|some chai|Tea:drink 5-9", "Order|some masala tea|Tea:drink 5-15",
		"|for tomorrow|time:day 4-12", "|for next Friday|time:day 4-15", "|for June 3rd|time:day 4-12",
		"en-GB [{Tea true} {time false}]", `Tea chai = ["masala tea"]`,
		"using en_GB of the languages de_DE, en_GB" + anotherLanguage,
		"not carried over from Lex: prompts, responses and code hooks",
	},
	"watson.json": {
		"order|à Ann, thanks|guest 2-5", "order|chai for @someone|tea 0-4", "order|masala tea for @someone|tea 0-10",
		"order|one masala tea|tea 4-14", "nlu_fallback|call a taxi",
		"en [{tea true} {guest false} {ticket false} {custom_number true} {number false}]",
		`tea chai = ["masala tea"]`, `ticket ~ T\d{3}`,
		"not carried over from Watson Assistant: the dialog; fuzzy matching (tea); the names of patterns (ticket); " +
			"names that built-in types now have (number is custom_number)",
	},
	"watson-actions.json": {
		"Order tea|tea please", "en []", "not carried over from Watson Assistant: the steps of actions, and their options",
	},
}

func TestToolsExportsHoweverSavedAndPacked(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for name, want := range toolsSay {
		for way, save := range map[string]func(string) string{
			"clean":    strings.Clone,
			"one line": strings.NewReplacer("\n", "").Replace,
			"Notepad":  func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
			"UTF-16":   func(s string) string { s, _ = utf16.NewEncoder().String(s); return s },
		} {
			t.Run(name+"/"+way, func(t *testing.T) {
				files := toolFiles(t, name)
				for path, content := range files {
					files[path] = save(content)
				}
				packed := maps.Clone(files)
				packed["__MACOSX/"+name+"/._agent.json"] = "\x00\x05"
				files["flat.zip"] = zipOf(t, files, func(s string) string { return strings.TrimPrefix(s, name+"/") })
				files["mac.zip"] = zipOf(t, packed, strings.Clone)
				files["windows"] = zipOf(t, packed, strings.NewReplacer("/", `\`).Replace)
				datatest.InFolder(t, files)
				for _, path := range []string{name, "flat.zip", "mac.zip", "windows"} {
					datatest.Equal(t, loadTool(t, path), want)
				}
			})
		}
	}
}

func TestAPathNamesALanguage(t *testing.T) {
	datatest.InFolder(t, toolFiles(t, "."))
	for path, want := range map[string][]string{
		"dialogflow/agent.json@fr-CA":   {"order|un thé", "nlu_fallback|mail me@example.org a taxi"},
		"dialogflow@en-GB":              {"order|a cuppa", toolsSay["dialogflow"][0]},
		"lex2@de":                       {"Order|einen Tee", "de-DE []"},
		"lex2/TeaRoom/BotLocales/de_DE": {"Order|einen Tee", "de-DE []"},
		"alexa@de": {
			"Order|2 Tassen|number:cups 0-1", "Order|15 Tassen|number:cups 0-2", "Order|340 Tassen|number:cups 0-3",
			"de-DE [{number false}]",
		},
	} {
		datatest.Equal(t, loadTool(t, filepath.FromSlash(path))[:len(want)], want)
	}
	datatest.Equal(t, loadTool(t, "lex2@de", "lex2@en", "lex2@de")[:3],
		[]string{"Order|einen Tee", toolsSay["lex2"][0], toolsSay["lex2"][1]})
	_, _, err := dataset.Load(t.Context(), []string{"lex2@es"}, dataset.Options{})
	datatest.ExpectUnreadable(t, err, "lex2: it has no export in the language es")
}

func TestAnAgentsFolderMayHoldOtherFiles(t *testing.T) {
	files := toolFiles(t, "dialogflow")
	files["dialogflow/backup.zip"] = zipOf(t, files, strings.Clone)
	files["dialogflow/photos.zip"] = zipOf(t, map[string]string{"a.png": ""}, strings.Clone)
	files["dialogflow/more.yml"] = datatest.Rasa("greet", "hello")
	files["dialogflow/intents/gone_usersays_en.json"] = "[]"
	datatest.InFolder(t, files)
	data, problems, err := dataset.Load(t.Context(), []string{"dialogflow"}, dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	datatest.Equal(t, datatest.Show(data.Examples), append(toolsSay["dialogflow"][:5:5], "greet|hello"))
	datatest.Equal(t, filepath.ToSlash(data.Examples[1].Source.String()), "dialogflow/intents/order_usersays_en.json:5")
	datatest.ExpectProblems(t, problems, "gone_usersays_en.json: *gone.json*missing", "backup.zip: *name it with --data")
}

func TestToolsMistakesAreNamed(t *testing.T) {
	all := toolFiles(t, ".")
	zipped := func(pairs ...string) string {
		files := map[string]string{}
		for pair := range slices.Chunk(pairs, 2) {
			files[pair[0]] = pair[1]
		}
		return zipOf(t, files, strings.Clone)
	}
	stated := func(header zip.FileHeader) string {
		var out bytes.Buffer
		archive := zip.NewWriter(&out)
		if _, err := archive.CreateRaw(&header); err != nil || archive.Close() != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	for want, content := range map[string]string{
		"one file of a Dialogflow agent":    all["dialogflow/intents/order_usersays_en.json"],
		"one file of a Lex V2 bot":          all["lex2/TeaRoom/BotLocales/en_GB/Intents/Order/Intent.json"],
		"an Alexa intent schema":            `{"intents": [{"intent": "Order", "slots": []}]}`,
		"a:3: *has {drink}, but its intent": strings.Replace(all["lex1.json"], `"drink"`, `"cup"`, 1),
		"a:3: *within the 13 characters":    strings.Replace(all["watson.json"], "5]", "14]", 1),
		"a:1: expected a list":              `{"languageModel": {"intents": [{"name": "i", "samples": "hello"}]}}`,
		"Dialogflow CX":                     zipped("agent.json", `{"defaultLanguageCode": "en"}`),
		"several Dialogflow agents":         zipped("a/agent.json", "{}", "b/agent.json", "{}"),
		"a Wit.ai app":                      zipped("w/app.json", "{}", "w/utterances/utterances-1.json", "{}"),
		`holds "a.csv", "b.json"*unzip it`:  zipped("a.csv", "", "b.json", "{}"),
		"a/intents/i.json:2: bad JSON":      zipped("agent.json", "{}", "intents/i.json", "{\n,"),
		"holds no files":                    zipped(),
		"cut short":                         zipped("agent.json", "{}")[:40],
		"over the limit of 512 MiB":         stated(zip.FileHeader{Name: "agent.json", UncompressedSize64: 1 << 30}),
		"has a password":                    stated(zip.FileHeader{Name: "agent.json", Flags: 1}),
		"a/agent.json: cannot unpack":       stated(zip.FileHeader{Name: "agent.json", Method: 99}),
	} {
		_, _, err := dataset.Parse("a", []byte(content), dataset.Options{})
		datatest.ExpectUnreadable(t, err, want)
	}
}

// lexIntent has the slots a and b of the type T, which slotType completes.
func lexIntent(slotType string, samples ...string) string {
	return `{"name": "i", "slots": [{"name": "a", "slotType": "T"}, {"name": "b", "slotType": "T"}],
		"sampleUtterances": ["` + strings.Join(samples, `", "`) + `"], "slotTypes": [{"name": "T", ` + slotType + `}]}`
}

func TestTemplatesCoverValuesWithinBounds(t *testing.T) {
	values := func(n int) string {
		var list []string
		for i := range n {
			list = append(list, fmt.Sprintf(`{"value": "v%d"}`, i))
		}
		return `"enumerationValues": [` + strings.Join(list, ",") + "]"
	}
	for _, c := range []struct{ values, examples, shown int }{{1, 3, 1}, {2, 6, 2}, {12, 12, 12}, {500, 18, 18}} {
		data, _ := datatest.MustParse(t, "a.json", lexIntent(values(c.values), "x {a}", "y {a}", "z {a}"))
		shown, templates := map[string]bool{}, map[string]bool{}
		for _, example := range data.Examples {
			shown[example.Text[2:]], templates[example.Template] = true, true
		}
		datatest.Equal(t, []int{len(data.Examples), len(shown), len(templates)}, []int{c.examples, c.shown, 3})
	}
	data, _ := datatest.MustParse(t, "a.json", lexIntent(values(2), "{a} {b}"))
	datatest.Equal(t, datatest.Show(data.Examples), []string{"i|v0 v1|T:a 0-2|T:b 3-5", "i|v1 v0|T:a 0-2|T:b 3-5"})
}

func TestTemplatesAreFilledFromPatterns(t *testing.T) {
	for _, pattern := range []string{`[A-Z]{2}-[0-9]{3,}`, `(ab|c)+[^a-z]?x`, `^((((a{0})*)*)*)*é.$`} {
		data, _ := datatest.MustParse(t, "a.json",
			lexIntent(`"slotTypeConfigurations": [{"regexConfiguration": {"pattern": "`+pattern+`"}}]`, "{a}"))
		for _, example := range data.Examples {
			if !regexp.MustCompile("^(?:"+pattern+")$").MatchString(example.Text) || len(data.Examples) < 2 {
				t.Errorf("%s gave %q", pattern, datatest.Show(data.Examples))
			}
		}
	}
}

// FuzzTools spoils one file of an export, which is zipped so that the readers of several files are reached too.
func FuzzTools(f *testing.F) {
	all := toolFiles(f, ".")
	names := slices.Sorted(maps.Keys(all))
	for i, name := range names {
		f.Add(uint8(i), all[name])
	}
	f.Fuzz(func(t *testing.T, which uint8, content string) {
		name := names[int(which)%len(names)]
		tool, _, _ := strings.Cut(name, "/")
		files := maps.Clone(all)
		maps.DeleteFunc(files, func(path, _ string) bool { return !strings.HasPrefix(path, tool) })
		files[name] = content
		for _, content := range []string{content, zipOf(t, files, strings.Clone)} {
			if data, _, err := dataset.Parse("a.json", []byte(content), dataset.Options{}); err == nil {
				for _, example := range data.Examples {
					checkSpans(t, example)
				}
			}
		}
	})
}
