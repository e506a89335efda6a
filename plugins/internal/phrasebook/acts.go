package phrasebook

import "strings"

// Act is a set of dialogue acts. It has several where an utterance, such as "ciao", could be either.
type Act uint8

// The acts.
const (
	Affirm Act = 1 << iota
	Deny
	Greet
	Thank
	Leave
	// Acts is their number.
	Acts = iota
	// Weak marks an act whose words may well mean something else to a bot: "great", "stop".
	Weak Act = 1 << Acts
)

// mostActWords is longer than any small talk.
const mostActWords = 16

// Act says what an utterance does, if it is small talk throughout. Its gist is the phrases that decide that, which are
// the book's own and so may be stored.
func (b *Book) Act(words []Word, asks bool) (act Act, gist string) {
	const wanted = smallTalk | stop | filler | question | negation | negationAfter
	if len(words) > mostActWords {
		return 0, ""
	}
	var all class
	for len(words) > 0 {
		phrase := words
		c, length := b.longest(phrase, wanted)
		for _, most := range []int{2, 1} {
			if length == 0 {
				phrase = []Word{{Text: squeeze(words[0].Text, most)}}
				c, length = b.longest(phrase, smallTalk)
			}
		}
		switch {
		case length == 0 || c&question != 0:
			return 0, ""
		case c&no != 0:
			c = no
		case c&filler != 0 && (all != 0 || length < len(words)) && c&(yes|approve) == 0:
			// "ne" and "ta" are small talk in one language and filler in another.
			c &= negation | negationAfter
		}
		if c&^filler != 0 {
			all |= c
			for _, word := range phrase[:length] {
				gist += plain(word.Text)
			}
		}
		words = words[length:]
	}
	return actOf(all, asks), gist
}

func actOf(all class, asks bool) (act Act) {
	switch negated := all&(negation|negationAfter) != 0; {
	case negated && all&stop != 0:
		return 0
	case negated, all&no != 0:
		// Beside a yes too: a no must never pass for one.
		return Deny
	case all&stop != 0:
		return Deny | Weak
	case asks && all&greet == 0:
		return 0
	case all&yes != 0 && all&leave == 0:
		return Affirm
	}
	for c, a := range map[class]Act{greet: Greet, thank: Thank, leave: Leave} {
		if all&c != 0 {
			act |= a
		}
	}
	if act == 0 && all&approve != 0 {
		return Affirm | Weak
	}
	return act
}

// squeeze shortens each run of one letter to at most so many, for "nooo" and "goooood".
func squeeze(word string, most int) string {
	var last rune
	run := 0
	return strings.Map(func(r rune) rune {
		if r != last {
			last, run = r, 0
		}
		run++
		if run > most {
			return -1
		}
		return r
	}, word)
}
