package cli

import (
	"context"
	"errors"
	"os"

	"golang.org/x/term"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/bulk"
)

// runBulk answers the texts or, with none, the lines of standard input.
func (a *app) runBulk(ctx context.Context, job bulk.Job, texts []string, allowBadLines bool) (err error) {
	a.endProgress()
	failed := false
	job.Failed = func(err error) {
		_, badLine := errors.AsType[host.BadRequest](err)
		failed = failed || !allowBadLines || !badLine
		a.say("nluhost: " + err.Error())
	}
	if len(texts) > 0 {
		err = job.Texts(ctx, texts, a.out)
	} else {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			a.note("Type an utterance on each line; Ctrl-D ends.")
		}
		err = job.Lines(ctx, os.Stdin, a.out)
	}
	if err == nil && failed {
		return errReported
	}
	return err
}
