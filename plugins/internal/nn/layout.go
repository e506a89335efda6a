package nn

// Layout places the sentences of a batch, laid end to end, among a matrix's rows.
type Layout struct {
	// Ends gives the number of rows up to the end of each sentence.
	Ends []int
}

// Reset empties the batch.
func (l *Layout) Reset() { l.Ends = l.Ends[:0] }

// End closes a sentence, given the number of rows so far.
func (l *Layout) End(rows int) { l.Ends = append(l.Ends, rows) }

// Sentence returns where sentence i starts and ends.
func (l *Layout) Sentence(i int) (start, end int) {
	if i > 0 {
		start = l.Ends[i-1]
	}
	return start, l.Ends[i]
}

// Sentences yields where each sentence starts and ends.
func (l *Layout) Sentences(yield func(start, end int) bool) {
	start := 0
	for _, end := range l.Ends {
		if !yield(start, end) {
			return
		}
		start = end
	}
}
