package gateway_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"agentbench/internal/gateway"
	"agentbench/internal/gateway/modeltest"
	"agentbench/internal/gateway/stream"
	"agentbench/internal/price"
)

const (
	// model costs $3, $0.30 and $15 for a million input, cached and output tokens.
	model    = "claude-sonnet-4"
	canary   = "sk-canary-0123456789abcdefWXYZ"
	chatPath = "/v1/chat/completions"
)

var wires = []gateway.Wire{gateway.Chat, gateway.Responses, gateway.Messages, gateway.Gemini}

func environment(pairs ...string) func(string) string {
	return func(name string) string {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1]
			}
		}
		return ""
	}
}

func gatewayTo(t testing.TB, url, key string, config gateway.Config) *gateway.Gateway {
	t.Helper()
	config.Model, config.Prices = cmp.Or(config.Model, "litellm/"+model), price.Builtin()
	config.Getenv = environment("LITELLM_BASE_URL", url, "LITELLM_API_KEY", key)
	g, err := gateway.New(config)
	if err != nil {
		t.Fatal(err)
	}
	g.Hurry()
	return g
}

// An episode is a Session, served, with all that it reports. Read it after Finish.
type episode struct {
	*gateway.Session
	t             testing.TB
	url           string
	trace         bytes.Buffer
	calls         []gateway.Call
	pauses, stops atomic.Int32
}

func open(t testing.TB, g *gateway.Gateway, recorded io.Reader) *episode {
	e := &episode{t: t}
	e.Session = g.Open(gateway.SessionOptions{
		Trace: &e.trace, Recorded: recorded,
		Redact: func(s string) string { return strings.ReplaceAll(s, "hunter2", "[REDACTED:PASSWORD]") },
		Pause:  func() func() { return func() { e.pauses.Add(1) } },
		OnCall: func(c gateway.Call) { e.calls = append(e.calls, c) },
		OnStop: func() { e.stops.Add(1) },
	})
	server := httptest.NewServer(e.Handler())
	t.Cleanup(func() {
		e.Finish()
		server.Close()
	})
	e.url = server.URL
	return e
}

func scripted(t testing.TB, config gateway.Config, script func(modeltest.Request) modeltest.Reply) (*episode, *modeltest.Server) {
	server := modeltest.Start(t, script)
	return open(t, gatewayTo(t, server.URL, server.Key, config), nil), server
}

func always(reply modeltest.Reply) func(modeltest.Request) modeltest.Reply {
	return func(modeltest.Request) modeltest.Reply { return reply }
}

// behind is an episode whose provider is a bare handler, and whose key is the canary.
func behind(t testing.TB, config gateway.Config, provider http.HandlerFunc) *episode {
	server := httptest.NewServer(provider)
	t.Cleanup(server.Close)
	return open(t, gatewayTo(t, server.URL, canary, config), nil)
}

func (e *episode) request(method, path, body string, headers ...string) *http.Request {
	r, _ := http.NewRequestWithContext(e.t.Context(), method, e.url+path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+e.Token())
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return r
}

type reply struct {
	status       int
	body, header string
	err          error
}

func send(r *http.Request) reply {
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, string(body), fmt.Sprint(response.Header), err}
}

func (e *episode) post(path, body string, headers ...string) reply {
	return send(e.request(http.MethodPost, path, body, headers...))
}

func question(wire gateway.Wire, streamed bool, words string) (path, body string) {
	quoted := stream.Encode(words)
	switch wire {
	case gateway.Gemini:
		method := map[bool]string{false: "generateContent", true: "streamGenerateContent?alt=sse"}[streamed]
		return "/gemini/v1beta/models/" + model + ":" + method, fmt.Sprintf(`{"contents":[{"parts":[{"text":%s}]}]}`, quoted)
	case gateway.Responses:
		return "/v1/responses", fmt.Sprintf(`{"model":%q,"stream":%v,"input":%s}`, model, streamed, quoted)
	case gateway.Messages:
		path = "/v1/messages"
	}
	return cmp.Or(path, chatPath), fmt.Sprintf(`{"model":%q,"stream":%v,"messages":[{"role":"user","content":%s}]}`, model, streamed, quoted)
}

func (e *episode) ask(words string) reply { return e.post(question(gateway.Chat, false, words)) }

// ends finishes the episode, and checks how.
func (e *episode) ends(kind gateway.Kind, detail string, stops int32) {
	e.t.Helper()
	if got := e.Finish(); got.Kind != kind || !strings.Contains(got.Detail, detail) || e.stops.Load() != stops {
		e.t.Errorf("ending = %+v after %d stops, want kind %d with %q after %d", got, e.stops.Load(), kind, detail, stops)
	}
}

func (e *episode) traced() (lines []stream.Fields) {
	for line := range bytes.Lines(e.trace.Bytes()) {
		lines = append(lines, stream.Parse(line))
	}
	return lines
}

func (r reply) is(t testing.TB, status int, part string) {
	t.Helper()
	if r.status != status || !strings.Contains(r.body, part) || r.err != nil {
		t.Errorf("reply = %d %.600s (%v), want %d with %q", r.status, r.body, r.err, status, part)
	}
}

func everyWay(t *testing.T, test func(t *testing.T, wire gateway.Wire, streamed bool)) {
	for _, wire := range wires {
		for _, streamed := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/streamed=%v", wire, streamed), func(t *testing.T) { test(t, wire, streamed) })
		}
	}
}

func event(w http.ResponseWriter, data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\n", data)
	w.(http.Flusher).Flush()
}

const (
	firstChunk = `{"choices":[{"index":0,"delta":{"content":"Hello"}}]}`
	lastChunk  = `{"choices":[{"index":0,"delta":{},"finish_reason":"stop"}],"usage":{"prompt_tokens":7,"completion_tokens":3}}`
)
