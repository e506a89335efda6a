// Package wordmap is a read-only map from strings to numbers that is searched in its stored bytes.
// Opening one builds nothing, so a million words load as quickly as ten.
package wordmap

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/nluhost/nluhost/plugins/internal/state"
)

// perBucket trades a short scan for a smaller index.
const perBucket = 2

// Entry is a key and its number.
type Entry struct {
	Key   string
	Value uint64
}

// Build lays out entries, whose keys must differ: the number of buckets, where each bucket starts
// and the last ends, then each bucket's entries as key length, key and value.
func Build(entries []Entry) ([]byte, error) {
	buckets := len(entries)/perBucket + 1
	var record []byte
	starts := make([]int, buckets+1)
	for _, e := range entries {
		record = e.append(record[:0])
		starts[bucket(e.Key, buckets)+1] += len(record)
	}
	data := binary.LittleEndian.AppendUint32(nil, uint32(buckets))
	starts[0] = 4 * (buckets + 2)
	for b := range starts {
		if b > 0 {
			starts[b] += starts[b-1]
		}
		data = binary.LittleEndian.AppendUint32(data, uint32(starts[b]))
	}
	size := starts[buckets]
	if size > math.MaxInt32 {
		return nil, errors.New("the words take more than 2 GiB; use shorter lists")
	}
	data = slices.Grow(data, size-len(data))[:size]
	for _, e := range entries {
		at := &starts[bucket(e.Key, buckets)]
		*at = len(e.append(data[:*at]))
	}
	return data, nil
}

func (e Entry) append(dst []byte) []byte {
	return binary.AppendUvarint(append(binary.AppendUvarint(dst, uint64(len(e.Key))), e.Key...), e.Value)
}

func bucket(key string, buckets int) int {
	return int(xxhash.Sum64String(key) >> 32 * uint64(buckets) >> 32)
}

// Map is an opened map.
type Map struct {
	data    []byte
	buckets int
}

// Open reads what Build returned, and keeps data. It touches only the ends of the index; Get checks what it reads.
func Open(data []byte) (Map, error) {
	if len(data) < 4 {
		return Map{}, state.ErrDamaged
	}
	buckets := uint64(binary.LittleEndian.Uint32(data))
	if buckets == 0 || 4*(buckets+2) > uint64(len(data)) {
		return Map{}, state.ErrDamaged
	}
	m := Map{data, int(buckets)}
	if int(m.start(m.buckets)) != len(data) {
		return Map{}, state.ErrDamaged
	}
	return m, nil
}

func (m Map) start(bucket int) uint32 { return binary.LittleEndian.Uint32(m.data[4+4*bucket:]) }

// Get returns the number of key. A damaged word map may give any number: check it before using it as an index.
func (m Map) Get(key string) (uint64, bool) {
	b := bucket(key, m.buckets)
	start, end := m.start(b), m.start(b+1)
	if start > end || uint64(end) > uint64(len(m.data)) {
		return 0, false
	}
	for rest := m.data[start:end]; len(rest) > 0; {
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(rest)-n) {
			break
		}
		stored := rest[n : n+int(size)]
		value, valueSize := binary.Uvarint(rest[n+len(stored):])
		if valueSize <= 0 {
			break
		}
		if string(stored) == key {
			return value, true
		}
		rest = rest[n+len(stored)+valueSize:]
	}
	return 0, false
}
