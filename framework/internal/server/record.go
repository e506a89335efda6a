package server

import (
	"bufio"
	"io"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// answered is a frame, with what the metrics and the logs say of it.
type answered struct {
	frame   *nlu.Frame
	failure error
	// by is nil if no model was there to answer.
	by        *running
	messageID string
}

// appendAnswer appends the JSON of an answer, and counts and logs it.
func (s *Server) appendAnswer(dst []byte, job *parseJob, a answered) []byte {
	from := len(dst)
	dst = a.frame.AppendResult(dst, a.failure)
	s.metrics.utterances.Inc()
	if a.frame.Intent.Name == nlu.Fallback {
		s.metrics.fallbacks.Inc()
	}
	if s.log != nil && !s.log.add(append(slices.Clip(dst[from:]), '\n'), len(dst)-from) {
		s.metrics.unlogged.Inc()
	}
	// The playground parses at every keystroke, and half-typed words say nothing of the traffic.
	if a.failure != nil || job.fromPlayground {
		return dst
	}
	job.served.meter.record(a.by, a.frame)
	if s.unsure != nil {
		s.unsure.consider(a, job.served)
	}
	return dst
}

func newAnswerLog(w io.Writer, warn func(string)) *backlog[[]byte] {
	return newBacklog(func(lines [][]byte) {
		// A reader that has gone must not take the server with it.
		out := bufio.NewWriter(w)
		for _, line := range lines {
			_, _ = out.Write(line)
		}
		_ = out.Flush()
	}, func() {
		warn("the reader of the utterance log has fallen behind; answers are left out until it catches up")
	})
}
