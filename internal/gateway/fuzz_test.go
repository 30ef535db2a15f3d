package gateway

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func FuzzRequest(f *testing.F) {
	f.Add("/v1/chat/completions", `{"model":"x","model":"m","stream":true,"stream_options":3}`)
	f.Add("/gemini/v1/models/m:countTokens", `{"generateContentRequest":{"model":"x"},"requests":[null]}`)
	g, err := New(Config{Model: "vllm/m", Getenv: variables{overrideURL: "http://localhost"}.get})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, path, body string) {
		e := endpointAt(path)
		q, objected := g.accept(httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)), e)
		if e.action == 0 || objected != nil {
			return
		}
		// The struct matches names without case, as a careless server would.
		var sent struct{ Model string }
		if err := json.Unmarshal(q.body(), &sent); err != nil || (sent.Model != "m") != (e.wire == Gemini) {
			t.Errorf("sent %s (%v)", q.body(), err)
		}
		if strings.Contains(q.address(), "..") || !strings.HasPrefix(q.address(), "http://localhost/v1") {
			t.Errorf("sent to %s", q.address())
		}
	})
}

func FuzzRecording(f *testing.F) {
	f.Add(`{"request":{"path":"/p","body":{"a":"/tmp/x 10:00","id":"1"}},"response":{"status_code":200,"body":{"b":"/tmp/x"}}}`, `{"a":"/tmp/y 9:00"}`)
	f.Fuzz(func(t *testing.T, trace, body string) {
		live := fingerprintOf("/p", []byte(body))
		match, difference := readRecording(strings.NewReader(trace)).take(live)
		if (match == nil) == (difference == "") {
			t.Fatalf("match %v, difference %q", match, difference)
		}
		if match != nil {
			match.answer(live)
		}
	})
}

func FuzzScrub(f *testing.F) {
	f.Add(`data: {"error":{"message":"`, `"}}`)
	f.Fuzz(func(t *testing.T, before, after string) {
		a := account{keyVariable: "KEY", key: "sk-0123456789abcdef"}
		reply := []byte(before + a.key + after)
		for _, scrubbed := range [][]byte{a.scrubEvent(reply), a.scrub(reply, true), a.scrub(reply, false)} {
			if bytes.Contains(scrubbed, []byte(a.key)) {
				t.Errorf("the key is in %q", scrubbed)
			}
		}
	})
}
