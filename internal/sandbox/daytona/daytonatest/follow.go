package daytonatest

import (
	"bytes"
	"context"
	"net/http"

	"github.com/coder/websocket"
)

// followLog streams a command's log from its very start, on every connection.
func followLog(w http.ResponseWriter, r *http.Request, c *command) {
	if r.FormValue("follow") != "true" {
		refuse(w, http.StatusNotImplemented, "the fake only follows logs")
		return
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer conn.CloseNow() //nolint:errcheck // the client may be gone
	c.mu.Lock()
	c.followers = append(c.followers, conn)
	c.mu.Unlock()

	isOldClient := r.Header.Get("X-Daytona-SDK-Version") == ""
	ctx := conn.CloseRead(r.Context())
	for sent := 0; ; {
		data, ended, changed := c.log.from(sent)
		sent += len(data)
		if isOldClient {
			data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte(stdoutPrefix), nil), []byte(stderrPrefix), nil)
		}
		if sendFrames(ctx, conn, data, sent) != nil {
			return
		}
		if ended {
			_ = conn.Close(websocket.StatusNormalClosure, "") // The client may be gone.
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// sendFrames cuts data, which begins with a prefix, after one or two bytes as seed decides.
func sendFrames(ctx context.Context, conn *websocket.Conn, data []byte, seed int) error {
	const mostFrame = 100_000
	for size := 1 + seed%2; len(data) > 0; size = mostFrame {
		size = min(size, len(data))
		if err := conn.Write(ctx, websocket.MessageBinary, data[:size]); err != nil {
			return err
		}
		data = data[size:]
	}
	return nil
}

// CutStreams breaks every log's WebSocket, as a proxy that restarts does.
func (s *Server) CutStreams() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.machines {
		for _, in := range m.sessions {
			for _, c := range in.commands {
				c.cutStreams()
			}
		}
	}
}

func (c *command) cutStreams() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.followers {
		_ = conn.CloseNow() // It may be closed already.
	}
	c.followers = nil
}
