package values

import (
	"testing"
	"time"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

func TestDays(t *testing.T) {
	check(t, everyKind(t), wednesday, "time", `
		wednesday => 05-22 day
		this wednesday => 05-15 day
		last wednesday => 05-08 day
		next friday => 05-24 day
		on sat => 05-18 day
		friday's weather => [friday] 05-17 day
		the day after tomorrow => 05-17 day
		May 15 => 05-15 day
		5 may => 2031-05-05 day
		Dec. 25 => 12-25 day
		june the 5th, 2031 => 2031-06-05 day
		march twenty fifth twenty seventeen => 2017-03-25 day
		january twenty-eighth => 2031-01-28 day
		Feb 29 => 2032-02-29 day
		monday 20 may => 05-20 day
		friday the 13th => 09-13 day
		on the 31st => 05-31 day
		2030-06-01 => 06-01 day
		first monday of june => 06-03 day
		last day of february 2032 => 2032-02-29 day
		thanksgiving 2031 => 2031-11-27 day
		good friday 2024 => 2024-03-29 day
		black friday => 11-29 day
		2 days before christmas => 12-23 day
		the friday after christmas => 12-27 day
		a week from friday => 05-24 day
		3 fridays from now => 05-31 day
		20 of next month => 06-20 day
		the last week of June => 06-24 week
		next week => 05-20 week
		the week of june 5 => 06-03 week
		next year in june => 2031-06-01 month
		in may => 05-01 month
		last may => 2029-05-01 month
		next may => 2031-05-01 month
		q3 2031 => 2031-07-01 quarter
		in 2031 => 2031-01-01 year
		for 2 march 5 => [2] number 2 [march 5] 2031-03-05 day`)
}

func TestTimesOfDay(t *testing.T) {
	check(t, everyKind(t), wednesday, "time", `
		at 4pm => 05-15T16:00 hour
		at 9am => 05-16T09:00 hour
		at 9 => 05-15T21:00 hour
		09:15 => 05-16T09:15 minute
		215pm => 05-15T14:15 minute
		12am => 05-16 hour
		12 p.m. => 05-15T12:00 hour
		5 o’clock => 05-15T17:00 hour
		half past seven => 05-15T19:30 minute
		quarter to 12pm => 05-15T11:45 minute
		today at 7 => 05-15T19:00 hour
		tomorrow at 7 => 05-16T07:00 hour
		tomorrow at 3 => 05-16T15:00 hour
		at 5 tomorrow morning => 05-16T05:00 hour
		an alarm for 6 tomorrow morning => [6 tomorrow morning] 05-16T06:00 hour
		set it for six in the morning => [six in the morning] 05-16T06:00 hour
		a table for 2 tonight => [2] number 2 [tonight] 05-15T18:00..05-16
		tonight at 1 => 05-16T01:00 hour
		friday at midnight => 05-18 hour
		wednesday at 4pm => 05-15T16:00 hour
		wednesday at 9am => 05-22T09:00 hour
		next friday at 7pm => 05-24T19:00 hour
		last friday at 5pm => 05-10T17:00 hour
		June 3rd, 2031 at 3:30 PM => 2031-06-03T15:30 minute
		3pm EST => 05-15T19:00 minute
		thursday at 8 GMT => 05-16T08:00 minute
		an alarm for two hours from now => [two hours from now] 05-15T12:20 minute
		15 to noon => 05-15T11:45 minute
		9 tomorrow morning => 05-16T09:00 hour
		on Saturday for 9am => 05-18T09:00 hour
		in 1/2 h => 05-15T10:50 second
		2030-06-01T10:00:05+02:00 => 06-01T08:00:05 second
		now => 05-15T10:20 second
		in 5 minutes => 05-15T10:25 second
		in two hours => 05-15T12:20 minute
		in 3 days => 05-18T10:00 hour
		in 3 days at 5pm => 05-18T17:00 hour
		2 days and 3 hours ago => 05-13T07:20 minute`)
}

func TestIntervals(t *testing.T) {
	check(t, everyKind(t), wednesday, "time", `
		2-5pm => 05-15T14:00..05-15T18:00
		11-1pm => 05-15T11:00..05-15T14:00
		10pm to 2am => 05-15T22:00..05-16T03:00
		2:30 to 5pm tomorrow => 05-16T14:30..05-16T17:01
		tomorrow from 9 to 5 => 05-16T09:00..05-16T18:00
		tomorrow at noon until 2 => 05-16T12:00..05-16T15:00
		9am-5pm EST => 05-15T13:00..05-15T21:01
		June 3-6 => 06-03..06-07
		28 to 3 june => 05-28..06-04
		may 10-20 => 05-10..05-21
		dec 28 to jan 3 2032 => 2031-12-28..2032-01-04
		from monday to friday => 05-20..05-25
		from friday to tomorrow => [friday] 05-17 day [tomorrow] 05-16 day
		april twenty one in the morning => 2031-04-21..2031-04-21T12:00
		ten to eleven am => 05-16T10:00..05-16T12:00
		tonight => 05-15T18:00..05-16
		this morning => 05-15..05-15T12:00
		this weekend => 05-17T18:00..05-20
		last weekend => 05-10T18:00..05-13
		end of the month => 05-21..06-01
		this winter => 12-21..2031-03-21
		next 3 days => 05-16..05-19
		the last hour => 05-15T09:20..05-15T10:20
		in the morning before 8 => ..05-16T08:00
		after 2100 => [2100] number 2100
		after 6pm => 05-15T18:00..
		friday before noon => ..05-17T12:00
		since monday => 05-13..
		before friday => ..05-17
		by friday => 05-15T10:20..05-18
		from 4pm for 2 hours => 05-15T16:00..05-15T19:00`)
}

func TestZonesAndTheCalendarsEdges(t *testing.T) {
	// No answer may depend on this.
	local := time.Local
	time.Local = time.FixedZone("", -11*3600)
	t.Cleanup(func() { time.Local = local })

	p := everyKind(t)
	for _, c := range []struct{ now, zone, table string }{
		{"2030-05-15T20:00:00Z", "Asia/Kolkata", `
			tomorrow at 7am => 05-17T07:00+05:30 hour
			in 3 days => 05-19T01:00+05:30 hour`},
		{"2030-05-15T23:00:00-08:00", "", `today => 05-16 day`},
		{"2030-03-09T12:00:00-05:00", "America/New_York", `
			tomorrow at 2:30am => 03-10T03:30-04:00 minute
			in 24 hours => 03-10T13:00-04:00 minute
			in one day => 03-10T12:00-04:00 hour
			today to tomorrow => 03-09T00:00-05:00..03-11T00:00-04:00`},
		{"2030-11-02T12:00:00-04:00", "America/New_York", `
			tomorrow at 1:30am => 11-03T01:30-04:00 minute
			in 24 hours => 11-03T11:00-05:00 minute`},
		{"2030-11-03T01:45:00-04:00", "America/New_York", `
			in 30 minutes => 11-03T01:15-05:00 second
			at 1:30am => 11-03T01:30-05:00 minute`},
		{"2030-10-26T12:00:00+02:00", "Europe/Berlin", `tomorrow at 2:30am => 10-27T02:30+02:00 minute`},
		{"2018-11-03T12:00:00-03:00", "America/Sao_Paulo", `tomorrow => 2018-11-04T01:00-02:00 day`},
		{"2032-01-31T09:00:00Z", "", `
			in one month => 2032-02-29 day
			next month => 2032-02-01 month
			on the 30th => 2032-03-30 day
			this winter => 2031-12-21..2032-03-21`},
		{"2032-02-29T09:00:00Z", "", `
			a year from today => 2033-02-28 day
			tomorrow => 2032-03-01 day`},
		{"2097-03-01T09:00:00Z", "", `February 29 => 2104-02-29 day`},
		{"2030-12-31T23:30:00Z", "", `in an hour => 2031-01-01T00:30 minute`},
		{"2030-05-19T12:00:00Z", "", `this weekend => 05-17T18:00..05-20`},
	} {
		now, err := time.Parse(time.RFC3339, c.now)
		if err != nil {
			t.Fatal(err)
		}
		check(t, p, nlu.Context{Now: now, Zone: c.zone}, "time", c.table)
	}

	tokyo := trained(t, `{"kinds": "time", "timezone": "Asia/Tokyo"}`, sdk.Training{})
	check(t, tokyo, wednesday, "time", `now => 05-15T19:20+09:00 second`)
	for _, zone := range []string{"Mars/Olympus", "Local"} {
		batch := sdk.Batch{Utterances: []sdk.Utterance{{Text: "now", Context: nlu.Context{Zone: zone}}}}
		if _, err := tokyo.Tag(t.Context(), &batch); err == nil {
			t.Errorf("the zone %s was accepted", zone)
		}
	}
}

func TestFeasts(t *testing.T) {
	check(t, everyKind(t), wednesday, "time", `
		orthodox easter 2024 => 2024-05-05 day
		chinese new year 2025 => 2025-01-29 day
		eid al-fitr 2024 => 2024-04-10 day
		ramadan 2025 => 2025-03-01..2025-03-30
		yom kippur 2025 => 2025-10-01 day
		hanukkah 2024 => 2024-12-25..2025-01-03
		passover 2024 => 2024-04-22..2024-05-01
		diwali 2023 => 2023-11-12 day
		diwali 2025 => 2025-10-20 day
		holi 2024 => 2024-03-25 day
		ganesh chaturthi 2023 => 2023-09-19 day
		makar sankranti 2024 => 2024-01-15 day
		diwali 2999 =>`)
	// It comes twice in 2033.
	check(t, everyKind(t), nlu.Context{Now: time.Date(2033, 6, 1, 0, 0, 0, 0, time.UTC)}, "time",
		"eid al-fitr => 2033-12-23 day")
}

func TestTenseGivesTheDirection(t *testing.T) {
	check(t, trained(t, `{"kinds": "time"}`, sdk.Training{}), wednesday, "time", `
		how much did I spend in December => [in December] 2029-12-01 month
		what did I spend in May => [in May] 05-01 month
		I was charged on 30th april => [on 30th april] 04-30 day
		payments from 3 march to 9 april => [from 3 march to 9 april] 03-03..04-10
		show my December statement => [December] 2029-12-01 month
		on wednesday I paid twice => [on wednesday] 05-08 day
		I called at 9 => [at 9] 05-15T09:00 hour
		I paid on friday and will pay on monday => [on friday] 05-10 day [on monday] 05-20 day
		I lost my card. Can I have one on friday => [on friday] 05-17 day
		I was wondering about friday => [friday] 05-17 day
		I bought tickets for friday => [friday] 05-17 day
		will I be charged on friday => [on friday] 05-17 day
		schedule payments from 3 march to 9 april => [from 3 march to 9 april] 2031-03-03..2031-04-10
		wake me at 7 because I was late => [at 7] 05-15T19:00 hour
		the booking I made for 8pm => [8pm] 05-15T20:00 hour
		I paid for next friday => [next friday] 05-24 day`)
}

func TestSlotsAndIntentsFixTheDirection(t *testing.T) {
	const options = `{"slots": {"born": "time", "due": "time"}, "past": ["born", "history"], "future": "due"}`
	p := trained(t, options, sdk.Training{})
	check(t, p, wednesday, "", `
		[june 3](born) => born 2029-06-03 day
		I paid for [june 3](due) => [june 3] due 06-03 day`)
	batch := sdk.Batch{Utterances: []sdk.Utterance{{Text: "june 3", Intent: "history", Context: wednesday}}}
	if answers, err := p.Tag(t.Context(), &batch); err != nil || describe(t, answers[0].Spans[0]) != "2029-06-03 day" {
		t.Errorf("got %v, %v", answers, err)
	}
}

func TestATimeOfDayTakesTheDayOfItsClause(t *testing.T) {
	check(t, trained(t, `{"kinds": "time"}`, sdk.Training{}), wednesday, "time", `
		tuesday with Ann at 9am => [tuesday] 05-21 day [at 9am] 05-21T09:00 hour
		wednesday with Ann at 3 => [wednesday] 05-22 day [at 3] 05-22T15:00 hour
		monday with Ann at 9 and friday with Bo at 10 => [monday] 05-20 day [at 9] 05-20T09:00 hour [friday] 05-17 day `+
		`[at 10] 05-17T10:00 hour
		a table at 7pm with Ann on friday => [at 7pm] 05-17T19:00 hour [on friday] 05-17 day
		friday night with Ann at 8 => [friday night] 05-17T18:00..05-18 [at 8] 05-17T20:00 hour
		leave friday at 9am and land at 5pm => [friday at 9am] 05-17T09:00 hour [at 5pm] 05-17T17:00 hour
		on monday I called Ann at 9am => [on monday] 05-13 day [at 9am] 05-13T09:00 hour
		[friday](time) with Ann at [nine](time) => [friday] 05-17 day [nine] 05-17T09:00 hour
		remind me at 5pm about my talk on friday => [at 5pm] 05-15T17:00 hour [on friday] 05-17 day
		I am away on friday. Wake me at 7am => [on friday] 05-17 day [at 7am] 05-16T07:00 hour
		ring in an hour or else at 9am => [in an hour] 05-15T11:20 minute [at 9am] 05-16T09:00 hour
		at 4pm or maybe at 9am => [at 4pm] 05-15T16:00 hour [at 9am] 05-16T09:00 hour`)
}

func TestRepeatsSaySo(t *testing.T) {
	check(t, everyKind(t), wednesday, "time", `
		every Friday at 9 => every week from 05-17T09:00
		every wednesday at 9 => every week from 05-22T09:00
		every [sunday](time) at eleven am => [sunday] every week from 05-19T11:00
		at 7 every day => every day from 05-16T07:00
		on mondays => every week from 05-20
		on the 1st of every month => every month from 06-01`)
}

func TestRegions(t *testing.T) {
	for locale, table := range map[string]string{
		"en":    "3/4 => 2031-03-04 day\n13/4/31 => 2031-04-13 day\nmother's day => 2031-05-11 day",
		"en-US": "3/4/2031 => 2031-03-04 day",
		"en_gb": "3/4 => 2031-04-03 day\n3.4.2031 => 2031-04-03 day\nmother's day => 2031-03-23 day",
		"en-AU": "3/4 => 2031-04-03 day\nthis summer => 12-01..2031-03-01",
	} {
		check(t, trained(t, `{"kinds": "time", "locale": "`+locale+`"}`, sdk.Training{}), wednesday, "time", table)
	}
}
