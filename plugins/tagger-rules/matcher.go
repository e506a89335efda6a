package rules

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/phrases"
	"github.com/nluhost/nluhost/plugins/internal/state"
)

// stateVersion 1 holds the trie of lookups itself, and its patterns are in another dialect.
const stateVersion = 2

// header is the state. The trie of lookups is an asset.
type header struct {
	Rules []rule `json:"rules"`
	// Sets gives, for each class of the trie, the rules that have its entries.
	Sets [][]int `json:"sets"`
	// Longest is the most tokens in an entry. With 0 there is no trie.
	Longest       int  `json:"longest"`
	CaseSensitive bool `json:"case_sensitive,omitempty"`
	// PerWord makes hints look at each token alone.
	PerWord bool `json:"per_word,omitempty"`
}

// rule is the lookups and regexes of one name.
type rule struct {
	Name     string   `json:"name"`
	Patterns []string `json:"patterns,omitempty"`
	// Hints says whether there is a dimension for a match's first token, and for its later ones.
	Hints [2]bool `json:"hints"`
	// Except holds folded texts that match but are not answered, in order.
	Except []string `json:"except,omitempty"`
	// Capitalised holds those that are answered only where a capital marks them as names, in order.
	Capitalised []string `json:"capitalised,omitempty"`
	// Joins makes one answer of entries that follow each other, like a first and a last name.
	Joins bool `json:"joins,omitempty"`
}

// matcher finds every match of a set of rules.
type matcher struct {
	header
	stored []byte
	// spellings is what speller reads. A model of the first release has none.
	spellings []byte
	speller   *speller
	trie      phrases.Lookup
	patterns  []rulePattern
	format1   bool
}

type rulePattern struct {
	*pattern
	rule int
}

// match is a stretch of code points that a rule matches.
type match struct {
	rule, start, end int
	// pattern is the one that matched, or nil for an entry of a lookup.
	pattern *pattern
	// respelled is nil for an exact match.
	respelled *respelling
}

func (m match) span() nlu.Span { return nlu.Span{Start: m.start, End: m.end} }

func newMatcher(l *lookups, sources []source, caseSensitive bool) (*matcher, error) {
	m := &matcher{header: header{CaseSensitive: caseSensitive}}
	for _, s := range sources {
		for _, regex := range s.regexes {
			s.Patterns = append(s.Patterns, regex.stored)
		}
		m.Rules = append(m.Rules, s.rule)
	}
	m.stored, m.spellings = l.stored, l.spellings
	m.Sets, m.Longest = l.forRules(sources)
	return m, m.open()
}

func (m *matcher) pack() (stored []byte, assets map[string][]byte, err error) {
	if m.Longest > 0 {
		assets = map[string][]byte{lookupsAsset: m.stored, spellingsAsset: m.spellings}
	}
	stored, err = state.Pack(stateVersion, m.header)
	return stored, assets, err
}

func (m *matcher) unpack(data []byte, assets map[string][]byte) error {
	trie := state.Asset{Name: lookupsAsset, Data: &m.stored}
	if err := state.UnpackAssets(data, stateVersion, &m.header, assets, trie); err != nil {
		return err
	}
	m.format1, m.spellings = state.IsFormat1(data), assets[spellingsAsset]
	unknown := func(rule int) bool { return rule < 0 || rule >= len(m.Rules) }
	if slices.ContainsFunc(slices.Concat(m.Sets...), unknown) {
		return state.ErrDamaged
	}
	return m.open()
}

func (m *matcher) open() (err error) {
	for i, rule := range m.Rules {
		for _, source := range rule.Patterns {
			p, err := compile(source, dialect{m.CaseSensitive, m.format1})
			if err != nil {
				return state.ErrDamaged // training stores only patterns that compile
			}
			m.patterns = append(m.patterns, rulePattern{p, i})
		}
	}
	if m.Longest > 0 {
		m.trie, err = phrases.OpenLookup(m.stored, len(m.Sets))
	}
	if err == nil && m.Longest > 0 && m.spellings != nil {
		m.speller, err = openSpeller(m.spellings)
	}
	return err
}

// search holds the buffers of one call at a time.
type search struct {
	*matcher
	machine machine
	text    []rune
	words   []string
	// confidences has 1 for each word that was not respelled.
	confidences []float64
	matches     []match
	// taken marks the code points of the matches chosen so far.
	taken []bool
}

// find returns an utterance's matches, which may overlap: lookups first. The slice is reused.
func (s *search) find(u *sdk.Utterance) []match {
	s.matches, s.text = s.matches[:0], s.text[:0]
	s.findEntries(u.Tokens)
	s.findRespelled(u.Tokens)
	if len(s.patterns) > 0 {
		s.findPatterns(u.Text)
	}
	return s.matches
}

// runes returns the code points of the utterance last searched.
func (s *search) runes(u *sdk.Utterance) []rune {
	if len(s.text) == 0 {
		for _, r := range u.Text {
			s.text = append(s.text, r)
		}
	}
	return s.text
}

func (s *search) findEntries(tokens []nlu.Token) {
	if s.Longest <= 0 {
		return
	}
	s.words = lexicon.AppendFolded(s.words[:0], tokens)
	s.eachEntry(tokens, func(rule, first, end int) {
		s.matches = append(s.matches, match{rule: rule, start: tokens[first].Start, end: tokens[end-1].End})
	})
}

// eachEntry visits the entries among s.words, which are the tokens' own or respelled.
func (s *search) eachEntry(tokens []nlu.Token, visit func(rule, first, end int)) {
	for first := range tokens {
		if joined(tokens, first) {
			continue
		}
		for length, class := range s.trie.Prefixes(s.words[first:]) {
			if end := first + length; !joined(tokens, end) {
				for _, rule := range s.Sets[class] {
					visit(rule, first, end)
				}
			}
		}
	}
}

// joined reports whether token i continues the word of the one before, as 320 does in A320.
func joined(tokens []nlu.Token, i int) bool {
	if i == 0 || i == len(tokens) || tokens[i-1].End != tokens[i].Start {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(tokens[i-1].Text)
	after, _ := utf8.DecodeRuneInString(tokens[i].Text)
	return inSpacedWord(before) && inSpacedWord(after)
}

// inSpacedWord is isWord for the scripts in which only a space or punctuation ends a word.
func inSpacedWord(r rune) bool {
	return isWord(r) && (r < utf8.RuneSelf || r != 'ー' &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
			unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func (s *search) findPatterns(text string) {
	var present runeSet
	for _, r := range text {
		s.text = append(s.text, r)
		present.add(r)
	}
	for _, p := range s.patterns {
		if !p.mayMatch(present) {
			continue
		}
		s.machine.reset(p.pattern, s.text)
		for from := 0; ; {
			start, end, found := s.machine.find(from)
			if !found {
				break
			}
			from = end
			for start < end && unicode.IsSpace(s.text[start]) {
				start++
			}
			for start < end && unicode.IsSpace(s.text[end-1]) {
				end--
			}
			if start < end {
				s.matches = append(s.matches, match{rule: p.rule, start: start, end: end, pattern: p.pattern})
			}
		}
	}
}
