package externallib

import "embed"

// atisLibrary has a file of names for each feature, or pair of features, that it fills.
//
//go:embed atis/*.txt
var atisLibrary embed.FS

// atisFeatures returns the first 17 features of the paper's Table 1, in its order; the 18th is other.
func atisFeatures() []feature {
	places := []string{"", "fromloc.", "stoploc.", "toloc."}
	ends := []string{"", "fromloc.", "toloc."}
	dates := []string{"", "arrive_date.", "depart_date.", "return_date."}
	times := []string{"", "arrive_time.", "depart_time.", "return_time."}
	tags := func(prefix string, roles []string, kinds ...string) (tags []string) {
		for _, role := range roles {
			for _, kind := range kinds {
				tags = append(tags, prefix+role+kind)
			}
		}
		return tags
	}
	return []feature{
		{"city_name_1", tags("B-", places, "city_name")},
		{"city_name_2", tags("I-", places, "city_name")},
		{"state_name_1", tags("B-", ends, "state_name")},
		{"state_name_2", tags("I-", ends, "state_name")},
		{"airline_name_1", []string{"B-airline_name"}},
		{"airline_name_2", []string{"I-airline_name"}},
		{"airport_name_1", tags("B-", places, "airport_name")},
		{"airport_name_2", tags("I-", ends, "airport_name")},
		{"class_type", []string{"B-class_type", "B-economy"}},
		{"airline_code", []string{"B-airline_code"}},
		{"airport_code", tags("B-", places, "airport_code")},
		{"month_name", tags("B-", dates, "month_name")},
		{"day_number", append(tags("B-", dates, "day_number"), tags("I-", dates[1:], "day_number")...)},
		{"day_name", tags("B-", dates, "day_name")},
		{"period_of_day", append(tags("B-", times, "period_of_day"), tags("I-", times[1:3], "period_of_day")...)},
		{"am_pm", append(tags("I-", times[1:3], "time", "start_time", "end_time"), "I-time")},
		{"O_set", []string{"O"}},
	}
}
