package model

import (
	"context"
	"errors"
	"io"
	"time"
)

var (
	errStalled  = errors.New("stalled")
	errTooLarge = errors.New("the reply is larger than 64 MiB")
)

// response is a body that is bounded in size and in silence.
type response struct {
	kind     string // the content type
	body     io.ReadCloser
	left     int
	patience time.Duration
	watchdog *time.Timer // cancels the request
	ctx      context.Context
	cancel   context.CancelCauseFunc
}

// Read times only its own wait, so a slow reader is not taken for a slow server.
func (r *response) Read(p []byte) (int, error) {
	if r.left < 0 {
		return 0, errTooLarge
	}
	r.watchdog.Reset(r.patience)
	n, err := r.body.Read(p)
	r.watchdog.Stop()
	r.left -= n
	return n, r.cause(err)
}

// cause returns why the request was cancelled, if that is what err comes from.
func (r *response) cause(err error) error {
	if err != nil && r.ctx.Err() != nil {
		return context.Cause(r.ctx)
	}
	return err
}

// drain reads to the end if that is near, so that the connection can be used again.
func (r *response) drain() {
	r.watchdog.Reset(lingerTime)
	_, _ = io.CopyN(io.Discard, r.body, maxFailure)
}

func (r *response) close() {
	r.watchdog.Stop()
	_ = r.body.Close()
	r.cancel(nil)
}
