package lexicon

// IsStopWord reports whether a word is an English function word. Frequency alone does not tell these
// from the words of a common intent. In other languages no word is one, which costs a little accuracy.
func IsStopWord(word string) bool {
	switch word {
	case "a", "an", "the", "this", "that", "these", "those", "some", "any", "there", "what", "which",
		"i", "me", "my", "we", "us", "our", "you", "your", "it", "its", "he", "she", "they", "them", "their",
		"am", "is", "are", "was", "were", "be", "been", "do", "does", "did", "have", "has", "had",
		"can", "could", "will", "would", "should", "shall", "may", "might", "must",
		"'s", "'d", "'m", "'ll", "'ve", "'re", "s", "d", "m", "ll", "ve", "re",
		"to", "of", "in", "on", "at", "for", "from", "with", "by", "about", "as", "into",
		"and", "or", "but", "if", "so", "please", "want", "need", "like", "let", "just":
		return true
	}
	return false
}

// IsArticle reports whether a word is an English article.
func IsArticle(word string) bool { return word == "the" || word == "a" || word == "an" }

// PrecedesVerbs reports whether a word is an English one that a verb usually follows.
func PrecedesVerbs(word string) bool {
	switch word {
	case "i", "we", "you", "please", "which", "'ve", "n't":
		return true
	}
	return false
}
