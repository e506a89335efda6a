// Package state lays out what a plugin stores in a model file: a version, a small JSON header and
// blocks of bytes that are used in place, so that loading costs little however large they are.
package state

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
)

// ErrDamaged says that stored bytes are not what any release wrote.
var ErrDamaged = errors.New("the stored state is damaged; train the model again")

// Pack joins a format version, a header and blocks.
func Pack(version uint64, header any, blocks ...[]byte) ([]byte, error) {
	head, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	blocks = append([][]byte{head}, blocks...)
	size := binary.MaxVarintLen64
	for _, block := range blocks {
		size += binary.MaxVarintLen64 + len(block)
	}
	data := binary.AppendUvarint(make([]byte, 0, size), version)
	for _, block := range blocks {
		data = append(binary.AppendUvarint(data, uint64(len(block))), block...)
	}
	return data, nil
}

// Unpack is the inverse of Pack, for formats from 1 up to version that have the same blocks.
// The blocks that it sets are slices of data.
func Unpack(data []byte, version uint64, header any, blocks ...*[]byte) error {
	stored, n := binary.Uvarint(data)
	if n <= 0 || stored == 0 {
		return ErrDamaged
	}
	if stored > version {
		const advice = "use a newer nluhost or train the model again"
		return fmt.Errorf("the stored state has format %d, and this release reads format %d; %s", stored, version, advice)
	}
	data = data[n:]
	var head []byte
	for _, block := range append([]*[]byte{&head}, blocks...) {
		size, n := binary.Uvarint(data)
		if n <= 0 || size > uint64(len(data)-n) {
			return ErrDamaged
		}
		*block, data = data[n:n+int(size)], data[n+int(size):]
	}
	if len(data) > 0 || json.Unmarshal(head, header) != nil {
		return ErrDamaged
	}
	return nil
}

// IsFormat1 reports whether a state is from before there were assets.
func IsFormat1(data []byte) bool { return len(data) > 0 && data[0] == 1 }

// Asset is bytes that format 1 of a state holds as a block, and later formats keep beside it under a name.
type Asset struct {
	Name string
	Data *[]byte
}

// UnpackAssets is Unpack for a state whose blocks have all become assets. One that is not given is set to nil.
func UnpackAssets(data []byte, version uint64, header any, given map[string][]byte, assets ...Asset) error {
	var blocks []*[]byte
	for _, asset := range assets {
		if IsFormat1(data) {
			blocks = append(blocks, asset.Data)
		} else {
			*asset.Data = given[asset.Name]
		}
	}
	return Unpack(data, version, header, blocks...)
}
