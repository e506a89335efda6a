package formats

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	saveSheet = "save it as .xlsx or CSV"
	asTable   = `a CSV with the columns "text" and "intent"`

	dialogflowCX = "this is a Dialogflow CX agent, which is not read (Dialogflow ES is); " +
		"put its training phrases in " + asTable
	wit      = "this is a Wit.ai app, which is not read; put its utterances in " + asTable
	botpress = "this is a Botpress export, which is not read; put its intents' utterances in " + asTable
	qnaMaker = "this is a knowledge base of QnA Maker or Azure's question answering, which is not read; " +
		"name an intent for each answer, and put its questions in " + asTable
	chatterBot = "this is a ChatterBot corpus, which has conversations and no intents; " +
		"put the users' lines in a text file for `nluhost discover`"
	aiml    = "this is AIML, which has patterns and replies but no intents; put examples in " + asTable
	chatito = "this is a Chatito or Chatette template, which is not read; " +
		"run that tool with its Rasa output, and name the files that it writes"
)

// refusals are the formats of other tools that are known and not read.
var refusals = []reader{
	refusedFolder{wit, []string{"app.json", "utterances"}},
	refusedFolder{wit, []string{"app.json", "expressions.json"}},
	refusedFolder{botpress, []string{"bot.config.json"}},
	refusedByExtension(botpress, ".bpz"),
	refusedByExtension(qnaMaker, ".qna"),
	refusedByExtension(aiml, ".aiml"),
	refusedByExtension(chatito, ".chatito", ".chatette"),
	refusedByExtension("this is spaCy's binary DocBin, which is not read; load it with spaCy, and write JSON Lines "+
		`such as {"text": "to Oslo", "intent": "go", "entities": [[3, 7, "city"]]}`, ".spacy"),
	refusal{why: "this is Parquet, which is not read; convert it, as with pandas: " +
		`read_parquet(PATH).to_json("rows.jsonl", orient="records", lines=True)`,
		recognise: func(in input, by clue) bool {
			return by == byName && in.inFolder && in.hasExtension(".parquet") ||
				by == byBytes && bytes.HasPrefix(in.content, []byte("PAR1")) && bytes.HasSuffix(in.content, []byte("PAR1"))
		}},
	refusedByBytes(dialogflowCX, func(in input) bool {
		return in.hasExtension(".blob") && bytes.Contains(in.content, []byte("Default Start Flow"))
	}),
	refusedByBytes(botpress, func(in input) bool { return tarHas(in.content, "bot.config.json") }),
	refusedByBytes("this is a trained Rasa model, which is not read; name the project that it was trained from: "+
		"the folder with data/ and domain.yml", func(in input) bool {
		return tarHas(in.content, "components", "fingerprint.json", "nlu", "core")
	}),
	refusedByBytes("this workbook is encrypted; remove its password, and "+saveSheet, func(in input) bool {
		const stream = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P" // "EncryptedPackage" starts so in UTF-16.
		return isCompoundFile(in.content) && bytes.Contains(in.content, []byte(stream))
	}),
	refusedByBytes("this is an Excel 97-2003 workbook (.xls), which is not read; "+saveSheet, func(in input) bool {
		return isCompoundFile(in.content) && in.hasExtension(".xls", ".xlsx", ".csv")
	}),
	refusedByBytes("this is a binary Excel workbook (.xlsb), which is not read; "+saveSheet, func(in input) bool {
		return zipHas(in.content, "xl/workbook.bin")
	}),
	refusedByBytes("this is an OpenDocument spreadsheet (.ods), which is not read; "+saveSheet, func(in input) bool {
		return isZip(in.content) && (in.hasExtension(".ods") ||
			bytes.Contains(in.content[:min(len(in.content), 100)], []byte("opendocument.spreadsheet")))
	}),
	refusedByBytes("this is a Numbers spreadsheet, which is not read; export it to Excel or CSV", func(in input) bool {
		return isZip(in.content) && in.hasExtension(".numbers")
	}),
	refusedByText(aiml, func(lines []string) bool {
		return strings.HasPrefix(lines[0], "<") && anyStarts(lines, "<aiml")
	}),
	refusedByText(chatterBot, func(lines []string) bool {
		return anyStarts(lines, "categories:") && anyStarts(lines, "conversations:")
	}),
	refusedByText(chatito, func(lines []string) bool {
		return anyStarts(lines, "%[") && (anyStarts(lines, "~[") || anyStarts(lines, "@[") || lines[0][0] == '%')
	}),
}

// refusedExports are those of them that are JSON documents.
var refusedExports = []jsonExport{
	{read: refuseJSON(qnaMaker), matches: func(d jsonDocument) bool {
		return d.has("qnaDocuments") || d.has("qnaList") || d.get("assets").get("qnas") != nil
	}},
	{read: refuseJSON(dialogflowCX), matches: func(d jsonDocument) bool {
		return d.has("startFlow") || d.get("trainingPhrases").first().get("repeatCount") != nil
	}},
	{read: refuseJSON(botpress), matches: func(d jsonDocument) bool {
		return d.has("name", "contexts") && d.get("utterances").opens('{')
	}},
	{read: refuseJSON(wit), matches: func(d jsonDocument) bool {
		return d.get("utterances").first().get("traits") != nil ||
			strings.HasPrefix(d.get("data").first().get("entities").first().get("value").text(), `"`)
	}},
}

func refusedByExtension(why string, extensions ...string) refusal {
	return refusal{why: why, recognise: func(in input, by clue) bool {
		return (by == byBytes || by == byName) && in.hasExtension(extensions...)
	}}
}

func refusedByBytes(why string, is func(in input) bool) refusal {
	return refusal{why: why, recognise: func(in input, by clue) bool { return by == byBytes && is(in) }}
}

// refusedByText is given a text's opening lines. A log may hold any.
func refusedByText(why string, is func(lines []string) bool) refusal {
	return refusal{why: why, recognise: func(in input, by clue) bool {
		return by == bySignature && (!in.raw || in.hasExtension(".yml", ".yaml", ".xml")) && is(opening(in.text))
	}}
}

func anyStarts(lines []string, prefix string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, prefix) })
}

// refusedFolder is known by what it holds, zipped or not.
type refusedFolder struct {
	why   string
	holds []string
}

func (r refusedFolder) matches(in input, by clue) bool {
	lacks := func(name string) bool {
		if by == byBytes {
			return !zipHas(in.content, name)
		}
		_, err := os.Stat(filepath.Join(in.path, name))
		return err != nil
	}
	return (by == byFolder || by == byBytes) && !slices.ContainsFunc(r.holds, lacks)
}

func (r refusedFolder) read(f *File, in input) {
	if in.content == nil { // It may lie among folders that do hold data.
		f.Warn(0, "skipped this folder: %s", r.why)
		return
	}
	f.foreign(0, r.why)
}

// isCompoundFile recognises the container of old Office files, and of encrypted new ones.
func isCompoundFile(content []byte) bool {
	return bytes.HasPrefix(content, []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"))
}

// tarHas reports whether one of some names is at the top of a .tar.gz, as far as its start shows.
func tarHas(content []byte, names ...string) bool {
	const enough = 64 << 20
	if !bytes.HasPrefix(content, []byte("\x1f\x8b")) {
		return false
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return false
	}
	for archive := tar.NewReader(io.LimitReader(unpacked, enough)); ; {
		header, err := archive.Next()
		if err != nil {
			return false
		}
		if top, _, _ := strings.Cut(path.Clean(header.Name), "/"); slices.Contains(names, top) {
			return true
		}
	}
}
