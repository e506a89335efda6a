package subword

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// The stored form is little-endian and needs no alignment: the magic, the version in a uint32, the settings,
// and then the sections, each after its length in a uint32.
const (
	magic         = "subword\x00"
	formatVersion = 1
)

// settings is stored field by field, so a change here is a new format version.
type settings struct {
	IDs, UnknownID, First, Last uint32
	MaxWordRunes                uint32  // WordPiece: a longer word is unknown
	UnknownScore                float64 // Unigram
	Unigram                     bool    // or else WordPiece
	Precompiled                 bool    // or else Bert
	Bert                        bertNormalizer
	Spaces                      spaceNormalizer
	KeepsSpaces                 bool // Unigram: no WhitespaceSplit comes before Metaspace
}

type sections struct{ vocabulary, prefix, scores, charsMap, rawAdded, normalizedAdded []byte }

func (s *sections) inOrder() []*[]byte {
	return []*[]byte{&s.vocabulary, &s.prefix, &s.scores, &s.charsMap, &s.rawAdded, &s.normalizedAdded}
}

func store(set settings, parts sections) ([]byte, error) {
	stored := binary.LittleEndian.AppendUint32([]byte(magic), formatVersion)
	stored, err := binary.Append(stored, binary.LittleEndian, set)
	if err != nil {
		return nil, err
	}
	for _, section := range parts.inOrder() {
		stored = binary.LittleEndian.AppendUint32(stored, uint32(len(*section)))
		stored = append(stored, *section...)
	}
	return stored, nil
}

// cutSection splits off a section that follows its length.
func cutSection(data []byte) (section, rest []byte, ok bool) {
	if len(data) < 4 {
		return nil, nil, false
	}
	length, data := binary.LittleEndian.Uint32(data), data[4:]
	if uint64(length) > uint64(len(data)) {
		return nil, nil, false
	}
	return data[:length], data[length:], true
}

var errDamaged = errors.New("the stored tokenizer is damaged; copy the model file again, or train it again")

// Open returns the tokenizer that Compile stored. It reads stored in place, which must outlive it unchanged.
// It checks only the outline, in constant time: damage within the tables gives wrong pieces, but valid ones.
func Open(stored []byte) (*Tokenizer, error) {
	rest, ok := bytes.CutPrefix(stored, []byte(magic))
	if !ok || len(rest) < 4 {
		return nil, errDamaged
	}
	if version := binary.LittleEndian.Uint32(rest); version != formatVersion {
		return nil, fmt.Errorf("the stored tokenizer has format %d, and this nluhost reads format %d; upgrade nluhost",
			version, formatVersion)
	}
	var set settings
	size, err := binary.Decode(rest[4:], binary.LittleEndian, &set)
	if err != nil {
		return nil, errDamaged
	}
	rest = rest[4+size:]
	var parts sections
	for _, section := range parts.inOrder() {
		*section, rest, ok = cutSection(rest)
		if !ok {
			return nil, errDamaged
		}
	}
	if len(rest) > 0 {
		return nil, errDamaged
	}
	return assemble(set, parts)
}

func assemble(set settings, parts sections) (*Tokenizer, error) {
	idsFit := set.IDs <= maxIDs && max(set.UnknownID, set.First, set.Last) < set.IDs
	scoresFit := !set.Unigram || len(parts.scores) == int(set.IDs)*scoreBytes
	if !idsFit || !scoresFit || len(parts.prefix) > maxTokenBytes {
		return nil, errDamaged
	}
	t := &Tokenizer{
		settings:        set,
		vocabulary:      parts.vocabulary,
		scores:          parts.scores,
		rawAdded:        addedTokens{parts.rawAdded},
		normalizedAdded: addedTokens{parts.normalizedAdded},
	}
	t.continuation = t.vocabulary.root()
	for _, b := range parts.prefix {
		t.continuation, _ = t.vocabulary.step(t.continuation, b)
	}
	if set.Precompiled {
		var err error
		t.charsMap, err = openCharsMap(parts.charsMap)
		if err != nil {
			return nil, errDamaged
		}
	}
	return t, nil
}
