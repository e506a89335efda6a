// Package nlu is the vocabulary that the host and its plugins share: tokens, spans, examples,
// frames and discovered patterns.
//
// Every offset counts Unicode code points from zero into the unchanged text, end exclusive.
package nlu
