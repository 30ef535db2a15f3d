package main

import (
	"fmt"
	"io"
	"net"
	"time"

	"agentbench/internal/sandbox/guest/link"
)

// acceptPause is the wait before another try, when descriptors have run out.
const acceptPause = 50 * time.Millisecond

func (s *server) listen(call *link.Stream) error {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	port := int64(listener.Addr().(*net.TCPAddr).Port)
	s.listeners.Store(port, listener)
	return succeed(call, link.Fields{&port})
}

func (s *server) accept(call *link.Stream) error {
	var port int64
	if err := link.Receive(call, link.Fields{&port}); err != nil {
		return err
	}
	listener, ok := s.listeners.Load(port)
	if !ok {
		return fmt.Errorf("%w: nothing listens on port %d", link.ErrProtocol, port)
	}
	conn := nextConnection(listener.(*net.TCPListener))
	defer conn.Close()
	if err := succeed(call); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(call, conn) // however it ends, the server learns of it
		_ = call.CloseWrite()
	}()
	_, _ = io.Copy(conn, call) // likewise the client
	return nil
}

func nextConnection(listener *net.TCPListener) *net.TCPConn {
	for {
		if conn, err := listener.AcceptTCP(); err == nil {
			return conn
		}
		time.Sleep(acceptPause)
	}
}
