package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/report"
	"github.com/nluhost/nluhost/framework/labelling"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/nlu/schema"
)

// checkSchema keeps a draft from replacing a person's edits.
func (f discoveryFiles) checkSchema() error {
	if !f.force && hasContent(f.schema) {
		return fmt.Errorf("%s exists and may hold your edits; name another file, or pass --force to replace it", f.schema)
	}
	return nil
}

func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

func (f discoveryFiles) writeSchema(w io.Writer, found *nlu.Discovery) error {
	draft := schema.Draft(found)
	if len(draft.Intents) == 0 {
		return errors.New("no intents were found to draft")
	}
	// The file may have appeared during the run.
	if err := f.checkSchema(); err != nil {
		return err
	}
	return draft.Write(w)
}

// knownFlags name a model whose traffic discover leaves out.
type knownFlags struct {
	path      string
	threshold shareFlag
}

func addKnownFlags(cmd *cobra.Command) *knownFlags {
	f := &knownFlags{threshold: labelling.DefaultMissingThreshold}
	cmd.Flags().StringVarP(&f.path, "model", "m", "", "look only at what this model `file` falls back on or is unsure of")
	cmd.Flags().Var(&f.threshold, "threshold", "with --model, the `confidence` below which it counts as unsure")
	return f
}

// discover returns what is found in the logs, and in which of their utterances.
func (a *app) discover(
	ctx context.Context, logs labelling.Logs, options host.DiscoverOptions, known *knownFlags,
) (found *nlu.Discovery, source report.Source, err error) {
	studied := logs.Data.Examples
	if known.path == "" {
		found, err = a.host.Discover(ctx, logs.Config, logs.Data, options)
	} else {
		source.Model, source.All = filepath.Base(known.path), len(studied)
		found, studied, err = a.discoverMissing(ctx, logs, options, known)
	}
	source.Utterances = len(studied)
	if err == nil && len(found.Groups) > 0 {
		source.Caveat = labelling.Caveat(studied)
	}
	if source.Caveat != "" {
		a.host.Report.Warn(source.Caveat)
	}
	return found, source, err
}

func (a *app) discoverMissing(
	ctx context.Context, logs labelling.Logs, options host.DiscoverOptions, known *knownFlags,
) (*nlu.Discovery, []nlu.Example, error) {
	model, err := a.host.With(logs.Config).Load(ctx, known.path)
	if err != nil {
		return nil, nil, err
	}
	defer model.Close()
	missing, err := logs.DiscoverMissing(ctx, model, float64(known.threshold), options)
	if err == nil {
		a.note(fmt.Sprintf("%s falls back on or is unsure of %d of %d utterances",
			known.path, len(missing.Examples), len(logs.Data.Examples)))
	}
	return missing.Discovery, missing.Examples, err
}
