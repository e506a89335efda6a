package server

import (
	"container/list"
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"
)

const (
	// lingerTimeout is how long the rest of a refused request is read and dropped.
	lingerTimeout = 5 * time.Second
	// scrapReads is how many reads of it are made between pauses.
	scrapReads = 32
	// bufferBytes is about what fasthttp holds for any request that it is reading or answering.
	bufferBytes = headerBytes + 8<<10
	// headerCopies is how many more copies of a header fasthttp keeps.
	headerCopies = 2
)

// listener makes connections that account for the memory that a slow client keeps in use.
type listener struct {
	net.Listener
	// Small holders are kept apart, so that no large body or answer can push an ordinary request out.
	small, large stalls
	// scraps paces the reading of refused requests, which would otherwise take a core.
	scraps *rate.Limiter
	// fields paces the parsing of unusually large headers, likewise.
	fields *rate.Limiter
}

func newListener(l net.Listener) *listener {
	return &listener{
		Listener: l, small: stalls{limit: smallStallBytes}, large: stalls{limit: largeStallBytes},
		scraps: rate.NewLimiter(intakeRate, dataBodyBytes), fields: rate.NewLimiter(fieldRate, fieldRate),
	}
}

func (l *listener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &conn{Conn: c, listener: l}, nil
}

// conn is a client's connection. One goroutine uses it, though any may close it.
type conn struct {
	net.Conn
	listener *listener
	// Between requests fasthttp gives its buffers back and asks for one byte. Taking in a whole ordinary
	// request then saves a second system call; unread is the rest of it.
	ahead  [1 << 10]byte
	unread []byte
	// received counts the bytes of the request that is arriving.
	received int
	header   headerMeter
	// waitedSince is when the server first had to wait for more of it.
	waitedSince time.Time
	// besides is memory that is in use for as long as a write takes, beyond what is written.
	besides int
	// refused is set if the client may still be sending a request that has had its answer.
	refused atomic.Bool
	stall   stall
}

func (c *conn) Read(p []byte) (n int, err error) {
	if len(c.unread) == 0 && len(p) == 1 {
		n, err = c.Conn.Read(c.ahead[:])
		if n == 0 {
			return 0, err
		}
		c.unread = c.ahead[:n]
	}
	if len(c.unread) > 0 {
		n, err = copy(p, c.unread), nil
		c.unread = c.unread[n:]
	} else {
		if c.waitedSince.IsZero() {
			c.waitedSince = time.Now()
		}
		// Room for a body is made before it arrives, and a p larger than the buffer is what is left of that.
		c.hold(c.received+max(0, len(p)-headerBytes)+headerCopies*min(c.received, headerBytes), net.Conn.SetReadDeadline)
		n, err = c.Conn.Read(p)
	}
	if c.received < headerBytes && !c.header.admit(p[:n], c.listener.fields) {
		return 0, errManyFields
	}
	c.received += n
	return n, err
}

func (c *conn) Write(p []byte) (int, error) {
	c.hold(len(p)+c.besides, net.Conn.SetWriteDeadline)
	defer c.release()
	return c.Conn.Write(p)
}

// arrived is called when a request has been read, or has been given up.
func (c *conn) arrived() {
	c.received, c.header, c.waitedSince = 0, headerMeter{}, time.Time{}
	c.release()
}

// outwait returns when a client whose request was dropped early sends more of it, or its time is up.
// Told at once, clients that are merely stalled would come straight back and push out others in turn.
func (c *conn) outwait() {
	c.release()
	if c.SetReadDeadline(c.waitedSince.Add(readTimeout)) == nil {
		_, _ = c.Conn.Read(c.ahead[:])
	}
}

// stateChanged frees what a connection held when it ended. Close cannot, since any goroutine may call that.
func stateChanged(c net.Conn, state fasthttp.ConnState) {
	if state == fasthttp.StateClosed {
		c.(*conn).release()
	}
}

// Close lets a client finish sending a refused request. Closing on unread bytes would reset the
// connection, and the client would lose the answer.
func (c *conn) Close() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok && c.refused.Swap(false) {
		_ = tcp.CloseWrite()
		c.dropRest()
	}
	return c.Conn.Close()
}

func (c *conn) dropRest() {
	ctx, cancel := context.WithTimeout(context.Background(), lingerTimeout)
	defer cancel()
	err := c.SetReadDeadline(time.Now().Add(lingerTimeout))
	for scrap := make([]byte, 4<<10); err == nil; {
		for i := 0; i < scrapReads && err == nil; i++ {
			_, err = io.ReadFull(c.Conn, scrap)
		}
		if err == nil {
			err = c.listener.scraps.WaitN(ctx, scrapReads*len(scrap))
		}
	}
}

// hold records that the server keeps so many bytes in use while it waits for the client.
func (c *conn) hold(bytes int, setDeadline func(net.Conn, time.Time) error) {
	stalls := &c.listener.small
	bytes += bufferBytes
	if bytes > smallHolderBytes {
		stalls = &c.listener.large
	}
	if c.stall.in != stalls {
		c.release()
	}
	// Datasets and model files are larger still, but only an owner can ask for those.
	stalls.update(&c.stall, c.Conn, min(bytes, stalls.limit/3), setDeadline)
}

func (c *conn) release() {
	if c.stall.in != nil {
		c.stall.in.remove(&c.stall)
	}
}

// stalls lists the connections that the server is waiting on, oldest first. When they hold more than
// the limit, the oldest run out of time at once. A prompt client is never the oldest for long.
type stalls struct {
	limit   int
	mu      sync.Mutex
	bytes   int
	waiting list.List
}

// stall is one connection's wait. Only in belongs to the connection; the lock of in guards the rest.
type stall struct {
	in          *stalls
	place       *list.Element
	bytes       int
	conn        net.Conn
	setDeadline func(net.Conn, time.Time) error
}

func (s *stalls) update(own *stall, c net.Conn, bytes int, setDeadline func(net.Conn, time.Time) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if own.place == nil {
		own.place = s.waiting.PushBack(own)
	}
	s.bytes += bytes - own.bytes
	own.in, own.bytes, own.conn, own.setDeadline = s, bytes, c, setDeadline
	for s.bytes > s.limit {
		oldest := s.waiting.Front().Value.(*stall)
		_ = oldest.setDeadline(oldest.conn, time.Unix(1, 0)) // it fails only if the connection is closed
		s.drop(oldest)
	}
}

func (s *stalls) remove(own *stall) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(own)
	own.in = nil
}

func (s *stalls) drop(old *stall) {
	if old.place != nil {
		s.waiting.Remove(old.place)
		s.bytes -= old.bytes
		old.place, old.bytes = nil, 0
	}
}
