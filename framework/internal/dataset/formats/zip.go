package formats

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
)

// maxZipFiles leaves room for Dialogflow's 2,000 intents in each of its languages.
const maxZipFiles = 100_000

// zipReader reads an export from its archive, in memory.
type zipReader struct{}

func (zipReader) matches(in input, by clue) bool {
	if in.inFolder && in.hasExtension(".zip") {
		return by == byName || by == byPath
	}
	return by == byBytes &&
		(bytes.HasPrefix(in.content, []byte("PK\x03\x04")) || bytes.HasPrefix(in.content, []byte("PK\x05\x06")))
}

func (zipReader) read(f *File, in input) {
	if in.content == nil {
		skipZip(f)
		return
	}
	archive, err := zip.NewReader(bytes.NewReader(in.content), int64(len(in.content)))
	if err != nil {
		f.foreign(0, "this zip archive is damaged or cut short; download it again")
		return
	}
	b, err := zipBundle(f.Name, archive)
	if err != nil {
		f.foreign(0, err.Error())
		return
	}
	if read := zippedExport(b); read != nil {
		read(f)
		return
	}
	if names := b.ending("*"); len(names) == 1 { // Lex V1 zips its one file.
		if d := b.document(f, names[0]); len(f.Fatal) > 0 || readExport(f, d) {
			return
		}
		f.member = ""
	}
	f.foreign(0, "this zip archive holds "+describeZip(archive))
}

// skipZip names an export that was found in a folder. It is not read, as it often lies beside its own unpacked files.
func skipZip(f *File) {
	archive, err := zip.OpenReader(f.Name)
	if err != nil {
		return
	}
	defer archive.Close()
	b, err := zipBundle(f.Name, &archive.Reader)
	if err == nil && (zippedExport(b) != nil || len(b.ending("*_Export.json")) > 0) {
		f.foreign(0, "an archive in a folder is not opened; name it with --data to read the export in it")
	}
}

// zippedExport gives the reader that an archive's file names call for, or nil.
func zippedExport(b bundle) func(*File) {
	if agents := slices.DeleteFunc(b.ending(dialogflowAgent), isInAgentFolder); len(agents) > 0 {
		return func(f *File) {
			if len(agents) > 1 {
				f.foreign(0, "this zip archive holds several Dialogflow agents; unzip it, and name the folder of one")
				return
			}
			readDialogflow(f, b.under(path.Dir(agents[0])))
		}
	}
	if len(b.ending(lexLocale)) > 0 {
		return func(f *File) { readLexV2(f, b) }
	}
	for _, folder := range alexaFolders {
		if models := b.ending(folder + "/" + alexaModel); len(models) > 0 {
			return func(f *File) { readAlexaLocales(f, b.under(path.Dir(models[0]))) }
		}
	}
	return nil
}

func describeZip(archive *zip.Reader) string {
	if len(archive.File) == 0 {
		return "no files; export it again"
	}
	tops := map[string]bool{}
	for _, file := range archive.File {
		top, _, _ := strings.Cut(zipName(file), "/")
		tops[diag.Quote(top)] = true
	}
	return diag.Listed(slices.Sorted(maps.Keys(tops))) + ", and no export of Dialogflow ES, Alexa or Lex; " +
		"unzip it, and name the folder or a file in it"
}

// zipName mends the backslashes that some Windows tools write.
func zipName(file *zip.File) string {
	return path.Clean("/" + strings.ReplaceAll(file.Name, `\`, "/"))[1:]
}

// zipBundle may trust the sizes that the archive states, since package zip reads no more than those.
func zipBundle(root string, archive *zip.Reader) (bundle, error) {
	b := bundle{root, map[string]func() ([]byte, error){}}
	if len(archive.File) > maxZipFiles {
		return b, fmt.Errorf("this zip archive is over the limit of %d files; unzip it, and name the folder", maxZipFiles)
	}
	room := uint64(MaxFileSize)
	for _, file := range archive.File {
		const encrypted = 1
		switch {
		case !isBundled(zipName(file)) || file.FileInfo().IsDir():
			continue
		case file.Flags&encrypted != 0:
			return b, errors.New("this zip archive has a password; unzip it, and name the folder")
		case file.UncompressedSize64 > room:
			return b, fmt.Errorf("this zip archive unpacks to over the limit of %d MiB; unzip it, and name the folder",
				MaxFileSize>>20)
		}
		room -= file.UncompressedSize64
		b.open[zipName(file)] = func() ([]byte, error) { return unzip(file) }
	}
	return b, nil
}

func unzip(file *zip.File) (content []byte, err error) {
	r, err := file.Open()
	if err == nil {
		defer r.Close()
		content, err = io.ReadAll(r)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot unpack it (%w); download the archive again, or unzip it and name the folder", err)
	}
	return content, nil
}
