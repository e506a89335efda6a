package cli

import (
	"cmp"
	"strconv"

	"github.com/go-faster/jx"
	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/bulk"
	"github.com/nluhost/nluhost/framework/internal/terminal"
	"github.com/nluhost/nluhost/framework/nlu"
)

func (a *app) embedCommand() *cobra.Command {
	var paths []string
	cmd := &cobra.Command{
		Use:   "embed [-c CONFIG] [TEXT]...",
		Short: "Print a pretrained encoder's vectors for texts",
		Long: "Print the vector of each TEXT or, with none, of each line of standard input: a line of numbers,\n" +
			"or with --json a line with \"text\" and \"vector\". An input that fails gets an empty line, or one\n" +
			"with an \"error\" key; the rest go on, and the exit status is 1.",
		Example: `  nluhost embed "cheapest flight from Tacoma to Orlando"
  nluhost embed --json --set language=de < logs.txt > vectors.jsonl
  nluhost embed --set featurizers.encoder.model=intfloat/e5-small-v2 "book a table"`,
	}
	configs := addConfigFlags(cmd)
	cmd.Flags().Lookup("config").Usage = "a config `file`, or builtin:NAME (default builtin:frozen)"
	addDataFlag(cmd, &paths, "data whose language chooses the encoder")
	cmd.RunE = func(cmd *cobra.Command, texts []string) error {
		ctx := cmd.Context()
		configs.name = cmp.Or(configs.name, "builtin:frozen")
		c, err := configs.load(ctx, &a.host)
		if err != nil {
			return err
		}
		data := &nlu.Dataset{}
		if len(paths) > 0 {
			data, err = a.host.RawData(ctx, paths...)
			if err != nil {
				return err
			}
		}
		embedder, err := a.host.Embedder(ctx, c, data)
		if err != nil {
			return err
		}
		defer embedder.Close()
		format := appendVectorLine
		if a.json {
			format = appendVectorJSON
		}
		return a.runBulk(ctx, bulk.Job{Answer: bulk.Each(embedder.Embed, format)}, texts, false)
	}
	return cmd
}

func appendNumbers(dst []byte, vector []float32, separator byte) []byte {
	for i, x := range vector {
		if i > 0 {
			dst = append(dst, separator)
		}
		dst = strconv.AppendFloat(dst, float64(x), 'g', -1, 32)
	}
	return dst
}

func appendVectorLine(dst []byte, e *host.Embedding, _ error) []byte {
	return append(appendNumbers(dst, e.Vector, ' '), '\n')
}

func appendVectorJSON(dst []byte, e *host.Embedding, failure error) []byte {
	w := jx.Writer{Buf: append(dst, `{"text":`...)}
	w.Str(e.Text)
	if failure != nil {
		w.RawStr(`,"error":`)
		w.Str(failure.Error())
		return append(terminal.EscapeJSON(w.Buf, len(dst)), "}\n"...)
	}
	dst = append(terminal.EscapeJSON(w.Buf, len(dst)), `,"vector":[`...)
	return append(appendNumbers(dst, e.Vector, ','), "]}\n"...)
}
