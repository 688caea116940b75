package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// How long a client may take. The body's and the reply's allow for a release
// of the largest size on a slow line.
const (
	headerTimeout = 10 * time.Second
	bodyTimeout   = 5 * time.Minute
	replyTimeout  = 10 * time.Minute
	idleTimeout   = 2 * time.Minute
	stopTimeout   = 20 * time.Second

	maxHeaderSize = 32 << 10
)

// Serve answers on l and runs the registry's scans until ctx ends, and then
// lets the requests in progress finish. It closes l.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// The scans outlast the requests, since a publish waits for its own.
	scanning, stopScans := context.WithCancel(context.WithoutCancel(ctx))
	scanned := make(chan error, 1)
	go func() {
		defer stop()
		scanned <- s.reg.Run(scanning)
	}()
	err := s.listen(ctx, l)
	stopScans()
	if scanErr := <-scanned; !errors.Is(scanErr, context.Canceled) {
		err = errors.Join(err, scanErr)
	}
	return err
}

func (s *Server) listen(ctx context.Context, l net.Listener) error {
	srv := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       bodyTimeout,
		WriteTimeout:      replyTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderSize,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.log.Info("stopping")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if err := srv.Shutdown(ctx); err != nil {
		s.log.Warn("cutting off unfinished requests", "waited", stopTimeout)
		return srv.Close()
	}
	return nil
}
