// Package server answers Rasa's NLU HTTP API, and a few routes of its own, with running models.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/config"
)

// The limits that docs/serving.md states.
const (
	bodyBytes      = 256 << 10
	batchBodyBytes = 4 << 20
	dataBodyBytes  = 64 << 20
	headerBytes    = 16 << 10
	batchTexts     = 1000
	mostFolds      = 20
	connections    = 8192
	// DefaultQueue is how many utterances of each class may wait for the model before requests are refused.
	DefaultQueue = 4096

	readTimeout     = 10 * time.Second
	dataReadTimeout = 2 * time.Minute
	writeTimeout    = 30 * time.Second
	// idleTimeout outlasts the usual proxies', so that they are the ones to close a connection.
	idleTimeout  = 2 * time.Minute
	parseTimeout = time.Minute
	drainTimeout = 25 * time.Second
)

// Options configures a Server.
type Options struct {
	// Host starts the plugins, and its Note and Report get the server's log.
	Host *host.Host
	// Models has at least one. The first answers the requests that name none.
	Models []Source
	// Fallback is laid over every model's own limits.
	Fallback config.FallbackChange
	// Folder is all that requests can read models from and write them to. By default it is each model's own.
	Folder string
	// Config names the config that requests train with.
	Config string
	// Token, if set, is required of requests. Without it no request can change or train a model.
	Token string
	// Queue replaces DefaultQueue.
	Queue int
	// Watch reloads a model whenever it changes.
	Watch bool
	// Drain is how long to go on answering, while not ready, once told to stop.
	Drain time.Duration
	// Origins are those whose web pages may call the server, as CheckOrigin gives them.
	Origins []string
	// Answers, if set, gets the JSON of every answer to a parse, a line each.
	Answers io.Writer
	// UnsureFile, if set, gets the fallbacks and the answers with a confidence under UnsureBelow.
	UnsureFile  string
	UnsureBelow float64
}

// Server serves models.
type Server struct {
	Options
	models  models
	routes  map[string][]*route
	metrics *metrics
	// life ends when the server has stopped answering, and cancels any training.
	life context.Context
	end  context.CancelFunc

	log    *backlog[[]byte]
	unsure *unsureLog
	// loopbackPort is set if the server listens on loopback.
	loopbackPort string

	intake, trustedIntake *rate.Limiter
	gates
	// A turn is for any long work. A long text needs one of longTurns as well.
	turns, longTurns turns
	// longWork counts the long texts and the batches that are being parsed.
	longWork atomic.Int64
	limiting sync.Mutex

	jobs     atomic.Int64
	draining atomic.Bool
}

// New loads the models. Close the server when it is done with.
func New(ctx context.Context, options Options) (*Server, error) {
	if options.Queue == 0 {
		options.Queue = DefaultQueue
	}
	s := &Server{Options: options}
	queue := min(options.Queue, math.MaxInt32/len(options.Models)) * len(options.Models)
	s.short.limit = demand{queue, shortBytes}
	s.long.limit = demand{queue, longBytes}
	s.batches.limit = demand{queue, batchBytes}
	s.turns.free, s.longTurns.free = max(1, runtime.GOMAXPROCS(0)/2), longTexts
	s.intake = rate.NewLimiter(rate.Limit(intakeRate*s.turns.free), largeStallBytes/2)
	s.trustedIntake = rate.NewLimiter(s.intake.Limit(), s.intake.Burst())
	if options.Answers != nil {
		s.log = newAnswerLog(options.Answers, s.Host.Report.Warn)
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.metrics = newMetrics(s)
	for _, source := range options.Models {
		s.models = append(s.models, newServed(s, source))
	}
	s.routes = s.routeTable()
	if err := s.open(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) open(ctx context.Context) (err error) {
	if err := s.models.checkApart(); err != nil {
		return err
	}
	if err := s.models.open(ctx, s.Token != "" || s.Watch); err != nil {
		return err
	}
	errs := []error{s.models.checkIntents(s.Fallback)}
	for i, source := range s.Models {
		errs = append(errs, s.models[i:i+1].checkIntents(source.Fallback))
	}
	if err := errors.Join(errs...); err != nil || s.UnsureFile == "" {
		return err
	}
	s.unsure, err = newUnsureLog(s)
	return err
}

// Close ends the models' plugins, and finishes the logs.
func (s *Server) Close() {
	s.end()
	var closing sync.WaitGroup
	for _, m := range s.models {
		closing.Go(m.unload)
	}
	closing.Wait()
	if s.log != nil {
		closing.Go(func() { s.log.close() })
	}
	if s.unsure != nil {
		closing.Go(s.unsure.close)
	}
	closing.Wait()
}

// Reload loads every model's file again, one at a time. Where that fails, the old model goes on serving.
func (s *Server) Reload(ctx context.Context) {
	for _, m := range s.models {
		m.reload(ctx)
	}
}

// Serve answers requests until the context ends, then finishes those under way.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	s.loopbackPort = loopbackPort(listener.Addr())
	fasthttp.SetBodySizePoolLimit(pooledBytes, pooledBytes)
	http := &fasthttp.Server{
		Name: "nluhost", Handler: s.handle, HeaderReceived: s.limits, ErrorHandler: s.unreadable,
		Concurrency: connections, ReadBufferSize: headerBytes, MaxRequestBodySize: bodyBytes,
		ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		DisablePreParseMultipartForm: true, CloseOnShutdown: true,
		// An idle connection then holds no buffers.
		ReduceMemoryUsage: true, ConnState: stateChanged,
		// Its messages quote requests, which hold tokens and utterances.
		Logger: silence{},
	}
	if s.Watch {
		for _, m := range s.models {
			go m.watch(ctx)
		}
	}
	failed := make(chan error, 1)
	go func() { failed <- http.Serve(newListener(listener)) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.draining.Store(true)
	time.Sleep(s.Drain)
	patience, cancel := context.WithTimeout(s.life, drainTimeout)
	defer cancel()
	err := http.ShutdownWithContext(patience)
	// Shutting down does nothing if it comes before serving has begun.
	_ = listener.Close()
	if errors.Is(err, context.DeadlineExceeded) {
		s.Host.Report.Warn(fmt.Sprintf("requests still running after %s were cut off", drainTimeout))
		return nil
	}
	return err
}

type silence struct{}

func (silence) Printf(string, ...any) {}
