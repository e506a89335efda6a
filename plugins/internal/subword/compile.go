package subword

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Compile turns a Hugging Face tokenizer.json into the bytes that Open reads, always the same ones.
// It refuses whatever it cannot follow exactly. Its errors begin with "tokenizer.json: ".
func Compile(tokenizerJSON []byte) (stored []byte, err error) {
	file, err := parseFile(tokenizerJSON)
	if err != nil {
		return nil, fmt.Errorf("tokenizer.json: %w", err)
	}
	c := compiler{file: file}
	steps := []func() error{c.model, c.preTokenizer, c.normalizer, c.vocabulary, c.addedTokens, c.postProcessor}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, fmt.Errorf("tokenizer.json: %w", err)
		}
	}
	if c.set.Unigram { // added tokens have ids, and so a place among the scores
		c.parts.scores = append(c.parts.scores, make([]byte, int(c.set.IDs)*scoreBytes-len(c.parts.scores))...)
	}
	return store(c.set, c.parts)
}

type compiler struct {
	file   *tokenizerFile
	set    settings
	parts  sections
	tokens uint32 // in the model's own vocabulary
}

func unsupported(part, name string) error {
	return fmt.Errorf("the %s %.100q is not supported; use an encoder with BERT's WordPiece tokenizer, "+
		"such as sentence-transformers/all-MiniLM-L6-v2, or with XLM-R's Unigram tokenizer, "+
		"such as sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", part, name)
}

func (c *compiler) model() error {
	m := c.file.Model
	switch kind := m.kind(); {
	case kind != "WordPiece" && kind != "Unigram":
		return unsupported("model", kind)
	case m.ByteFallback:
		return unsupported("model", kind+" with byte_fallback")
	case kind == "Unigram":
		c.set.Unigram = true
		return nil
	case m.MaxWordRunes == nil:
		return errors.New("model.max_input_chars_per_word is missing")
	}
	c.set.MaxWordRunes, c.parts.prefix = *m.MaxWordRunes, []byte(m.Prefix)
	return checkToken(c.parts.prefix)
}

// sequenceName names a Sequence by its steps.
func sequenceName[T any](steps []T, name func(*T) string) string {
	names := make([]string, len(steps))
	for i := range steps {
		names[i] = fmt.Sprintf("%.100s", name(&steps[i]))
	}
	return strings.Join(names, " + ")
}

func (p *preTokenizer) name() string {
	isFalse := func(option *bool) bool { return option != nil && !*option }
	switch {
	case p == nil:
		return "null"
	case p.Type == "Sequence":
		return sequenceName(p.Steps, (*preTokenizer).name)
	case p.Type != "Metaspace":
		return p.Type
	case p.Replacement != string(metaspace):
		return "Metaspace with the replacement " + p.Replacement
	case p.PrependScheme != "" && p.PrependScheme != "always":
		return "Metaspace with prepend_scheme " + p.PrependScheme
	case isFalse(p.AddPrefixSpace):
		return "Metaspace without add_prefix_space"
	case isFalse(p.Split):
		return "Metaspace without split"
	}
	return p.Type
}

func (c *compiler) preTokenizer() error {
	supported := []string{"BertPreTokenizer"}
	if c.set.Unigram {
		supported = []string{"Metaspace", "WhitespaceSplit + Metaspace"}
	}
	name := c.file.PreTokenizer.name()
	if !slices.Contains(supported, name) {
		return unsupported(c.file.Model.kind()+" pre-tokenizer", name)
	}
	c.set.KeepsSpaces = name == "Metaspace"
	return nil
}

func (n *normalizer) name() string {
	if n.Type == "Sequence" {
		return sequenceName(n.Steps, (*normalizer).name)
	}
	return n.Type
}

func (c *compiler) normalizer() error {
	n := c.file.Normalizer
	if n != nil && n.Type == "Sequence" {
		if steps := c.spaceNormalizer(n.Steps); len(steps) == 1 {
			n = &steps[0]
		}
	}
	switch {
	case n == nil:
		return nil
	case n.Type == "BertNormalizer":
		c.set.Bert = bertNormalizer{n.CleanText, n.HandleChineseChars, n.Lowercase, n.Lowercase}
		if n.StripAccents != nil {
			c.set.Bert.StripAccents = *n.StripAccents
		}
		return nil
	case n.Type == "Precompiled":
		c.set.Precompiled, c.parts.charsMap = true, n.CharsMap
		m, err := openCharsMap(n.CharsMap)
		if err != nil {
			return err
		}
		return m.check()
	}
	return unsupported("normalizer", n.name())
}

