package phrasebook

// Polarity is what an utterance has of words that turn a request round.
type Polarity uint8

// The kinds of such words.
const (
	// Negated is a plain negation: "do not pay".
	Negated Polarity = 1 << iota
	// Stopped is a verb that undoes its object: "cancel the payment".
	Stopped
	// Refusing is a word of refusal anywhere: "no", "wrong".
	Refusing
	// Removing is a verb like those of Stopped, which does not itself turn a request round: "delete".
	Removing
	// Unable is a negation that leaves a request as it is: "I can't see my balance".
	Unable
)

// Polarity finds those words. For each that is Negated or Stopped, it visits the words that it bears on.
func (b *Book) Polarity(words []Word, scope func(kind Polarity, from, to int)) (all Polarity) {
	const wanted = negation | negationAfter | harmless | stop | removal | clause | no | approve | yes | question
	// open is where the negation and the stop of this clause begin, if it has them.
	start, open := 0, [...]int{Negated: -1, Stopped: -1}
	closeClause := func(end int) {
		for _, kind := range []Polarity{Negated, Stopped} {
			if open[kind] >= 0 && scope != nil {
				scope(kind, open[kind], end)
			}
			open[kind] = -1
		}
		start = end
	}
	mark := func(kind Polarity, from int) {
		all |= kind
		if open[kind] < 0 {
			open[kind] = from
		}
	}
	negate := func(at, length int) {
		if next := at + length; next == len(words) || words[next].AfterMark {
			all |= Negated
			return
		}
		// The subject and its auxiliaries go with it, or "I want" would outweigh the rest of "I don't want a taxi".
		for at > start && b.classes[plain(words[at-1].Text)]&filler != 0 {
			at--
		}
		mark(Negated, at)
	}
	for i := 0; i < len(words); {
		c, length := b.longest(words[i:], wanted)
		if words[i].AfterMark || c&clause != 0 {
			closeClause(i)
		}
		switch {
		case c&harmless != 0:
			all |= Unable
		case c&negationAfter != 0:
			mark(Negated, start)
		case c&negation != 0:
			negate(i, length)
		case c&stop != 0:
			mark(Stopped, i+length)
		case c&removal != 0:
			all |= Removing
		}
		if c&no != 0 {
			all |= Refusing
		}
		// A phrase of refusal may begin with a negation, as "not really" does.
		if c&^(no|yes) == 0 && c&no != 0 && length > 1 {
			length = 1
			if c, _ := b.longest(words[i:i+1], negation); c != 0 {
				negate(i, 1)
			}
		}
		i += max(length, 1)
	}
	closeClause(len(words))
	return all
}

// NegativePrefixes turn a word into its opposite in one language or another.
var NegativePrefixes = []string{"un", "in", "im", "dis", "de", "des", "non", "on", "ab", "не", "от", "раз"}
