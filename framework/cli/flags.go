package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/config"
)

// configFlags are the flags of a command that runs a config.
type configFlags struct {
	name      string
	overrides []string
	seed      uint64
	cmd       *cobra.Command
}

func addConfigFlags(cmd *cobra.Command) *configFlags {
	f := &configFlags{cmd: cmd}
	addConfigFlag(cmd, &f.name, "a config `file`, or builtin:NAME (default builtin:default)")
	cmd.Flags().StringArrayVar(&f.overrides, "set", nil, "override a key of the config, as `KEY=VALUE`")
	cmd.Flags().Uint64Var(&f.seed, "seed", 1, "decides every random choice")
	return f
}

func addConfigFlag(cmd *cobra.Command, name *string, help string) {
	cmd.Flags().StringVarP(name, "config", "c", "", help)
	_ = cmd.RegisterFlagCompletionFunc("config", completeConfig)
}

func completeConfig(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return config.Builtins(), cobra.ShellCompDirectiveDefault
}

func (f *configFlags) load(ctx context.Context, h *host.Host) (*host.Config, error) {
	overrides := f.overrides
	if f.cmd.Flags().Changed("seed") {
		overrides = append(overrides, fmt.Sprint("seed=", f.seed))
	}
	return h.LoadConfig(ctx, f.name, overrides...)
}

func addDataFlag(cmd *cobra.Command, paths *[]string, help string) {
	cmd.Flags().StringArrayVar(paths, "data", nil,
		help+": a file, a folder or corpus:NAME/SPLIT (`path`; may be repeated)")
}

// orElse returns the paths from the command line if there are any, and else the config's.
func orElse(given, configured []string) []string {
	if len(given) > 0 {
		return given
	}
	return configured
}

// modelFlags are the flags of a command that runs a trained model.
type modelFlags struct {
	path, config string
	thresholds   []string
}

func addModelFlags(cmd *cobra.Command) *modelFlags {
	f := &modelFlags{}
	cmd.Flags().StringVarP(&f.path, "model", "m", "", "the model `file`")
	addConfigFlag(cmd, &f.config, "a config `file` whose plugins section starts plugins that are not built in")
	addThresholdFlag(cmd, &f.thresholds)
	_ = cmd.MarkFlagRequired("model")
	_ = cmd.MarkFlagFilename("model", "nlu")
	return f
}

// readConfig reads the config without starting its stages: the model, not the config, has those now.
func (f *modelFlags) readConfig() (*host.Config, error) {
	if f.config == "" {
		return &host.Config{}, nil
	}
	return host.ReadConfig(f.config)
}

func (f *modelFlags) load(ctx context.Context, h *host.Host) (*host.Model, *host.Config, error) {
	change, err := readThresholds(f.thresholds)
	if err != nil {
		return nil, nil, err
	}
	c, err := f.readConfig()
	if err != nil {
		return nil, nil, err
	}
	model, err := h.With(c).Load(ctx, f.path)
	if err != nil || f.thresholds == nil {
		return model, c, err
	}
	if err := model.SetFallback(changed(model.Fallback(), change)); err != nil {
		model.Close()
		return nil, nil, usageError("--threshold: " + err.Error())
	}
	return model, c, nil
}
