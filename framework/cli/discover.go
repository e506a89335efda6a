package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/dataset/corpora"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/report"
	"github.com/nluhost/nluhost/framework/labelling"
	"github.com/nluhost/nluhost/framework/nlu"
)

func (a *app) discoverCommand() *cobra.Command {
	var paths []string
	var options host.DiscoverOptions
	var outputs discoveryFiles
	cmd := &cobra.Command{
		Use:   "discover [-c CONFIG] [--data PATH]...",
		Short: "Find what people ask for in unlabelled utterances",
		Long: "Sort utterances into groups that seem to share an intent, and find the patterns that they are mixed\n" +
			"from. The data is one utterance a line, a log in CSV or JSON, or any labelled format, whose labels\n" +
			"are ignored. Groups go by words, or with -c builtin:pretrained by meaning.",
		Example: `  nluhost discover --data logs.txt --report patterns.html --frames frames.yaml
  nluhost discover -c builtin:pretrained --data logs.csv --text-column body
  nluhost discover --data logs.txt -m bot.nlu
  nluhost discover --data logs.txt --dims 9,33 --json
  nluhost discover -c builtin:cpm/simplex-2d --picture figure.png`,
		Args: cobra.NoArgs,
	}
	configs := addConfigFlags(cmd)
	addDataFlag(cmd, &paths, "utterances")
	cmd.Flags().Var((*dimsFlag)(&options.Dims), "dims", "the `numbers` of dimensions, such as 9,33 or 2-20")
	cmd.Flags().IntVar(&options.Groups, "groups", 0, "the `number` of groups (default: chosen from the data)")
	cmd.Flags().StringVar(&outputs.report, "report", "", "write the groups and patterns to an HTML `file`")
	cmd.Flags().StringVar(&outputs.picture, "picture", "", "write the 2-D picture to a `file` that ends in .svg or .png")
	cmd.Flags().StringVar(&outputs.schema, "frames", "", "draft intents and slots into a YAML `file`, for nluhost label")
	cmd.Flags().BoolVar(&outputs.force, "force", false, "replace the frames file if it exists")
	reading, known := addLogFlags(cmd), addKnownFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		if cmd.Flags().Changed("groups") && options.Groups < 1 {
			return usageError("--groups must be at least 1")
		}
		c, err := configs.load(ctx, &a.host)
		if err != nil {
			return err
		}
		paths = orElse(paths, c.Data.Train)
		if len(paths) == 0 {
			return usageError("name the utterances with --data, or a config that does with -c")
		}
		logs, err := labelling.Read(ctx, &a.host, c, *reading, paths...)
		if err != nil {
			return err
		}
		files.Protect(known.path)
		if err := outputs.check(); err != nil {
			return err
		}
		found, source, err := a.discover(ctx, logs, options, known)
		if err != nil {
			return err
		}
		// A file that cannot be written must not cost the user the printed result, nor a closed
		// pipe the files.
		source.Name = baseNames(paths)
		written := outputs.write(found, source, a.note)
		if a.json {
			found.Picture = nil
			return cmp.Or(a.printJSON(found), written)
		}
		return cmp.Or(a.printDiscovery(found, source, len(options.Dims) > 0), written)
	}
	return cmd
}

// discoveryFiles names the files that discover is asked to write.
type discoveryFiles struct {
	report, picture, schema string
	force                   bool
}

func (f discoveryFiles) painter() func(io.Writer, *nlu.Discovery) error {
	switch strings.ToLower(filepath.Ext(f.picture)) {
	case ".svg":
		return report.WriteSVG
	case ".png":
		return report.WritePNG
	}
	return nil
}

func (f discoveryFiles) check() error {
	if f.picture != "" && f.painter() == nil {
		return usageError(fmt.Sprintf("--picture %s: the name must end in .svg or .png", f.picture))
	}
	if err := checkOutputs(f.paths()...); err != nil {
		return err
	}
	return f.checkSchema()
}

func (f discoveryFiles) paths() []string {
	return slices.DeleteFunc([]string{f.schema, f.report, f.picture}, func(path string) bool { return path == "" })
}

// baseNames leaves out the user's folders, since a report gets passed around.
func baseNames(sources []string) string {
	names := make([]string, len(sources))
	for i, source := range sources {
		names[i] = source
		if !corpora.IsName(source) {
			names[i] = filepath.Base(source)
		}
	}
	return strings.Join(names, ", ")
}

func (f discoveryFiles) write(found *nlu.Discovery, source report.Source, note func(string)) error {
	outputs := []files.Output{
		{Path: f.schema, Fill: func(w io.Writer) error { return f.writeSchema(w, found) }},
		{Path: f.report, Fill: func(w io.Writer) error {
			return report.WriteDiscovery(w, found, source)
		}},
		{Path: f.picture, Fill: func(w io.Writer) error { return f.painter()(w, found) }},
	}
	outputs = slices.DeleteFunc(outputs, func(o files.Output) bool { return o.Path == "" })
	if err := files.WriteAll(outputs...); err != nil {
		return err
	}
	for _, path := range f.paths() {
		note("Wrote " + path)
	}
	return nil
}

// dimsFlag reads numbers and ranges, such as "2-9,33".
type dimsFlag []int

func (d *dimsFlag) String() string { return strings.Trim(fmt.Sprint([]int(*d)), "[]") }

func (*dimsFlag) Type() string { return "numbers" }

func (d *dimsFlag) Set(text string) error {
	const most = 10_000
	for part := range strings.SplitSeq(text, ",") {
		first, last, isRange := strings.Cut(part, "-")
		if !isRange {
			last = first
		}
		from, fromErr := strconv.Atoi(strings.TrimSpace(first))
		to, toErr := strconv.Atoi(strings.TrimSpace(last))
		if fromErr != nil || toErr != nil || from < 1 || to < from || to > most {
			return fmt.Errorf("%q is not a number of dimensions such as 9, or a rising range such as 2-20", part)
		}
		for dims := from; dims <= to; dims++ {
			*d = append(*d, dims)
		}
	}
	return nil
}
