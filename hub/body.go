package hub

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
)

// Body is a download in progress. The caller closes it.
//
// If the connection breaks, Read fetches the content again and goes on where
// it was, once it has seen that the content starts as it did before. A Body
// that ends with [io.EOF] is therefore whole.
type Body struct {
	Size        int64 // -1 if the server did not say
	ContentType string

	reply  *reply
	resume func(cause error) error
	hash   hash.Hash // of the bytes handed out
	count  int64
	err    error
}

func (c *Client) open(ctx context.Context, req request) (*Body, error) {
	b := &Body{hash: sha256.New()}
	tries := retrier{client: c, repeat: true}
	connect := func() error {
		next, err := c.send(ctx, req, MaxArchiveSize)
		if err != nil {
			return err
		}
		b.reply = next
		return b.catchUp()
	}
	if err := tries.do(ctx, connect); err != nil {
		return nil, err
	}
	b.Size, b.ContentType = b.reply.ContentLength, b.reply.Header.Get("Content-Type")
	b.resume = func(cause error) error {
		b.reply.Close()
		if err := tries.wait(ctx, cause); err != nil {
			return err
		}
		return tries.do(ctx, connect)
	}
	return b, nil
}

// catchUp skips what was handed out before the connection broke.
func (b *Body) catchUp() error {
	again := sha256.New()
	_, err := io.Copy(again, io.LimitReader(b.reply, b.count))
	if err == nil && !bytes.Equal(again.Sum(nil), b.hash.Sum(nil)) {
		err = fmt.Errorf("the download from %s broke off and its content has changed since: try again", b.reply.server)
	}
	if err != nil {
		b.reply.Close()
	}
	return err
}

// Read implements [io.Reader].
func (b *Body) Read(p []byte) (n int, _ error) {
	for n == 0 && b.err == nil && len(p) > 0 {
		n, b.err = b.reply.Read(p)
		b.hash.Write(p[:n])
		b.count += int64(n)
		if b.err != nil && (errors.Is(b.err, errCut) || errors.Is(b.err, ErrStalled)) {
			b.err = b.resume(b.err)
		}
	}
	return n, b.err
}

// Close ends the download. It returns nil.
func (b *Body) Close() error {
	b.reply.Close()
	return nil
}
