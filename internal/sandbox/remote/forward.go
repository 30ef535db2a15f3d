package remote

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"

	"agentbench/internal/sandbox/guest/link"
)

// maxConnections bounds what one Forward can cost. Any more wait in the container.
const maxConnections = 256

func (b *box) Forward(ctx context.Context, h http.Handler) (string, error) {
	l := &listener{session: b.session, slots: make(chan struct{}, maxConnections)}
	if err := b.ask(ctx, link.OpListen, nil, link.Fields{&l.port}); err != nil {
		return "", fmt.Errorf("forward into the sandbox: %w", err)
	}
	l.open, l.close = context.WithCancel(context.Background())
	return b.forwarders.Serve(l, h)
}

// A listener is a port on the container's loopback.
type listener struct {
	session *link.Session
	port    int64
	slots   chan struct{}
	open    context.Context
	close   context.CancelFunc
}

func (l *listener) Addr() net.Addr {
	return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(l.port)}
}

func (l *listener) Close() error {
	l.close()
	return nil
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case l.slots <- struct{}{}:
	case <-l.open.Done():
		return nil, net.ErrClosed
	}
	c := &connection{Stream: l.session.Call(), address: l.Addr(), release: sync.OnceFunc(func() { <-l.slots })}
	defer context.AfterFunc(l.open, func() { c.Close() })()
	if err := exchange(c, link.OpAccept, link.Fields{&l.port}); err != nil {
		c.Close()
		return nil, net.ErrClosed // anything else, the server might try again
	}
	return c, nil
}

type connection struct {
	*link.Stream
	address net.Addr
	release func()
}

func (c *connection) LocalAddr() net.Addr { return c.address }

func (c *connection) RemoteAddr() net.Addr { return c.address }

func (c *connection) Close() error {
	c.release()
	return c.Stream.Close()
}
