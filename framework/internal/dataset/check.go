package dataset

import "github.com/nluhost/nluhost/framework/nlu"

// Check finds what is wrong with data that could be read. Training can live with all of it.
func Check(data *nlu.Dataset, _ nlu.Tokenizer) []Problem {
	var problems []Problem
	for _, example := range data.Examples {
		for i := 1; i < len(example.Spans); i++ {
			if example.Spans[i].Overlaps(example.Spans[i-1]) {
				problems = append(problems, problemAt(example.Source, Error, "two entities overlap"))
			}
		}
	}
	return problems
}
