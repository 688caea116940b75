package mcp

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainWait is how long calls may go on after the client's input has ended.
const drainWait = 5 * time.Second

// draining holds back the end of input until the calls before it are answered.
// The SDK alone drops them, so requests piped from a file would get no reply.
type draining struct{ sdk.Transport }

func (t draining) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	c := &drainingConn{Connection: conn}
	c.open, c.close = context.WithCancel(context.Background())
	return c, nil
}

type drainingConn struct {
	sdk.Connection
	unanswered sync.Map // jsonrpc.ID → a channel that its answer closes
	open       context.Context
	close      context.CancelFunc
}

func (c *drainingConn) Close() error {
	c.close()
	return c.Connection.Close()
}

func (c *drainingConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	// A subscription is a call that lasts as long as the client does.
	if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
		c.unanswered.Store(req.ID, make(chan struct{}))
	}
	if errors.Is(err, io.EOF) {
		ctx, cancel := context.WithTimeout(c.open, drainWait)
		defer cancel()
		for _, answered := range c.unanswered.Range {
			select {
			case <-answered.(chan struct{}):
			case <-ctx.Done():
			}
		}
	}
	return message, err
}

func (c *drainingConn) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		if answered, ok := c.unanswered.LoadAndDelete(response.ID); ok {
			close(answered.(chan struct{}))
		}
	}
	return err
}
