package cli

import (
	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/internal/dataset/corpora"
)

func (a *app) dataFetchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch [NAME]...",
		Short: "Download public corpora; with no name, list them",
		Long: `Download public corpora; with no name, list them.
Each file comes from a fixed commit and is checked against its sha256. Corpora are kept in the
folder that NLUHOST_DATA names, or else in the user's cache. Name one to other commands as
corpus:NAME or corpus:NAME/SPLIT, which also fetches it on first use.`,
		Example: `  nluhost data fetch
  nluhost data fetch atis snips`,
	}
	for _, corpus := range corpora.All() {
		cmd.ValidArgs = append(cmd.ValidArgs, corpus.Name)
	}
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if len(names) == 0 {
			return a.listCorpora()
		}
		wanted := make([]corpora.Corpus, len(names))
		for i, name := range names {
			var err error
			wanted[i], err = corpora.Named(name)
			if err != nil {
				return usageError(err.Error())
			}
		}
		folders := map[string]string{}
		var rows [][]string
		for _, corpus := range wanted {
			dir, err := corpus.Fetch(cmd.Context(), corpora.Reporter{Note: a.note, Progress: a.host.Report.Progress})
			if err != nil {
				return err
			}
			folders[corpus.Name], rows = dir, append(rows, []string{corpus.Name, dir})
		}
		if a.json {
			return a.printJSON(folders)
		}
		return a.printTable(rows...)
	}
	return cmd
}

func (a *app) listCorpora() error {
	if a.json {
		return a.printJSON(corpora.All())
	}
	rows := [][]string{{"NAME", "ABOUT", "LICENCE"}}
	for _, corpus := range corpora.All() {
		rows = append(rows, []string{corpus.Name, corpus.About, corpus.Licence})
	}
	return a.printTable(rows...)
}
