package serve

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"

	"github.com/guiyi/guiyi/internal/access"
	"github.com/guiyi/guiyi/internal/latest"
	"github.com/guiyi/guiyi/internal/runner"
)

// Server answers on the ports that Listen took.
type Server struct {
	config   Config
	log      *log.Logger
	metrics  *metrics
	library  *library
	token    access.Token
	draining atomic.Bool
	deciding chan struct{} // holds the one decision that is being stored
	fleet    fleetLink

	latest      *latest.Store // nil if the job keeps none
	listReloads chan struct{}

	uploads     uploads
	linkingFile chan struct{} // holds the one file that is being linked

	// A Thrift frame must be read before its token can be checked, so
	// connections that have not yet shown one queue apart from the rest.
	batches, strangers gate

	httpListener, thriftListener net.Listener // nil for a door that stays shut
}

// Listen checks the configuration and takes its ports, which Run gives back.
// The Server loads libraries as r does, and writes to its Log.
func Listen(r *runner.Runner, config Config) (*Server, error) {
	if err := config.validate(); err != nil {
		return nil, runner.UsageError{Err: err}
	}
	httpAddress, httpErr := access.Resolve("--http", config.HTTP, config.Token)
	thriftAddress, thriftErr := access.Resolve("--thrift", config.Thrift, config.Token)
	if err := errors.Join(httpErr, thriftErr); err != nil {
		return nil, runner.UsageError{Err: err}
	}
	security, err := config.tls()
	if err != nil {
		return nil, err
	}

	s := &Server{config: config, log: log.New(r.Log, "guiyi: ", log.LstdFlags|log.Lmsgprefix), metrics: newMetrics(), token: access.NewToken(config.Token)}
	s.deciding = make(chan struct{}, 1)
	s.linkingFile = make(chan struct{}, 1)
	s.library = newLibrary(r, &s.config, s.log, s.metrics)
	s.batches, s.strangers = newGate(&s.config, s.metrics), newGate(&s.config, s.metrics)
	s.listReloads = make(chan struct{}, 1)
	if s.latest, err = openLatest(config.Job); err != nil {
		return nil, err
	}
	if s.httpListener, err = s.listen("HTTP", httpAddress, security); err != nil {
		s.closeLatest()
		return nil, err
	}
	if s.thriftListener, err = s.listen("Thrift", thriftAddress, security); err != nil {
		if s.httpListener != nil {
			err = errors.Join(err, s.httpListener.Close())
		}
		s.closeLatest()
		return nil, err
	}
	return s, nil
}

func (s *Server) listen(door string, address *net.TCPAddr, security *tls.Config) (net.Listener, error) {
	if address == nil {
		return nil, nil
	}
	socket, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", door, err)
	}
	listener, note := netutil.LimitListener(socket, s.config.MaxConnections), ""
	if security != nil {
		listener, note = tls.NewListener(listener, security), " with TLS"
	} else if !address.IP.IsLoopback() {
		note = " without TLS: the token and the addresses cross the network in the clear"
	}
	s.log.Printf("%s on %s%s", door, listener.Addr(), note)
	return listener, nil
}

// Reload loads the library, the store and the lists again soon, whether or not they have changed.
func (s *Server) Reload() {
	requestReload(s.library.reloads)
	requestReload(s.listReloads)
}

func (s *Server) closeLatest() {
	if s.latest != nil {
		_ = s.latest.Close() // it was only read
	}
}

// Run loads the library and answers requests. When ctx ends it finishes the
// requests that have begun, and returns nil if all of them did finish.
func (s *Server) Run(ctx context.Context) error {
	defer s.library.close()
	defer s.fleet.close()
	defer s.closeLatest()
	group, running := errgroup.WithContext(ctx)

	// Compiling a library cannot be interrupted, so nothing waits for it.
	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWatching() // before the library closes, which waits for a store that is being read
	defer s.uploads.close()
	go s.uploads.keepTidy(watching)
	if s.latest != nil {
		go s.followLists(watching)
	}
	unloadable := make(chan error, 1)
	go func() { unloadable <- s.library.keepCurrent(watching) }()

	// The doors stop taking requests when accepting ends, and drop those that
	// they have when finishing does.
	accepting, stopAccepting := context.WithCancel(context.WithoutCancel(ctx))
	finishing, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	group.Go(func() (err error) {
		defer stopAccepting()
		select {
		case err = <-unloadable:
		case <-running.Done():
			s.draining.Store(true)
			s.log.Print("shutting down")
			time.Sleep(s.config.DrainDelay)
		}
		time.AfterFunc(s.config.Timeout, giveUp)
		return err
	})
	if s.httpListener != nil {
		group.Go(func() error { return s.serveHTTP(accepting, finishing) })
	}
	if s.thriftListener != nil {
		group.Go(func() error { return s.serveThrift(accepting, finishing) })
	}
	return group.Wait()
}

var errCutOff = errors.New("requests that outlasted --timeout were cut off")

func (s *Server) serveHTTP(accepting, finishing context.Context) error {
	server := &http.Server{
		Handler:        s.routes(),
		ReadTimeout:    s.config.Timeout,
		WriteTimeout:   2 * s.config.Timeout, // it starts before the body is read
		IdleTimeout:    s.config.IdleTimeout,
		MaxHeaderBytes: smallRequest,
		ErrorLog:       s.log,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.httpListener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-accepting.Done():
	}
	err := server.Shutdown(finishing)
	if serveErr := <-failed; !errors.Is(serveErr, http.ErrServerClosed) {
		err = errors.Join(err, serveErr)
	}
	if finishing.Err() != nil {
		return errors.Join(errCutOff, server.Close())
	}
	return err
}
