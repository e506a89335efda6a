package values

import (
	"slices"
	"strings"
)

// kind is a type of value. Of two readings of the same words, the one of the earlier kind is taken.
type kind uint8

const (
	// kindNothing marks words that only look like a value.
	kindNothing kind = iota
	kindEmail
	kindURL
	kindCard
	kindPhone
	kindMoney
	kindPercentage
	kindTemperature
	kindDistance
	kindVolume
	kindQuantity
	kindTime
	kindOrdinal
	kindDuration
	kindNumber
)

// kindNames names each kind as Duckling does, and goals the section of a locale that reads it.
var (
	kindNames = [...]string{
		"", "email", "url", "credit-card-number", "phone-number", "amount-of-money", "percentage", "temperature",
		"distance", "volume", "quantity", "time", "ordinal", "duration", "number",
	}
	goals = [...]string{
		"Nothing", "Email", "Url", "Card", "Phone", "Money", "Percentage", "Temperature",
		"Distance", "Volume", "Quantity", "Time", "Ordinal", "Duration", "Number",
		"NumberBond", "UnitBond", "TimeBond", "Tense", "Pause", "Aside",
	}
)

// The goals after the kinds' are no values. They say something of the values near them.
const (
	goalNumberBond = len(kindNames) + iota
	goalUnitBond
	goalTimeBond
	goalTense
	goalPause
	goalAside
)

// kinds is a set of kinds.
type kinds uint16

const allKinds kinds = (1<<len(kindNames) - 1) &^ (1 << kindNothing)

// everydayKinds have names that people also give to slots such as the 2 of "2 pizzas".
const everydayKinds kinds = 1<<kindDistance | 1<<kindVolume | 1<<kindQuantity

func (s kinds) has(k kind) bool { return s>>k&1 != 0 }

func (s kinds) names() (names []string) {
	for k, name := range kindNames {
		if s.has(kind(k)) {
			names = append(names, name)
		}
	}
	return names
}

// kindsNamed returns the kinds with these names, and the names that are no kind's.
func kindsNamed(names ...string) (set kinds, unknown []string) {
	for _, name := range names {
		if k := slices.Index(kindNames[:], name); k >= 0 && name != "" {
			set |= 1 << k
		} else {
			unknown = append(unknown, name)
		}
	}
	return set, unknown
}

// declaredKind returns the kind that an entity type has in Rasa or in Snips, if any.
func declaredKind(entity string) kinds {
	name, builtin := strings.CutPrefix(entity, "snips/")
	if builtin {
		switch name {
		case "datetime", "date", "datePeriod", "timePeriod":
			return 1 << kindTime
		case "amountOfMoney":
			return 1 << kindMoney
		}
	}
	set, _ := kindsNamed(name)
	return set
}

// namedKind is declaredKind, but also knows the names that people give such slots themselves.
func namedKind(entity string) kinds {
	switch name := strings.ReplaceAll(strings.ToLower(entity), "_", "-"); name {
	case "date", "datetime", "date-time":
		return 1 << kindTime
	case "money":
		return 1 << kindMoney
	case "email-address":
		return 1 << kindEmail
	default:
		return declaredKind(entity) | declaredKind(name)
	}
}
