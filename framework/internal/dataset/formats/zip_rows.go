package formats

import (
	"archive/zip"
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
)

func isZip(content []byte) bool { return bytes.HasPrefix(content, []byte("PK\x03\x04")) }

// zipMembers gives none for what is not a whole zip archive.
func zipMembers(content []byte) []*zip.File {
	if !isZip(content) {
		return nil
	}
	archive, _ := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if archive == nil {
		return nil
	}
	return archive.File
}

// zipHas reports whether an archive has a file or a folder of some name, at any depth.
func zipHas(content []byte, name string) bool {
	return slices.ContainsFunc(zipMembers(content), func(member *zip.File) bool {
		return strings.Contains("/"+zipName(member)+"/", "/"+name+"/")
	})
}

// unpackedSize can be trusted, since package zip reads no more of a member than it declares.
func unpackedSize(content []byte) (size uint64) {
	for _, member := range zipMembers(content) {
		size += min(member.UncompressedSize64, MaxFileSize+1)
	}
	return size
}

// doccanoZipReader reads doccano's download: a file of rows for each annotator, or one for all.
type doccanoZipReader struct{}

func (doccanoZipReader) matches(in input, by clue) bool {
	if by != byBytes || in.inFolder {
		return false
	}
	members := zipMembers(in.content)
	return len(members) > 0 && !slices.ContainsFunc(members, func(member *zip.File) bool {
		extension := path.Ext(member.Name)
		return strings.Contains(member.Name, "/") ||
			extension != ".jsonl" && extension != ".csv" && (extension != ".json" || !listsRows(member))
	})
}

// listsRows tells doccano's JSON, a list, from the documents that other tools zip.
func listsRows(member *zip.File) bool {
	r, err := member.Open()
	if err != nil {
		return false
	}
	defer r.Close()
	start, _ := io.ReadAll(io.LimitReader(r, 1))
	return string(start) == "["
}

func (doccanoZipReader) read(f *File, in input) {
	if unpackedSize(in.content) > MaxFileSize {
		f.Fail(0, "the archive is over the limit of %d MiB unpacked; unpack it, and name its files", MaxFileSize>>20)
		return
	}
	members := zipMembers(in.content)
	for _, member := range members {
		p := f.part(member.Name)
		content, err := unzip(member)
		if err != nil {
			p.Fail(0, "%v", err)
		} else {
			p.Read(content)
		}
		labelled := func(e nlu.Example) bool { return e.Intent != "" || len(e.Spans) > 0 }
		if !f.raw && len(members) > 1 && p.HasExamples() && !slices.ContainsFunc(p.Data.Examples, labelled) {
			p.Skip("nothing in it is labelled")
		}
		f.takePart(p)
	}
}
