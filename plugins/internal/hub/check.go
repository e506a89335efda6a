package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
)

// A clone made without Git LFS has small pointers in place of its large files.
const (
	lfsPointerStart     = "version https://git-lfs.github.com/spec/"
	mostLFSPointerBytes = 1024
)

var errWrongHash = errors.New("wrong hash")

// check holds the file at path to what the request says of file.
func (r Request) check(file, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	if err := r.checkSize(file, info.Size()); err != nil {
		return err
	}
	if info.Size() < mostLFSPointerBytes {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if strings.HasPrefix(string(content), lfsPointerStart) {
			return fmt.Errorf("%s is only a Git LFS pointer; run `git lfs pull` in its folder", path)
		}
	}
	if r.SHA256[file] == "" {
		return nil
	}
	sum, err := hashFile(path, sha256.New())
	if err != nil {
		return err
	}
	return r.checkSHA256(file, sum)
}

func (r Request) checkSize(file string, size int64) error {
	if r.MostBytes > 0 && size > r.MostBytes {
		return fmt.Errorf("%s is larger than the limit of %s; use a smaller model", file, bytesText(r.MostBytes))
	}
	return nil
}

func (r Request) checkSHA256(file, sum string) error {
	if want := r.SHA256[file]; want != "" && !strings.EqualFold(want, sum) {
		return fmt.Errorf("%s has the %w: its SHA-256 is %s, not %s", file, errWrongHash, sum, want)
	}
	return nil
}

func isSHA256(blob string) bool { return len(blob) == hex.EncodedLen(sha256.Size) }

// checkBlob holds the file at path to the hash by which the hub names it.
func checkBlob(path, blob string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	digest := sha256.New()
	if !isSHA256(blob) {
		digest = sha1.New()
		fmt.Fprintf(digest, "blob %d\x00", info.Size()) // git's object header
	}
	sum, err := hashFile(path, digest)
	if err == nil && sum != blob {
		return fmt.Errorf("what arrived has the %w: %s, where the hub announced %s", errWrongHash, sum, blob)
	}
	return err
}

func hashFile(path string, digest hash.Hash) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = io.Copy(digest, file)
	return hex.EncodeToString(digest.Sum(nil)), err
}

func bytesText(size int64) string { return humanize.Bytes(uint64(size)) }
