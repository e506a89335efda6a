// Package slotkind parts what a slot is from what it is for.
package slotkind

import (
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Split returns a label's kind and role. Corpora like ATIS write the role before a dot:
// fromloc.city is a city in the role fromloc.
func Split(label nlu.Label) (kind, role string) {
	dot := strings.LastIndexByte(label.Entity, '.') + 1
	return label.Entity[dot:], label.Entity[:dot] + label.Role
}

// Number gives each label the number of its kind, counting kinds as they first appear.
func Number(labels []nlu.Label) (kinds []int32, count int) {
	numbers := map[string]int32{}
	for _, label := range labels {
		kind, _ := Split(label)
		if _, known := numbers[kind]; !known {
			numbers[kind] = int32(len(numbers))
		}
		kinds = append(kinds, numbers[kind])
	}
	return kinds, len(numbers)
}