// spaceNormalizer takes its own from the end of a Sequence's steps, and returns the others.
func (c *compiler) spaceNormalizer(steps []normalizer) []normalizer {
	if last := len(steps) - 1; last > 0 && steps[last].Type == "Replace" && steps[last].Pattern.Regex == " {2,}" {
		if content := steps[last].Content; content == " " || content == string(metaspace) {
			c.set.Spaces.Run, steps = []rune(content)[0], steps[:last]
		}
	}
	if last := len(steps) - 1; last > 0 && steps[last].Type == "Strip" && !steps[last].StripLeft {
		c.set.Spaces.StripRight, steps = steps[last].StripRight, steps[:last]
	}
	return steps
}

func (c *compiler) vocabulary() error {
	m := c.file.Model
	var v vocabulary
	read := v.readWordPiece
	if c.set.Unigram {
		read = v.readUnigram
	}
	err := v.reserve(m.vocabulary)
	if err == nil {
		err = read(m.vocabulary)
	}
	if err != nil {
		return fmt.Errorf("model.vocab: %s", strings.ReplaceAll(err.Error(), "callback: ", ""))
	}
	c.tokens = uint32(len(v.entries))
	for _, e := range v.entries {
		c.set.IDs = max(c.set.IDs, e.value+1)
	}
	built, err := buildTrie(v.entries)
	if err != nil {
		return err
	}
	c.parts.vocabulary = built

	if !c.set.Unigram {
		id, ok := built.get(m.UnknownToken)
		if !ok {
			return fmt.Errorf("model.unk_token, %.40q, is not in the vocabulary", m.UnknownToken)
		}
		c.set.UnknownID = id
		return nil
	}
	if m.UnknownID == nil || *m.UnknownID >= c.set.IDs {
		return errors.New("model.unk_id is missing or is not in the vocabulary")
	}
	c.set.UnknownID, c.set.UnknownScore = *m.UnknownID, slices.Min(v.scores)-unknownPenalty
	for _, score := range v.scores {
		c.parts.scores = binary.LittleEndian.AppendUint64(c.parts.scores, math.Float64bits(score))
	}
	return nil
}

// addedTokens ignores the ids in the file, as Hugging Face does: a token has its id in the vocabulary, or the next one.
func (c *compiler) addedTokens() error {
	t, err := assemble(c.set, c.parts)
	if err != nil {
		return err
	}
	var raw, normalized []entry
	var s scratch
	seen, next := map[string]bool{"": true}, c.tokens
	for _, token := range c.file.AddedTokens {
		if seen[token.Content] {
			continue
		}
		seen[token.Content] = true
		if token.SingleWord {
			return unsupported("added token", token.Content+" with single_word")
		}
		id, ok := t.vocabulary.get(token.Content)
		if !ok {
			id = next
			next++
		}
		c.set.IDs = max(c.set.IDs, id+1)
		e := entry{token.Content, id | token.flags()}
		if token.Normalized {
			t.normalize(&s, []byte(token.Content), 0)
			e.key = string(s.normalized.bytes)
			normalized = append(normalized, e)
		} else {
			raw = append(raw, e)
		}
		if err := checkToken([]byte(e.key)); err != nil {
			return fmt.Errorf("added_tokens: %w", err)
		}
	}
	if c.set.IDs > maxIDs {
		return errManyIDs
	}
	c.parts.rawAdded, err = buildTrie(raw)
	if err != nil {
		return err
	}
	c.parts.normalizedAdded, err = buildTrie(normalized)
	return err
}

func (a addedToken) flags() (flags uint32) {
	if a.LStrip {
		flags |= stripsLeft
	}
	if a.RStrip {
		flags |= stripsRight
	}
	return flags
}

func (c *compiler) postProcessor() error {
	first, last, err := c.file.PostProcessor.ends()
	if err != nil {
		return err
	}
	if max(first, last) >= c.set.IDs {
		return fmt.Errorf("the post-processor's id %d is not in the vocabulary", max(first, last))
	}
	c.set.First, c.set.Last = first, last
	return nil
}

func (p *postProcessor) ends() (first, last uint32, err error) {
	switch {
	case p == nil:
		return 0, 0, unsupported("post-processor", "null")
	case p.Type == "BertProcessing" || p.Type == "RobertaProcessing":
		cls, clsErr := strconv.ParseUint(string(p.CLS[1]), 10, 32)
		sep, sepErr := strconv.ParseUint(string(p.SEP[1]), 10, 32)
		if clsErr != nil || sepErr != nil {
			return 0, 0, errors.New("the post-processor's cls and sep must each be a token and its id")
		}
		return uint32(cls), uint32(sep), nil
	case p.Type != "TemplateProcessing":
		return 0, 0, unsupported("post-processor", p.Type)
	}
	if s := p.Single; len(s) == 3 && s[0].SpecialToken != nil && s[1].Sequence != nil && s[2].SpecialToken != nil {
		before, after := p.SpecialTokens[s[0].SpecialToken.ID].IDs, p.SpecialTokens[s[2].SpecialToken.ID].IDs
		if len(before) == 1 && len(after) == 1 {
			return before[0], after[0], nil
		}
	}
	return 0, 0, unsupported("post-processor", "TemplateProcessing without one token on each side of the text")
}
