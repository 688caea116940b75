package gateway

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	eventStream = "text/event-stream"
	// heartbeat keeps proxies from closing a quiet stream, and finds readers that are gone.
	heartbeat = 15 * time.Second
	// writeTimeout ends a stream whose reader has stalled.
	writeTimeout = 30 * time.Second
	maxEvent     = 16 << 20
)

// A stream sends server-sent events. It is safe for concurrent use.
type stream struct {
	mu     sync.Mutex
	w      http.ResponseWriter // nil once closed
	beat   *time.Timer
	cancel context.CancelFunc
}

// openStream returns a context that ends when the reader is gone.
func openStream(ctx context.Context, w http.ResponseWriter) (context.Context, *stream) {
	w.Header().Set("Content-Type", eventStream)
	ctx, cancel := context.WithCancel(ctx)
	s := &stream{w: w, cancel: cancel}
	s.mu.Lock()
	s.beat = time.AfterFunc(heartbeat, func() { s.write(":\n\n") })
	s.mu.Unlock()
	s.write(":\n\n")
	return ctx, s
}

func (s *stream) send(name string, v any) {
	data, err := json.Marshal(v)
	if err != nil {
		s.cancel()
		return
	}
	s.write(fmt.Sprintf("event: %s\ndata: %s\n\n", name, data))
}

func (s *stream) write(frame string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.w == nil {
		return
	}
	control := http.NewResponseController(s.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // a dead connection fails below
	if _, err := io.WriteString(s.w, frame); err != nil || control.Flush() != nil {
		s.cancel()
	}
	s.beat.Reset(heartbeat)
}

func (s *stream) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.w = nil
	s.beat.Stop()
	s.cancel()
}

// readEvents reads what a stream sent, to its end or until handle fails.
func readEvents(r io.Reader, handle func(name string, data []byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxEvent)
	var name string
	for lines.Scan() {
		if value, ok := bytes.CutPrefix(lines.Bytes(), []byte("event: ")); ok {
			name = string(value)
		} else if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok {
			if err := handle(name, data); err != nil {
				return err
			}
		}
	}
	return lines.Err()
}
