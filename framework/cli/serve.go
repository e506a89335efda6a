package cli

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nluhost/nluhost/framework/internal/server"
)

// serveTimeout finds a frozen plugin sooner than other commands do, since callers are waiting.
const serveTimeout = 10 * time.Second

func (a *app) serveCommand() *cobra.Command {
	var options server.Options
	var addr string
	var logUtterances bool
	cmd := &cobra.Command{
		Use:   "serve -m [NAME=]MODEL... [--addr 127.0.0.1:5005] [--log-unsure FILE]",
		Short: "Answer Rasa's NLU HTTP API",
		Long: "Answer Rasa's NLU HTTP API, with a playground at /ui. MODEL may be a folder, whose newest model is served.\n" +
			"With several, a request chooses one by its \"model\", and gets the first if it names none.\n" +
			"SIGHUP loads each MODEL again; SIGTERM finishes the requests under way, then stops.\n" +
			"Routes that change or train a model are off unless a token is set.",
		Example: `  nluhost serve -m bot.nlu
  curl localhost:5005/model/parse -d '{"text": "a flight to Oslo"}'
  nluhost serve -m en=en.nlu -m de=de.nlu --threshold de:pay=0.9 --log-unsure unsure.jsonl
  NLUHOST_TOKEN=secret nluhost serve -m models/ --watch --addr 0.0.0.0:5005`,
		Args: cobra.NoArgs,
	}
	models, below := &modelFlags{}, shareFlag(server.DefaultUnsure)
	var named []string
	flags := cmd.Flags()
	flags.StringArrayVarP(&named, "model", "m", nil, "a model's file or folder, as `[NAME=]MODEL`; may be repeated")
	_ = cmd.MarkFlagRequired("model")
	_ = cmd.MarkFlagFilename("model", "nlu")
	addConfigFlag(cmd, &models.config, "the config `file` that requests train with, and that starts outside plugins")
	addThresholdFlag(cmd, &models.thresholds)
	flags.Lookup("threshold").Usage = strings.Replace(flags.Lookup("threshold").Usage, "`[", "`[NAME:][", 1)
	flags.StringVar(&addr, "addr", "127.0.0.1:5005", "the `address` to listen on")
	flags.StringVar(&options.Token, "token", "",
		"require this `token` of requests (or set NLUHOST_TOKEN, which others cannot see)")
	flags.StringVar(&options.Folder, "models", "",
		"the only `folder` that requests may load from and train into (default each MODEL's)")
	flags.BoolVar(&options.Watch, "watch", false, "load a MODEL again whenever it changes")
	flags.IntVar(&options.Queue, "queue", server.DefaultQueue, "how many `utterances` may wait before requests get 429")
	flags.DurationVar(&options.Drain, "drain", 0, "after SIGTERM, keep answering this long while /readyz says 503")
	flags.StringSliceVar(&options.Origins, "cors", nil,
		"let web pages of this `origin` call the server, such as https://example.com, or * for all; may be repeated")
	flags.BoolVar(&logUtterances, "log-utterances", false, "print every answer to standard output, a line each")
	flags.StringVar(&options.UnsureFile, "log-unsure", "",
		"append fallbacks and unsure answers to this `file` as JSON Lines, with personal data replaced")
	flags.Var(&below, "unsure-below", "with --log-unsure, the `confidence` below which an answer is unsure")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "auth-token", "token", 1)) // Rasa's name for it
	})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if options.Queue < 1 || options.Drain < 0 {
			return usageError("--queue must be at least 1, and --drain must not be negative")
		}
		// An unset variable in a script must not quietly open the server to all.
		if flags.Changed("token") && options.Token == "" {
			return usageError("--token is empty; give one, or leave the flag out")
		}
		for i, origin := range options.Origins {
			var err error
			options.Origins[i], err = server.CheckOrigin(origin)
			if err != nil {
				return usageError("--cors: " + err.Error())
			}
		}
		if options.UnsureFile == "" && (flags.Changed("log-unsure") || flags.Changed("unsure-below")) {
			return usageError("name the file for unsure answers with --log-unsure FILE")
		}
		if err := readSources(&options, named, models.thresholds); err != nil {
			return err
		}
		c, err := models.readConfig()
		if err != nil {
			return err
		}
		a.host.Timeout = cmp.Or(a.host.Timeout, serveTimeout)
		options.Host, options.Config, options.UnsureBelow = a.host.With(c), models.config, float64(below)
		options.Token = cmp.Or(options.Token, strings.TrimSpace(os.Getenv("NLUHOST_TOKEN")))
		if logUtterances {
			options.Answers = a.out
		}
		return a.serve(cmd, addr, options)
	}
	return cmd
}

func (a *app) serve(cmd *cobra.Command, addr string, options server.Options) error {
	ctx := cmd.Context()
	hangup := make(chan os.Signal, 1)
	signal.Notify(hangup, syscall.SIGHUP)
	// A log reader that goes away must not take the server with it.
	signal.Ignore(syscall.SIGPIPE)
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr HOST:PORT", err)
	}
	defer listener.Close()
	s, err := server.New(ctx, options)
	if err != nil {
		return err
	}
	defer s.Close()
	go func() {
		for range hangup {
			s.Reload(ctx)
		}
	}()
	if at, ok := listener.Addr().(*net.TCPAddr); ok && !at.IP.IsLoopback() && options.Token == "" {
		a.host.Report.Warn("anyone who can reach this address can query the model; set NLUHOST_TOKEN to require a token")
	}
	a.note(fmt.Sprintf("listening on http://%s (playground: http://%[1]s/ui)", listener.Addr()))
	return s.Serve(ctx, listener)
}
