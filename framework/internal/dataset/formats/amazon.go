package formats

import (
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

// amazonTypes has those of Alexa and of both versions of Lex.
var amazonTypes = builtinTypes("AMAZON.", map[string]string{
	"date": "DATE Date", "time": "TIME Time", "duration": "DURATION Duration", "number": "NUMBER Number",
	"ordinal": "Ordinal", "percentage": "Percentage", "amountOfMoney": "Currency", "weight": "Weight",
	"email": "EmailAddress", "phone": "PhoneNumber", "fourDigits": "FOUR_DIGIT_NUMBER",
	"code": "AlphaNumeric UKPostalCode",
	"city": "City US_CITY GB_CITY DE_CITY AT_CITY EUROPE_CITY", "country": "Country", "airport": "Airport",
	"region":  "State Region US_STATE GB_REGION DE_REGION AT_REGION AdministrativeArea",
	"address": "StreetAddress StreetName PostalAddress", "person": "Person Actor Artist Athlete Author Director Musician",
	"firstName": "FirstName US_FIRST_NAME GB_FIRST_NAME DE_FIRST_NAME", "lastName": "LastName US_LAST_NAME",
	"color": "Color", "language": "Language", "weekday": "DayOfWeek", "month": "Month",
	freeText: "SearchQuery FreeFormInput LITERAL",
})

// amazonIntents has English phrases for the usual built-in intents, whose own are in no export.
var amazonIntents = map[string]string{
	"AMAZON.YesIntent":       "yes|yes please|yeah|sure|that's right|of course",
	"AMAZON.NoIntent":        "no|no thanks|nope|not really|that's wrong|I don't think so",
	"AMAZON.StopIntent":      "stop|please stop|stop it|quit|exit|that's enough",
	"AMAZON.CancelIntent":    "cancel|cancel that|please cancel|never mind|forget it",
	"AMAZON.HelpIntent":      "help|help me|I need help|what can I say|how does this work",
	"AMAZON.RepeatIntent":    "repeat|repeat that|say that again|what did you say|once more please",
	"AMAZON.StartOverIntent": "start over|start again|restart|go back to the beginning",
	"AMAZON.NextIntent":      "next|next one|skip|skip this one",
	"AMAZON.PreviousIntent":  "previous|previous one|go back|the one before",
	"AMAZON.PauseIntent":     "pause|pause it|please pause|hold on",
	"AMAZON.ResumeIntent":    "resume|continue|carry on|keep going",
}

// amazonExport is what Alexa and Lex share: sample utterances with "{slot}", and built-in intents.
type amazonExport struct {
	*export
	builtinIntents []amazonIntent
}

type amazonIntent struct {
	name, parent string
	at           nlu.Source
	// slots gives each slot's type.
	slots map[string]string
}

func newAmazonExport(f *File, tool string) *amazonExport {
	return &amazonExport{export: newExport(f, tool, amazonTypes)}
}

// newIntent declares an intent. parent is the built-in one that it is or extends, if any.
func (e *amazonExport) newIntent(line int, name, parent string) amazonIntent {
	intent := amazonIntent{name, parent, e.at(line), map[string]string{}}
	if parent == "AMAZON.FallbackIntent" {
		intent.name = nlu.Fallback
		return intent
	}
	e.intent(name)
	if amazonIntents[parent] != "" {
		e.builtinIntents = append(e.builtinIntents, intent)
	}
	return intent
}

func (e *amazonExport) slot(line int, intent amazonIntent, name, entity string) {
	intent.slots[name] = entity
	if entity != "" {
		e.entity(line, entity, false)
	}
}

// samples adds a list of texts or, as Lex V2 has them, of objects.
func (e *amazonExport) samples(d jsonDocument, intent amazonIntent, list jsonValue) {
	for _, sample := range d.list(e.File, list) {
		line, text := d.line(sample), sample.text()
		if sample.opens('{') {
			text = sample.get("utterance").text()
		}
		// Lex's console puts zero-width spaces around slots.
		chunks := cutBraces(strings.TrimSpace(strings.ReplaceAll(text, "\u200b", "")), func(inside string) chunk {
			literal, name, ok := strings.Cut(inside, "|") // AMAZON.LITERAL's "{text|slot}"
			if !ok {
				literal, name = "", inside
			}
			entity := intent.slots[name]
			if whole, _, ok := strings.Cut(name, "."); ok && intent.slots[whole] != "" {
				entity = name
				e.lose("the types within composite slots", whole)
			}
			if entity == "" {
				e.Fail(line, "%s has {%s}, but its intent has no slot of that name with a type", diag.Quote(text), name)
			}
			return chunk{nlu.Label{Entity: entity, Role: name}, literal}
		})
		if intent.name != "" || len(chunks) > 1 {
			e.utterance(line, intent.name, chunks)
		}
	}
}

// replies adds a slot's own samples. They answer a prompt, so they teach slots and no intent.
func (e *amazonExport) replies(d jsonDocument, intent amazonIntent, list jsonValue) {
	intent.name = ""
	e.samples(d, intent, list)
}

// finish gives the built-in intents their phrases, but for those that the export uses itself.
func (e *amazonExport) finish() {
	if language := BaseLanguage(e.Data.Language); len(e.builtinIntents) > 0 && (language == "" || language == "en") {
		taken := map[string]bool{}
		for _, u := range e.utterances {
			taken[nlu.FoldPhrase(u.Text)] = true
		}
		var names []string
		for _, intent := range e.builtinIntents {
			e.member, names = intent.at.File, append(names, intent.name)
			for text := range strings.SplitSeq(amazonIntents[intent.parent], "|") {
				if !taken[nlu.FoldPhrase(text)] {
					e.example(intent.at.Line, nlu.Example{Text: text, Intent: intent.name}, "")
				}
			}
		}
		e.lose("Amazon's phrases for built-in intents, for which a few of ours stand", names...)
	}
	e.export.finish()
}
