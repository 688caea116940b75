package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// leastProgress is how many bytes must arrive in each timeout, so that a
// trickle counts as a stall.
const leastProgress = 4 << 10

var errCut = errors.New("the reply was cut short")

// reply is a response whose reads are bounded in size and time.
type reply struct {
	*http.Response
	server       string
	limit, count int64

	ctx      context.Context
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
	timeout  time.Duration
	waited   time.Duration // since the last progress; the reader's own time does not count
}

func exchange(ctx context.Context, client *http.Client, req *http.Request, timeout time.Duration, limit int64) (*reply, error) {
	r := &reply{limit: limit, timeout: timeout}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	stall := func() { r.cancel(ErrStalled) }
	sending := time.AfterFunc(timeout, stall)
	if req.ContentLength > 0 {
		req.Body = io.NopCloser(progressReader{req.Body, func() {
			if sending.Stop() {
				sending.Reset(timeout)
			}
		}})
	}
	resp, err := client.Do(req.WithContext(r.ctx)) //nolint:bodyclose // Close does
	sending.Stop()
	if err != nil {
		defer r.cancel(nil)
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err // the URL may be signed
		}
		if r.ctx.Err() != nil {
			err = context.Cause(r.ctx)
		}
		return nil, fmt.Errorf("no answer from %s: %w", origin(req.URL), err)
	}
	r.Response, r.server, r.watchdog = resp, origin(resp.Request.URL), time.AfterFunc(timeout, stall)
	r.watchdog.Stop()
	return r, nil
}

func (r *reply) Read(p []byte) (int, error) {
	start := time.Now()
	r.watchdog.Reset(r.timeout - r.waited)
	n, err := r.Body.Read(p)
	r.watchdog.Stop()
	r.waited += time.Since(start)
	before := r.count
	if r.count += int64(n); r.count/leastProgress > before/leastProgress {
		r.waited = 0
	}
	switch {
	case r.count > r.limit:
		return 0, r.tooLarge()
	case err == nil || err == io.EOF:
		return n, err
	case r.ctx.Err() != nil:
		return n, fmt.Errorf("reading from %s: %w", r.server, context.Cause(r.ctx))
	}
	return n, fmt.Errorf("reading from %s: %w (%w)", r.server, errCut, err)
}

func (r *reply) Close() {
	_ = r.Body.Close() // nothing was written
	r.cancel(nil)
}

func (r *reply) tooLarge() error {
	return fmt.Errorf("reading from %s: %w: the limit is %d KiB", r.server, ErrTooLarge, r.limit>>10)
}

type progressReader struct {
	io.Reader
	progress func()
}

func (r progressReader) Read(p []byte) (int, error) {
	r.progress()
	return r.Reader.Read(p)
}
