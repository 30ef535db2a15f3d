package proxy

import (
	"context"
	"encoding/json"
	"errors"
)

// A Server is the far side of the proxy. OverPipes and OverHTTP make one.
type Server interface {
	// send does not wait for the answer. It is called by one goroutine at a time.
	send(*message)
	// receive waits for the next event. After an error the server is gone.
	receive() (event, error)
	// Close ends the conversation.
	Close() error
}

// An event is a message from the server, or word that one will not come.
type event struct {
	*message
	// failure says why the request whose id is unanswered has no answer. The id
	// is nil if what failed was no request.
	failure    error
	unanswered json.RawMessage
}

// ErrServerGone means that the server ended before its client did.
var ErrServerGone = errors.New("the MCP server has ended")

func failureOf(m *message, err error) event {
	if m.isRequest() {
		return event{failure: err, unanswered: m.id}
	}
	return event{failure: err}
}

// A mailbox hands a Server's events over until it ends.
type mailbox struct {
	events chan event
	alive  context.Context
	end    context.CancelCauseFunc
}

func newMailbox() mailbox {
	alive, end := context.WithCancelCause(context.Background())
	return mailbox{make(chan event), alive, end}
}

func (b mailbox) deliver(e event) {
	select {
	case b.events <- e:
	case <-b.alive.Done():
	}
}

func (b mailbox) receive() (event, error) {
	select {
	case e := <-b.events:
		return e, nil
	case <-b.alive.Done():
		return event{}, context.Cause(b.alive)
	}
}
