package formats

import (
	"cmp"
	"strings"
)

// stockType is a sort of thing for which tools have a built-in type.
type stockType struct {
	// kind is that of tagger-values, if the thing has a value.
	kind string
	// english holds phrases, parted by "|", and neutral those for any other language, if they differ.
	english, neutral string
}

// freeText is the stock type of what could be anything.
const freeText = "text"

// stock is keyed by Snips's names, where it has one.
var stock = map[string]stockType{
	"amountOfMoney": {"amount-of-money", "$20|fifteen euros|7.50 dollars", "20 €|$15|300 EUR"},
	"date":          {"time", "tomorrow|next Friday|June 3rd", "2030-06-03|24.12.2031|5/11/2030"},
	"datePeriod":    {"time", "next week|this weekend|in March", "2030-06-03|24.12.2031"},
	"datetime":      {"time", "tomorrow at 9 am|tonight|next Monday|in two hours", "2030-06-03 9:30|24.12.2031|18:15"},
	"time":          {"time", "8 pm|noon|7:45", "20:00|12:30|7:45"},
	"timePeriod":    {"time", "this evening|from 2 to 4 pm", "14:00-16:00|9:30-11:00"},
	"duration":      {"duration", "ten minutes|2 hours|three days", "10 min|2 h|45 min"},
	"number":        {"number", "two|15|forty five", "2|15|340"},
	"ordinal":       {"ordinal", "first|3rd|twelfth", "1.|3.|12."},
	"percentage":    {"percentage", "20%|fifty percent", "20%|5 %"},
	"temperature":   {"temperature", "21 degrees|70°F|five degrees celsius", "21°C|5 °C"},
	"distance":      {"distance", "5 km|ten miles|30 centimetres", "5 km|30 cm"},
	"volume":        {"volume", "2 litres|half a gallon|330 ml", "2 l|330 ml"},
	"weight":        {"quantity", "2 kg|five pounds|300 grams", "2 kg|300 g"},
	"email":         {"email", "ann@example.org|j.okafor@example.com|sales7@example.net", ""},
	"url":           {"url", "www.example.org|https://example.com/menu|example.net", ""},
	"phone":         {"phone-number", "+1 202 555 0143|(415) 555-0199|+44 20 7946 0958", ""},
	"card":          {"credit-card-number", "4242 4242 4242 4242|5555555555554444", ""},

	"city":      {"", "Lisbon|San Diego|Nairobi|London|Chicago|Berlin|New York|Mumbai|Tokyo|Cape Town", ""},
	"country":   {"", "Norway|South Africa|Peru", "Peru|Canada|Portugal"},
	"region":    {"", "Bavaria|New South Wales|Texas", ""},
	"address":   {"", "12 Mill Lane|480 Oak Avenue|Station Road", ""},
	"airport":   {"", "Heathrow|JFK|Changi Airport|LAX", ""},
	"person":    {"", "Maria Lopez|John|Wei Chen|Amara Okafor|Smith", ""},
	"firstName": {"", "Maria|John|Wei|Amara|Oliver|Priya", ""},
	"lastName":  {"", "Lopez|Smith|Chen|Okafor|Novak", ""},
	"color":     {"", "red|dark blue|green|white|yellow", ""},
	"language":  {"", "French|Japanese|Spanish|Swahili", ""},
	"weekday":   {"", "Monday|Friday|Sunday|Wednesday", ""},
	"month":     {"", "March|July|October|January", ""},
	// Codes keep their text: as a number, "0042" would lose its zeros.
	"digits":     {"", "4821|90210|0042|731905", ""},
	"fourDigits": {"", "4821|one nine eight four|0042|seven three oh five|7319", "4821|1905|0042|7319"},
	"code":       {"", "AB1234|7XK92|q55t1|20931", ""},
	freeText: {"", "blue whale|the history of jazz|pancakes|how to fix a flat tyre|Northern Lights|my old notes|" +
		"volcanoes|cheap garden chairs|a birthday present|Mozart|fresh basil|why cats purr|chess openings|umbrella|" +
		"the quarterly report|Roman roads|running shoes|batteries|who invented paper|green tea and honey", ""},
}

// builtinTypes makes a table for newExport from the names, parted by spaces, that a tool has for each stock type.
func builtinTypes(prefix string, names map[string]string) map[string]string {
	table := map[string]string{}
	for key, list := range names {
		for name := range strings.FieldsSeq(list) {
			table[prefix+name] = key
		}
	}
	return table
}

// stockPhrases gives texts of a stock type. With no language, they are English.
func stockPhrases(name, language string) []string {
	phrases := stock[name].english
	if base := BaseLanguage(language); base != "" && base != "en" {
		phrases = cmp.Or(stock[name].neutral, phrases)
	}
	return strings.Split(phrases, "|")
}
