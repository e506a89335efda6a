package subword

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"strings"
)

// A trie maps byte strings to 31-bit values. It is a double array in the layout of darts-clone, which SentencePiece's
// character map already has, so one reader serves that and the vocabularies. A node's child for the byte b is the unit
// at node^b, if that unit has b for its label; the node's own value is the unit at node^0.
// Any bytes are safe to search, though they may lead in a circle: hence maxTokenBytes.
type trie []byte

// A node is a state of a search.
type node uint32

const (
	unitBytes     = 4
	hasValueBit   = 1 << 8
	wideOffsetBit = 1 << 9 // the offset counts blocks rather than units
	offsetShift   = 10
	isValueBit    = 1 << 31
	labelMask     = isValueBit | 0xff
	blockUnits    = 256
	maxUnits      = 1 << (32 - offsetShift) // what an offset reaches without wideOffsetBit

	nowhere node = 1 << 31 // lies outside every trie
)

func (t trie) unit(n node) uint32 {
	at := uint64(n) * unitBytes
	if at+unitBytes > uint64(len(t)) {
		return isValueBit
	}
	return binary.LittleEndian.Uint32(t[at:])
}

func offset(unit uint32) node { return node(unit >> offsetShift << (unit & wideOffsetBit >> 6)) }

func (t trie) root() node { return offset(t.unit(0)) }

// step follows b from n, or returns nowhere. It also says whether a key ends there.
func (t trie) step(n node, b byte) (next node, isKey bool) {
	n ^= node(b)
	unit := t.unit(n)
	if unit&labelMask != uint32(b) || b == 0 {
		return nowhere, false
	}
	return n ^ offset(unit), unit&hasValueBit != 0
}

func (t trie) value(n node) uint32 { return t.unit(n) &^ isValueBit }

// longest returns the longest prefix of text that leads from n to a key; its length is 0 if there is none.
func (t trie) longest(n node, text []byte) (value uint32, length int) {
	last := nowhere
	for i, b := range text[:min(len(text), maxTokenBytes)] {
		next, isKey := t.step(n, b)
		if next == nowhere {
			break
		}
		if isKey {
			last, length = next, i+1
		}
		n = next
	}
	return t.value(last), length
}

// get returns the value of exactly key.
func (t trie) get(key string) (value uint32, ok bool) {
	value, length := t.longest(t.root(), []byte(key))
	return value, length > 0 && length == len(key)
}

// An entry's key holds no NUL.
type entry struct {
	key   string
	value uint32
}

var errTrieFull = errors.New("the vocabulary holds too much text: its trie would pass 16 MiB")

// buildTrie reorders entries. Of two with one key, the greater value wins.
func buildTrie(entries []entry) (trie, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	var b trieBuilder
	b.grow()
	b.occupy(0, 0)
	if !b.insert(0, entries, 0) {
		return nil, errTrieFull
	}
	built := make(trie, 0, len(b.units)*unitBytes)
	for _, unit := range b.units {
		built = binary.LittleEndian.AppendUint32(built, unit)
	}
	return built, nil
}

type trieBuilder struct {
	units  []uint32
	free   []uint64 // a bit for each unit
	isNode []bool   // two nodes in one place would share their children
}

func (b *trieBuilder) grow() {
	for i := range blockUnits {
		b.units = append(b.units, isValueBit)
		b.isNode = append(b.isNode, false)
		if i%64 == 0 {
			b.free = append(b.free, ^uint64(0))
		}
	}
}

func (b *trieBuilder) occupy(at int, unit uint32) {
	b.units[at] = unit
	b.free[at/64] &^= 1 << (at % 64)
}

// insert hangs entries, which share their first depth bytes, from the unit at parent. It reports whether they fit.
func (b *trieBuilder) insert(parent int, entries []entry, depth int) bool {
	labels, value := make([]byte, 0, 16), uint32(0)
	for _, e := range entries {
		label := byte(0)
		if depth < len(e.key) {
			label = e.key[depth]
		} else {
			value = max(value, e.value)
		}
		if len(labels) == 0 || labels[len(labels)-1] != label {
			labels = append(labels, label)
		}
	}
	n := b.place(labels)
	if n >= maxUnits {
		return false
	}
	b.isNode[n] = true
	b.units[parent] |= uint32(parent^n) << offsetShift
	for _, label := range labels {
		b.occupy(n^int(label), uint32(label))
	}
	if labels[0] == 0 {
		b.units[parent] |= hasValueBit
		b.units[n] = isValueBit | value
	}
	for len(entries) > 0 {
		key, count := entries[0].key, 1
		if depth < len(key) {
			for count < len(entries) && entries[count].key[depth] == key[depth] {
				count++
			}
			if !b.insert(n^int(key[depth]), entries[:count], depth+1) {
				return false
			}
		}
		entries = entries[count:]
	}
	return true
}

// place finds a node whose units for all the labels are free. Older holes are given up, to keep building linear.
func (b *trieBuilder) place(labels []byte) int {
	const searchedWords = 2 * blockUnits / 64
	for word := max(0, len(b.free)-searchedWords); ; word++ {
		if word == len(b.free) {
			b.grow()
		}
		for free := b.free[word]; free != 0; free &= free - 1 {
			n := (word*64 + bits.TrailingZeros64(free)) ^ int(labels[0])
			if !b.isNode[n] && b.allFree(n, labels[1:]) {
				return n
			}
		}
	}
}

func (b *trieBuilder) allFree(n int, labels []byte) bool {
	for _, label := range labels {
		if at := n ^ int(label); b.free[at/64]>>(at%64)&1 == 0 {
			return false
		}
	}
	return true
}
