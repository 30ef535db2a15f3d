package gateway

import (
	"bytes"
	"cmp"
	"net/http"
	"time"

	"agentbench/internal/gateway/stream"
)

// tokenMarker stands for the episode's token, which an agent may quote to its model.
const tokenMarker = "[REDACTED:GATEWAY_TOKEN]"

// An exchange is one line of the trace, laid out as BenchFlow's are.
type exchange struct {
	Request struct {
		Timestamp string        `json:"timestamp"`
		Method    string        `json:"method"`
		Path      string        `json:"path"`
		Headers   struct{}      `json:"headers"`
		Body      stream.Fields `json:"body"`
	} `json:"request"`
	Response struct {
		Timestamp string        `json:"timestamp"`
		Status    int           `json:"status_code"`
		Headers   struct{}      `json:"headers"`
		Body      stream.Fields `json:"body"`
	} `json:"response"`
	DurationMS float64  `json:"duration_ms"`
	Metadata   metadata `json:"metadata"`
}

type metadata struct {
	Model    string       `json:"model"`
	Wire     Wire         `json:"wire"`
	Streamed bool         `json:"streamed"`
	Usage    *tracedUsage `json:"usage"`
	CostUSD  *float64     `json:"cost_usd"`
	End      end          `json:"end,omitempty"`
	Probe    bool         `json:"probe,omitempty"`
}

// tracedUsage is price.Tokens under its stored names.
type tracedUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_tokens"`
	CacheWrite int64 `json:"cache_write_tokens"`
	Output     int64 `json:"output_tokens"`
}

// report meters an attempt and adds it to the trace.
func (s *Session) report(q *request, a *attempt) {
	call := Call{Model: q.target.spelling, Tokens: a.tokens, Metered: a.metered}
	if a.billable {
		charged := s.budget.charge(q, a)
		if s.recording != nil {
			call.CostUSD = new(0.0)
		} else {
			call.CostUSD = s.gateway.config.Prices.Cost(call.Model, charged)
		}
	}
	s.reporting.Lock()
	defer s.reporting.Unlock()
	if s.options.Trace != nil {
		line := bytes.ToValidUTF8(s.hideToken(stream.Encode(newExchange(q, a, call))), []byte("\uFFFD"))
		_, _ = s.options.Trace.Write(append(line, '\n')) // See SessionOptions.
	}
	if a.billable && s.options.OnCall != nil {
		s.options.OnCall(call)
	}
}

func (s *Session) hideToken(data []byte) []byte {
	return bytes.ReplaceAll(data, []byte(s.token), []byte(tokenMarker))
}

func newExchange(q *request, a *attempt, call Call) exchange {
	const layout = "2006-01-02T15:04:05.000000Z"
	ended := cmp.Or(a.ended, time.Now())
	x := exchange{
		DurationMS: float64(ended.Sub(a.began).Microseconds()) / 1000,
		Metadata:   metadata{Model: call.Model, Wire: q.wire, Streamed: a.relayed, CostUSD: call.CostUSD, End: a.end, Probe: q.probe},
	}
	x.Request.Timestamp, x.Request.Method, x.Request.Path, x.Request.Body = a.began.UTC().Format(layout), http.MethodPost, q.path, q.fields
	x.Response.Timestamp, x.Response.Status, x.Response.Body = ended.UTC().Format(layout), a.status, a.body
	if call.Metered {
		x.Metadata.Usage = new(tracedUsage(call.Tokens))
	}
	return x
}
