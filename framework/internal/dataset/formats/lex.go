package formats

import (
	"path"
	"path/filepath"
	"strings"
)

// lexLocale is in each folder under a V2 bot's BotLocales.
const lexLocale = "BotLocale.json"

// isLexV1 is true of an exported bot, intent or slot type, and of the last two as the API gives them.
func isLexV1(d jsonDocument) bool {
	return d.has("resource") && strings.EqualFold(d.get("metadata").get("importType").text(), "LEX") ||
		d.has("name", "sampleUtterances") && !isLexV2Part(d) || d.has("name", "enumerationValues")
}

func isLexV2Part(d jsonDocument) bool {
	return d.has("name", "identifier") && (d.has("sampleUtterances") || d.has("dataPrivacy") ||
		d.has("nluConfidenceThreshold") || d.has("slotTypeName") || d.has("slotTypeValues")) ||
		d.get("metaData").get("fileFormat").text() == "LexJson" || d.get("sampleUtterances").first().opens('{')
}

func newLexExport(f *File) *amazonExport {
	e := newAmazonExport(f, "Lex")
	e.lose("prompts, responses and code hooks")
	return e
}

func readLexV1(f *File, d jsonDocument) {
	e, resource := newLexExport(f), d.get("resource")
	if resource == nil {
		resource = d.root
	}
	e.language(resource.get("locale").text())
	intents, slotTypes := d.list(f, resource.get("intents")), d.list(f, resource.get("slotTypes"))
	if resource.get("enumerationValues") != nil {
		slotTypes = append(slotTypes, resource)
	} else if resource.get("intents") == nil {
		intents = append(intents, resource)
	}
	for _, slotType := range slotTypes {
		name := d.name(f, slotType, "name")
		var values [][]string
		for _, value := range d.list(f, slotType.get("enumerationValues")) {
			values = append(values, d.synonyms(f, value))
		}
		e.entity(d.line(slotType), name, slotType.get("valueSelectionStrategy").text() == "TOP_RESOLUTION", values...)
		for _, setting := range d.list(f, slotType.get("slotTypeConfigurations")) {
			e.regex(d.line(setting), name, d.name(f, setting.get("regexConfiguration"), "pattern"))
		}
	}
	for _, item := range intents {
		intent, slots := lexIntent(e, d, item), d.list(f, item.get("slots"))
		for _, slot := range slots {
			e.slot(d.line(slot), intent, d.name(f, slot, "name"), slot.get("slotType").text())
		}
		e.samples(d, intent, item.get("sampleUtterances"))
		for _, slot := range slots {
			e.replies(d, intent, slot.get("sampleUtterances"))
		}
	}
	e.finish()
}

func lexIntent(e *amazonExport, d jsonDocument, item jsonValue) amazonIntent {
	if item.get("inputContexts").first() != nil {
		e.lose("contexts")
	}
	return e.newIntent(d.line(item), d.name(e.File, item, "name"), item.get("parentIntentSignature").text())
}

// lexReader reads an unpacked V2 bot: one locale of its BotLocales, or the locale's folder itself.
type lexReader struct{}

func (lexReader) matches(in input, by clue) bool {
	return by == byFolder && (filepath.Base(in.path) == "BotLocales" || isFile(filepath.Join(in.path, lexLocale)))
}

func (lexReader) read(f *File, in input) {
	f.Used = append(f.Used, filepath.Join(in.path, "..", "Bot.json"), filepath.Join(in.path, "..", "..", "Manifest.json"))
	readLexV2(f, folderBundle(f, in.path, "."))
}

func readLexV2(f *File, b bundle) {
	var locales []string
	folders := map[string]string{}
	for _, name := range b.ending(lexLocale) {
		locale := b.document(f, name).get("identifier").text()
		if locale == "" {
			locale = filepath.Base(b.pathOf(path.Dir(name)))
		}
		if folders[locale] != "" {
			f.Fail(0, "this is a second bot in %s; name the folder of one", locale)
		}
		locales, folders[locale] = append(locales, locale), path.Dir(name)
	}
	if len(locales) == 0 {
		f.foreign(0, "no folder in it has a "+lexLocale+"; export the bot again")
		return
	}
	e, locale := newLexExport(f), f.chooseLanguage(locales, "en-US")
	e.language(locale)
	b = b.under(folders[locale])
	for _, name := range b.ending("SlotType.json") {
		readLexV2Type(e, b.document(f, name))
	}
	slots := map[string][]string{}
	for _, name := range b.ending("Slots/*/Slot.json") {
		intent := path.Join(name, "../../../Intent.json")
		slots[intent] = append(slots[intent], name)
	}
	for _, name := range b.ending("Intent.json") {
		readLexV2Intent(e, b, name, slots[name])
	}
	e.finish()
}

func readLexV2Intent(e *amazonExport, b bundle, name string, slotNames []string) {
	d := b.document(e.File, name)
	intent := lexIntent(e, d, d.root)
	var slots []jsonDocument
	for _, name := range slotNames {
		slot := b.document(e.File, name)
		e.slot(1, intent, slot.name(e.File, slot.root, "name"), slot.get("slotTypeName").text())
		slots = append(slots, slot)
	}
	e.member = b.pathOf(name)
	e.samples(d, intent, d.get("sampleUtterances"))
	for i, slot := range slots {
		e.member = b.pathOf(slotNames[i])
		e.replies(slot, intent, slot.get("valueElicitationSetting").get("sampleUtterances"))
	}
}

func readLexV2Type(e *amazonExport, d jsonDocument) {
	name, selection := d.name(e.File, d.root, "name"), d.get("valueSelectionSetting")
	var values [][]string
	for _, value := range d.list(e.File, d.get("slotTypeValues")) {
		texts := []string{value.get("sampleValue").get("value").text()}
		for _, synonym := range d.list(e.File, value.get("synonyms")) {
			texts = append(texts, synonym.get("value").text())
		}
		values = append(values, texts)
	}
	// The API writes TopResolution, and exports TOP_RESOLUTION.
	closed := strings.HasPrefix(strings.ToLower(selection.get("resolutionStrategy").text()), "top")
	e.entity(1, name, closed, values...)
	if pattern := selection.get("regexFilter").get("pattern"); pattern.text() != "" {
		e.regex(d.line(pattern), name, pattern.text())
	}
	if d.get("externalSourceSetting").opens('{') {
		e.lose("grammars", name)
	}
}
