package gateway

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"agentbench/internal/gateway/stream"
	"agentbench/internal/price"
	"agentbench/internal/text"
)

// maxTraceLine holds a request and a reply of the greatest size, and their escapes.
const maxTraceLine = 4 * maxMessageBytes

// A recording is an episode's stored trace. Each answer in it is given once.
type recording struct {
	mu     sync.Mutex
	unused []*recorded
	// damaged says that some of the trace could not be read.
	damaged bool
}

type recorded struct {
	fingerprint
	line     int
	status   int
	body     stream.Fields
	metadata metadata
}

func readRecording(trace io.Reader) *recording {
	r := &recording{}
	if trace == nil {
		return r
	}
	lines := bufio.NewScanner(trace)
	lines.Buffer(nil, maxTraceLine)
	for line := 1; lines.Scan(); line++ {
		var x exchange
		if json.Unmarshal(lines.Bytes(), &x) != nil || x.Response.Status < http.StatusOK || x.Response.Status > 599 {
			r.damaged = true
		} else if x.Metadata.End != endRetried && !x.Metadata.Probe {
			r.unused = append(r.unused, &recorded{fingerprintOf(x.Request.Path, stream.Encode(x.Request.Body)), line, x.Response.Status, x.Response.Body, x.Metadata})
		}
	}
	r.damaged = r.damaged || lines.Err() != nil
	return r
}

// take uses up the first match, preferring one whose masked values agree too.
// Without a match, it says how the nearest request differs.
func (r *recording) take(live fingerprint) (match *recorded, difference string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.unused, func(x *recorded) bool { return x.text == live.text && x.hidden == live.hidden })
	if i < 0 {
		i = slices.IndexFunc(r.unused, func(x *recorded) bool { return x.text == live.text })
	}
	if i < 0 {
		if difference = r.nearest(live.text); r.damaged {
			difference += "; part of the trace is unreadable"
		}
		return nil, difference
	}
	match = r.unused[i]
	r.unused = slices.Delete(r.unused, i, i+1)
	return match, ""
}

func (r *recording) nearest(live string) string {
	var best *recorded
	shared := -1
	for _, x := range r.unused {
		n := 0
		for n < min(len(live), len(x.text)) && live[n] == x.text[n] {
			n++
		}
		if n > shared {
			best, shared = x, n
		}
	}
	if best == nil {
		return "the agent made a call, and the recording has none left for this episode"
	}
	around := func(s string) string {
		return text.Line(strings.ToValidUTF8(s[max(0, shared-40):min(len(s), shared+80)], ""), 120)
	}
	return fmt.Sprintf("a request is not in the recording: it has `%s` where the nearest, on line %d of the trace, has `%s`", around(live), best.line, around(best.text))
}

// answer gives the reply with today's addresses in place of the recording's.
func (x *recorded) answer(live fingerprint) stream.Fields {
	today := map[string]string{}
	for i, place := range x.places[:min(len(x.places), len(live.places))] {
		today[place] = live.places[i]
	}
	body := string(stream.Encode(x.body))
	for _, m := range masks() {
		if m.place {
			body = m.pattern.ReplaceAllStringFunc(body, func(place string) string { return cmp.Or(today[place], place) })
		}
	}
	return stream.Parse([]byte(body))
}

func (s *Session) replay(ctx context.Context, w http.ResponseWriter, q *request) {
	body := string(s.hideToken(stream.Encode(q.fields)))
	if s.options.Redact != nil {
		body = s.options.Redact(body)
	}
	began, live := time.Now(), fingerprintOf(q.path, []byte(body))
	x, difference := s.recording.take(live)
	if x == nil {
		s.report(q, &attempt{began: began, status: http.StatusBadRequest, body: haltBody(q.wire, difference), end: endFailed})
		s.halt(w, q.wire, fault{ReplayMismatch, difference})
		return
	}
	a := &attempt{began: began, status: x.status, body: x.answer(live), end: x.metadata.End, relayed: x.metadata.Streamed}
	a.billable = q.action != count && x.status < http.StatusMultipleChoices
	if usage := x.metadata.Usage; usage != nil {
		a.tokens, a.metered = price.Tokens(*usage), true
	}
	s.report(q, a)
	s.reenact(ctx, w, q, a)
}

// reenact treats the agent as the recorded attempt did.
func (s *Session) reenact(ctx context.Context, w http.ResponseWriter, q *request, a *attempt) {
	s.update(func(st *state) { st.down = fault{} })
	switch {
	case a.end == endAbandoned:
		<-ctx.Done()
	case a.end == endCapped:
		s.halt(w, q.wire, fault{BudgetSpent, strings.TrimPrefix(a.body.Object("error").Text("message"), ownErrorPrefix)})
	case a.end == endOversize:
		s.halt(w, q.wire, fault{ReplayMismatch, "a recorded reply was too long to be stored whole"})
	case a.end == endFailed:
		s.noteDown(fault{ProviderDown, "as recorded, " + a.describe(q)})
		sendJSON(w, max(a.status, http.StatusInternalServerError), stream.Encode(a.body))
	case a.relayed && a.body.Has("error"):
		sendJSON(w, statusWithin(a.body.Object("error")), stream.Encode(a.body))
	case a.relayed:
		w.Header().Set("Content-Type", "text/event-stream")
		if q.hidesUsage() {
			delete(a.body, "usage")
		}
		stream.Write(w, q.wire.format(), a.body)
	default:
		sendJSON(w, a.status, stream.Encode(a.body))
	}
}
