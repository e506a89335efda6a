// Package server answers Rasa's NLU HTTP API, and a few routes of its own, with a running model.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"

	"github.com/nluhost/nluhost/framework/host"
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
	// Model is the file to serve, or a folder whose newest model is served.
	Model string
	// Folder is all that requests can read models from and write them to. By default it is Model's.
	Folder string
	// Config names the config that requests train with.
	Config string
	// Token, if set, is required of requests. Without it no request can change or train a model.
	Token string
	// Queue replaces DefaultQueue.
	Queue int
	// Watch reloads Model whenever it changes.
	Watch bool
	// Drain is how long to go on answering, while not ready, once told to stop.
	Drain time.Duration
	// Origins are those whose web pages may call the server, as CheckOrigin gives them.
	Origins []string
	// Answers, if set, gets the JSON of every answer to a parse, a line each.
	Answers io.Writer
}

// Server serves one model at a time.
type Server struct {
	Options
	models  *models
	routes  map[string][]*route
	metrics *metrics
	// life ends when the server has stopped answering, and cancels any training.
	life context.Context
	end  context.CancelFunc

	log *answerLog
	// loopbackPort is set if the server listens on loopback.
	loopbackPort string

	intake, trustedIntake *rate.Limiter
	short, long, batches  gate
	// A turn is for any long work. A long text needs one of longTurns as well.
	turns, longTurns turns
	// longWork counts the long texts and the batches that are being parsed.
	longWork atomic.Int64
	limiting sync.Mutex

	jobs     atomic.Int64
	draining atomic.Bool
}

// New loads the model. Close the server when it is done with.
func New(ctx context.Context, options Options) (*Server, error) {
	if options.Queue == 0 {
		options.Queue = DefaultQueue
	}
	s := &Server{Options: options}
	s.short.limit = demand{options.Queue, shortBytes}
	s.long.limit = demand{options.Queue, longBytes}
	s.batches.limit = demand{options.Queue, batchBytes}
	s.turns.free, s.longTurns.free = max(1, runtime.GOMAXPROCS(0)/2), longTexts
	s.intake = rate.NewLimiter(rate.Limit(intakeRate*s.turns.free), largeStallBytes/2)
	s.trustedIntake = rate.NewLimiter(s.intake.Limit(), s.intake.Burst())
	if options.Answers != nil {
		s.log = newAnswerLog(options.Answers, func() {
			s.Host.Report.Warn("the reader of the utterance log has fallen behind; answers are left out until it catches up")
		})
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.metrics = newMetrics(s)
	s.models = newModels(options, s.metrics.loads, s.limitHeap)
	s.routes = s.routeTable()
	if err := s.models.open(ctx); err != nil && (!errors.Is(err, errNoModels) || options.Token == "" && !options.Watch) {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the model's plugins.
func (s *Server) Close() {
	s.end()
	s.models.unload()
	if s.log != nil {
		s.log.close()
	}
}

// Reload loads the model's file again. If that fails, the old model goes on serving.
func (s *Server) Reload(ctx context.Context) {
	if err := s.models.reload(ctx); err != nil && ctx.Err() == nil {
		s.Host.Report.Warn(fmt.Sprintf("the model was not changed: %v", err))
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
		go s.models.watch(ctx, s.Reload)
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
