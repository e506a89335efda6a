package cli

import (
	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
)

func (a *app) discoverCommand() *cobra.Command {
	var paths []string
	var options host.DiscoverOptions
	cmd := &cobra.Command{
		Use:     "discover [-c CONFIG] [--data PATH]...",
		Short:   "Find what people ask for in unlabelled utterances",
		Example: `  nluhost discover --data logs.txt`,
		Args:    cobra.NoArgs,
	}
	configs := addConfigFlags(cmd)
	addDataFlag(cmd, &paths, "utterances")
	cmd.Flags().IntSliceVar(&options.Dims, "dims", nil, "the `numbers` of dimensions, separated by commas")
	cmd.Flags().IntVar(&options.Groups, "groups", 0, "the `number` of groups (default: chosen from the data)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		c, err := configs.load(ctx, &a.host)
		if err != nil {
			return err
		}
		if paths = orElse(paths, c.Data.Train); len(paths) == 0 {
			return usageError("name the utterances with --data, or a config that does with -c")
		}
		data, err := a.host.RawData(ctx, paths...)
		if err != nil {
			return err
		}
		found, err := a.host.Discover(ctx, c, data, options)
		if err != nil {
			return err
		}
		return a.printJSON(found)
	}
	return cmd
}
