package values

import (
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

func TestNumbers(t *testing.T) {
	check(t, everyKind(t), wednesday, "number", `
		two point seven five => 2.75
		1,250.50 => 1250.5
		twelve thousand => 12000
		0.75 => 0.75
		Twenty-One => 21
		a million and one => 1000001
		1 million 200 thousand => 1200000
		one point one million => 1100000
		１２ => 12
		2.5k => 2500
		minus seven => -7
		-0 => 0
		two dozen => 24
		2 1/2 pizzas => [2 1/2] 2.5
		3/4 of it => [3/4] 0.75
		10 - 5 => [10] 10 [5] 5
		a 5-star hotel => [5] 5
		5gb => [5] 5
		half million => 500000
		one million and a half => 1500000
		1,674.5 million => 1674500000
		2 dozens => 24
		12,34,567 => 1234567
		two lakh fifty thousand => 250000
		1'250.5 => 1250.5
		🎉 café for two => [two] 2
		a table for one => [one] 1
		between two hundred and three hundred => [two hundred] 200 [three hundred] 300
		fourth => ordinal 4
		twenty second => ordinal 22
		one hundred and first => ordinal 101
		the 103rd floor => [103rd] ordinal 103`)
}

func TestAmounts(t *testing.T) {
	p := everyKind(t)
	check(t, p, wednesday, "amount-of-money", `
		15 euros => 15 EUR
		$1.5 million => 1500000 $
		$5k => 5000 $
		-$5 => -5 $
		$.50 => 0.5 $
		£3.50 => 3.5 £
		USD 30 => 30 USD
		a buck fifty => 1.5 $
		50 cents => 50 cent
		5 dollars and 20 cents => 5.2 $
		between 5 and 10 dollars => 5..10 $
		$5-10 => 5..10 $
		under $20 => ..20 $
		at least 20 pounds => 20.. £
		from $5 to 10 euros => [$5] 5 $ [10 euros] 10 EUR
		100 dollars a month => [100 dollars] 100 $
		1 000 euros => 1000 EUR
		€1.234,56 => 1234.56 EUR
		$20 and 43c => 20.43 $
		500 TRY => 500 TRY
		try 500 => [500] number 500
		5 pounds of flour => quantity 5 pound`)
	check(t, p, wednesday, "", `
		2 to 3 kg => quantity 2000..3000 gram
		1/2 gallon => volume 0.5 gallon
		5 feet 4 inches => distance 64 inch
		within 12.5 miles => [12.5 miles] distance 12.5 mile
		- 2 degrees => temperature -2 degree
		1 hour thirty => duration 90 minute
		4242 4242 4242 4242 => credit-card-number 4242424242424242
		4000000000000001 tickets =>`)
	check(t, p, wednesday, "temperature", `
		72°F => 72 fahrenheit
		minus 5 degrees celsius => -5 celsius
		5 degrees below zero => -5 degree
		between 18 and 21 degrees => 18..21 degree
		12.5% => percentage 12.5 percent
		at 5 per cent => [5 per cent] percentage 5 percent`)
	check(t, p, wednesday, "duration", `
		two and a half hours => 150 minute
		an hour and a half => 90 minute
		half an hour => 30 minute
		1 hour, 2 minutes and 3 seconds => 3723 second
		1h30m => 90 minute
		1.5 years => 18 month
		a year and 2 months => 14 month
		0.1 seconds => 0.1 second
		a 30-second timer => [30-second] 30 second
		2 hours 3 days => [2 hours] 2 hour [3 days] 3 day`)
}

func TestAddresses(t *testing.T) {
	p := everyKind(t)
	check(t, p, wednesday, "phone-number", `
		+1 555-010-0199 => (+1) 5550100199
		+15550100199 => (+1) 5550100199
		+44 (0)20 7946 0958 => (+44) 2079460958
		+353 1 234 5678 => (+353) 12345678
		(555) 010-0199 => 5550100199
		(+1) 650-555-0187 ext 897 => (+1) 6505550187 ext 897
		1-800-555-0199 => 18005550199
		020 7946 0958 => 02079460958
		my phone number is 555 0199 => [555 0199] 5550199
		call me at 5550100199 at 5pm => [5550100199] 5550100199 [at 5pm] time 05-15T17:00 hour`)
	check(t, p, wednesday, "url", `
		see example.com. => [example.com] example.com
		(https://example.org/a_(b)?q=1). => [https://example.org/a_(b)?q=1] https://example.org/a_(b)?q=1
		example.co.uk/2030/05/15 => example.co.uk/2030/05/15
		mail:o'neil+1@example.org, please => [o'neil+1@example.org] email o'neil+1@example.org
		sean.o'brien@example.com => email sean.o'brien@example.com
		a@example.org,b@example.org => [a@example.org] email a@example.org [b@example.org] email b@example.org`)
}

func TestLookalikesHaveNoValue(t *testing.T) {
	p := everyKind(t)
	check(t, p, wednesday, "", `
		the second one => [second] ordinal 2
		at 5 Main Street => [5] number 5
		these 5 may be wrong => [5] number 5
		we march 5 miles => [5 miles] distance 5 mile
		card ending in 2024 => [2024] number 2024`)
	for _, text := range []string{
		"", " ", "may I book", "march on", "I may second that", "this may help", "I sat in the sun", "what is my APR",
		"good morning", "wait a second", "which one", "a lost one", "a one-way ticket", "second-hand", "twice a day",
		"AB-1234", "A320", "4711-XY", "B12C", "covid-19", "v1.2.3", "192.168.0.1", "007", "123-45-6789", "my 401k",
		"4111 1111 1111 1112", "12345678901234567890", "1,23", "+44 20 794", "24/7", "50/50", "in nineteen ninety things",
		"February 30", "Feb 29 2031", "March 32", "April 31st at 5pm", "June 30-31", "2030-02-30", "2/30/2031",
		"Friday 20 May", "25:00", "7:61", "13 am", "in 9000 years", "notes.txt", "main.py", "ok.so", "foo@bar",
	} {
		for _, span := range tag(t, p, nlu.Example{Text: text}, wednesday) {
			t.Errorf("%q has the %s %v", text, span.Entity, span.Value)
		}
	}
}

func TestFragmentsHaveNoValue(t *testing.T) {
	p := everyKind(t)
	for kind, texts := range map[string][]string{
		"number":          {"a few hundred", "several thousand", "two thirds of a million", "5 or 6 thousand", "3 zillion"},
		"amount-of-money": {"2 500 euros", "twenty five fifty dollars", "a few hundred dollars", "$5 zillion"},
		"duration":        {"2 to 3 days", "an hour or two"},
		"distance":        {"60 miles per hour", "90 km/h"},
		"time": {
			"the friday before my birthday", "next week at 5pm", "every other friday at 9", "5pm Berlin time",
			"every monday and wednesday at 9am", "weekdays at 7am", "tomorrow at 25", "monday or tuesday next week",
			"2 weeks before june", "orthodox pentecost",
		},
	} {
		for _, text := range texts {
			for _, span := range tag(t, p, nlu.Example{Text: text}, wednesday) {
				if span.Entity == kind {
					t.Errorf("%q has the %s %v", text, kind, span.Value)
				}
			}
		}
	}
	// Values that only stand side by side are kept.
	check(t, p, wednesday, "time", `
		monday at 9am, tuesday at 10am => [monday at 9am] 05-20T09:00 hour [tuesday at 10am] 05-21T10:00 hour
		I will be late tomorrow => [tomorrow] 05-16 day
		what is next today => [today] 05-15 day
		two $5 bills => [two] number 2 [$5] amount-of-money 5 $
		tomorrow before you leave => [tomorrow] 05-16 day
		tomorrow at 5pm or 6pm => [tomorrow at 5pm] 05-16T17:00 hour`)
}

func TestKindsThatAreOff(t *testing.T) {
	check(t, trained(t, `{"kinds": "number"}`, sdk.Training{}), wednesday, "number", `
		$500 for 3 days => [500] 500 [3] 3
		2 1/2 cups for 5 miles => [2 1/2] 2.5 [5] 5
		5000000000 => 5000000000
		the twenty first =>
		at seven thirty pm =>
		+1 555 010 0199 =>`)
	check(t, trained(t, `{"kinds": "time"}`, sdk.Training{}), wednesday, "time", `
		from 5 to 10 dollars =>
		tomorrow at 5 percent => [tomorrow] 05-16 day`)
	check(t, trained(t, `{"kinds": "duration"}`, sdk.Training{}), wednesday, "duration", `
		in 5 minutes => [5 minutes] 5 minute`)
}

func TestInfoHasDucklingsShape(t *testing.T) {
	p := everyKind(t)
	const (
		day = `"type":"value","value":"2030-05-16T00:00:00.000+00:00","grain":"day"`
		six = `"type":"interval","from":{"value":"2030-05-15T18:00:00.000+00:00","grain":"hour"}`
		end = `,"to":{"value":"2030-05-16T00:00:00.000+00:00","grain":"hour"}`
	)
	for text, want := range map[string]string{
		"six":             `{"type":"value","value":6}`,
		"2 cups of rice":  `{"type":"value","value":2,"unit":"cup","product":"rice"}`,
		"378282246310005": `{"type":"value","value":"378282246310005","issuer":"amex"}`,
		"fourth":          `{"type":"value","value":4}`,
		"15 euros":        `{"type":"value","value":15,"unit":"EUR"}`,
		"over $5":         `{"type":"interval","from":{"value":5,"unit":"$"}}`,
		"two and a half hours": `{"type":"value","value":150,"unit":"minute","minute":150,` +
			`"normalized":{"value":9000,"unit":"second"}}`,
		"tea@example.org":      `{"type":"value","value":"tea@example.org"}`,
		"www.example.org/menu": `{"type":"value","value":"www.example.org/menu","domain":"example.org"}`,
		"+1 555-010-0199":      `{"type":"value","value":"(+1) 5550100199"}`,
		"tomorrow":             `{` + day + `,"values":[{` + day + `}]}`,
		"tonight":              `{` + six + end + `,"values":[{` + six + end + `}]}`,
		"today after 6pm":      `{` + six + `,"values":[{` + six + `}]}`,
		"Thursday": `{` + day + `,"values":[{` + day + `},` +
			`{"type":"value","value":"2030-05-23T00:00:00.000+00:00","grain":"day"},` +
			`{"type":"value","value":"2030-05-30T00:00:00.000+00:00","grain":"day"}]}`,
	} {
		spans := tag(t, p, nlu.Example{Text: text}, wednesday)
		if len(spans) != 1 || string(spans[0].Info) != want || spans[0].Confidence != 1 {
			t.Errorf("%s\n got: %+v\nwant: %s", text, spans, want)
		}
	}
}
