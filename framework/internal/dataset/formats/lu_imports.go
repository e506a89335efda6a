package formats

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	luQnASections = "QnA sections"
	// These bound what wildcards and references can multiply.
	maxLUFiles, maxLUReferred = 2000, 1_000_000
)

// luProject is a .lu file with those that it imports.
type luProject struct {
	*luisApp
	// files holds each file that was read, by its absolute path.
	files    map[string]*luFile
	imported map[*luFile]bool
	referred int
}

func (p *luProject) parse(name, text string) *luFile {
	defer func(member string) { p.member = member }(p.member)
	p.member = name
	key, _ := filepath.Abs(name)
	p.files[key] = parseLU(p.File, text)
	return p.files[key]
}

// take adds a file and its imports. In a folder each file is read in its own turn, so they lend only their entities.
func (p *luProject) take(root *luFile) {
	defer func(member string) { p.member = member }(p.member)
	all := []*luFile{root}
	p.imported[root] = true
	for i := 0; i < len(all) && !p.stopped(); i++ {
		p.member = all[i].name
		for _, line := range all[i].imports {
			for _, file := range p.open(all[i], line.number, luImport(line.text)) {
				if !p.imported[file] {
					p.imported[file], all = true, append(all, file)
				}
			}
		}
	}
	p.define(all)
	for _, file := range slices.Backward(all) { // The root's has the last word.
		p.language(file.settings["@app.culture"])
	}
	for _, file := range all {
		p.member = file.name
		if p.InFolder && file != root {
			if relative, _ := filepath.Rel(filepath.Dir(root.name), file.name); !filepath.IsLocal(relative) &&
				len(file.utterances) > 0 {
				p.lose("the intents of imports, unless --data covers them too", relative)
			}
			continue
		}
		p.takeIntents(file)
	}
}

func (p *luProject) takeIntents(file *luFile) {
	if file.hasQnA {
		p.lose(luQnASections)
	}
	for _, name := range file.intents {
		p.declareIntent(name)
	}
	for _, u := range file.utterances {
		if target, ok := luLink(u.text); ok && strings.Contains(target, "#") {
			p.refer(file, u, target)
		} else if !p.stopped() {
			p.utteranceLine(u, "")
		}
	}
}

// utteranceLine adds an utterance or a pattern, unless only asks for the other.
func (p *luProject) utteranceLine(u luUtterance, only string) {
	if len(u.text) > maxMarkup {
		p.Fail(u.number, "the text is over the limit of %d characters; cut it into utterances", nlu.MaxTextLength)
		return
	}
	m, ok := parseLUMarkup(u.text)
	switch {
	case !ok:
		p.Fail(u.number, `a "{" is never closed, or names no entity; write {@city=Oslo}, or \{ for the character`)
	case m.isPattern() && only != "utterances":
		p.pattern(u.number, u.intent, u.text)
	case !m.isPattern() && only != "patterns":
		m.Intent = u.intent
		p.labelledUtterance(u.number, m.Example)
	}
}

// refer gives an intent the lines that "other.lu#Help" or "other.lu#*utterances*" stands for.
func (p *luProject) refer(from *luFile, at luUtterance, target string) {
	path, part, _ := strings.Cut(target, "#")
	if strings.HasSuffix(part, "?") {
		p.lose(luQnASections)
		return
	}
	intent, only, _ := strings.Cut(strings.TrimSuffix(part, "*"), "*")
	for _, file := range p.open(from, at.number, path) {
		found := false
		for _, u := range file.utterances {
			p.referred++
			if p.referred > maxLUReferred {
				p.Fail(at.number, "the references cover over %d lines; copy the utterances here", maxLUReferred)
				return
			}
			if _, isLink := luLink(u.text); !isLink && (intent == "" || intent == u.intent) {
				found = true
				p.utteranceLine(luUtterance{luLine{at.number, u.text}, at.intent}, strings.ToLower(only))
			}
		}
		if !found && !strings.HasSuffix(path, "*") {
			p.Warn(at.number, "%s stands for no utterances", diag.Quote(target))
		}
	}
}

// luLink returns the target of a line that is "[name](target)".
func luLink(line string) (string, bool) {
	name, target, ok := strings.Cut(line, "](")
	ok = ok && strings.HasPrefix(name, "[") && !strings.Contains(name, "]") && strings.HasSuffix(target, ")") &&
		!strings.ContainsAny(target, "(|{")
	return strings.TrimSpace(strings.TrimSuffix(target, ")")), ok
}

// luImport reads "[name](target)" and "[id]: target". "[name][id]" only points to one of the latter.
func luImport(line string) string {
	target, ok := luLink(line)
	if _, after, found := strings.Cut(line, "]"); !ok && found && strings.HasPrefix(strings.TrimSpace(after), "[") {
		return ""
	} else if !ok {
		target = cmp.Or(strings.Trim(after, ` :()"`), line)
	}
	return target
}

// open reads the .lu files that a relative path names: one, a folder's ("*"), or all below it ("**").
func (p *luProject) open(from *luFile, line int, target string) (found []*luFile) {
	path := filepath.FromSlash(strings.ReplaceAll(target, `\`, "/"))
	switch {
	case target == "":
		return nil
	case strings.HasSuffix(target, ".qna"):
		p.lose(luQnASections)
		return nil
	case !p.onDisk || strings.Contains(target, ":") || strings.IndexAny(target, `/\`) == 0:
		p.Warn(line, "left out %s: only a relative path from a file on the disk is followed", diag.Quote(target))
		return nil
	}
	names := p.glob(filepath.Join(filepath.Dir(from.name), path))
	if len(names) == 0 {
		p.Warn(line, "left out %s: found no such .lu file", diag.Quote(target))
	}
	for _, name := range names {
		key, _ := filepath.Abs(name)
		if p.files[key] == nil {
			if len(p.files) >= maxLUFiles {
				p.Fail(line, "it imports over %d files; name their folder with --data instead", maxLUFiles)
				return nil
			}
			content, err := readFile(name)
			if err != nil {
				p.Fail(line, "cannot read %s: %v", diag.Quote(name), err)
			}
			text, _ := p.decode(name, content)
			p.parse(name, text)
		}
		found = append(found, p.files[key])
	}
	return found
}

func (p *luProject) glob(path string) (names []string) {
	isLU := func(name string) bool {
		info, err := os.Stat(name)
		return err == nil && info.Mode().IsRegular() && strings.EqualFold(filepath.Ext(name), ".lu")
	}
	dir, last := filepath.Dir(path), filepath.Base(path)
	if !strings.HasPrefix(last, "*") {
		if isLU(path) {
			return []string{path}
		}
		return nil
	}
	// What cannot be listed is not found.
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || p.stopped() || len(names) > maxLUFiles:
			return fs.SkipAll
		case entry.IsDir() && name != dir && !strings.HasPrefix(last, "**"):
			return fs.SkipDir
		case isLU(name):
			names = append(names, name)
		}
		return nil
	})
	return names
}
