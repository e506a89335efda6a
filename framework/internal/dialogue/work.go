package dialogue

// mostExtraBytes is about the most text that segments, or an explanation, have parsed for one request.
// Only a text so long that a few copies of it are more than that takes more.
const mostExtraBytes = 16 << 10

// Work is an upper bound on what is parsed for one request.
type Work struct{ Texts, Bytes int }

// WorkFor bounds the work for a text of so many bytes, its own parse included.
func WorkFor(size int, slot, segments, explain bool) Work {
	w, replies := Work{1, size}, 1
	if segments {
		joined := mostJoined(size)
		w.Texts += joined * min(size/2+1, mostClauses)
		w.Bytes += size * copies(joined)
		replies += joined
	}
	if explain {
		n := mostOcclusions(size)
		w.Texts, w.Bytes, replies = w.Texts+n, w.Bytes+n*size, replies+n
	}
	if slot {
		w.Texts += replies * (mostCandidates + 1 + len(samples))
		w.Bytes += replies * ((mostCandidates+1)*min(size, mostReplyBytes) + samplesBytes)
	}
	return w
}
