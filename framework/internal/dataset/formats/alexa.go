package formats

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// alexaModel matches the name of a locale's interaction model, which lies in one of alexaFolders.
const alexaModel = "[a-z][a-z]-[A-Z][A-Z].json"

var alexaFolders = []string{"custom", "models"}

// alexaReader reads one locale from a skill's folder of interaction models.
type alexaReader struct{}

func (alexaReader) matches(in input, by clue) bool {
	if by != byFolder {
		return false
	}
	entries, _ := os.ReadDir(in.path)
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })
	// With anything else in it, it is an ordinary folder.
	if len(entries) == 0 || slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !isAlexaModel(e.Name()) }) {
		return false
	}
	first := filepath.Join(in.path, entries[0].Name())
	if !isFile(first) {
		return false
	}
	content, _ := readFile(first)
	return bytes.Contains(bytes.ReplaceAll(content, []byte{0}, nil), []byte(`"languageModel"`)) // UTF-16 too
}

func (alexaReader) read(f *File, in input) {
	f.Used = append(f.Used, filepath.Join(in.path, "..", "skill.json"), filepath.Join(in.path, "..", "..", "skill.json"))
	readAlexaLocales(f, folderBundle(f, in.path, "."))
}

func isAlexaModel(name string) bool {
	matched, _ := path.Match(alexaModel, name)
	return matched
}

func readAlexaLocales(f *File, b bundle) {
	var locales []string
	for _, name := range b.ending(alexaModel) {
		locales = append(locales, strings.TrimSuffix(name, ".json"))
	}
	if len(locales) == 0 {
		f.Fail(0, "cannot read the interaction models in it")
		return
	}
	if d := b.document(f, f.chooseLanguage(locales, "en-US")+".json"); isAlexa(d) {
		readAlexa(f, d)
	} else if d.root != nil {
		f.Fail(0, `expected an Alexa interaction model, which has "languageModel"`)
	}
}

func isAlexa(d jsonDocument) bool { return d.has("interactionModel") || d.has("languageModel") }

// isAlexaSchema is true of the intent schema that came before interaction models.
func isAlexaSchema(d jsonDocument) bool {
	return len(d.members) == 1 && d.get("intents").first().get("intent") != nil &&
		!slices.ContainsFunc(slices.Collect(d.get("intents").items()), func(intent jsonValue) bool {
			for key := range intent.fields() {
				if key != "intent" && key != "slots" {
					return true
				}
			}
			return false
		})
}

func readAlexa(f *File, d jsonDocument) {
	e := newAmazonExport(f, "Alexa")
	// The model does not say its locale; its file's name does.
	if name := filepath.Base(f.at(0).File); isAlexaModel(name) {
		e.language(strings.TrimSuffix(name, ".json"))
	}
	whole := d.get("interactionModel")
	if whole == nil {
		whole = d.root
	}
	if whole.get("dialog") != nil {
		e.lose("the dialog's prompts and validations")
	}
	model := whole.get("languageModel")
	for _, slotType := range d.list(f, model.get("types")) {
		readAlexaType(e, d, slotType)
	}
	for _, item := range d.list(f, model.get("intents")) {
		name := d.name(f, item, "name")
		intent, slots := e.newIntent(d.line(item), name, name), d.list(f, item.get("slots"))
		for _, slot := range slots {
			e.slot(d.line(slot), intent, d.name(f, slot, "name"), slot.get("type").text())
		}
		e.samples(d, intent, item.get("samples"))
		for _, slot := range slots {
			e.replies(d, intent, slot.get("samples"))
		}
	}
	e.finish()
}

func readAlexaType(e *amazonExport, d jsonDocument, slotType jsonValue) {
	name, supplier := d.name(e.File, slotType, "name"), slotType.get("valueSupplier")
	if supplier.get("valueCatalog") != nil {
		e.lose("values kept in catalogs", name)
	}
	var values [][]string
	for _, value := range slices.Concat(d.list(e.File, slotType.get("values")), d.list(e.File, supplier.get("values"))) {
		values = append(values, d.synonyms(e.File, value.get("name")))
		if value.get("id").text() != "" {
			e.lose("the ids of values", name)
		}
	}
	e.entity(d.line(slotType), name, false, values...)
}
