package daytona

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run in fake time, over a transport that opens no connection.

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

func apiOver(t *testing.T, serve transport) api {
	e, err := newEndpoint(Options{APIKey: "dtn_canary", URL: "https://daytona.test/api"})
	if err != nil {
		t.Fatal(err)
	}
	e.http.Transport = serve
	return api{e}
}

func reply(status int, body string, header ...string) transport {
	return func(*http.Request) (*http.Response, error) {
		response := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
		for pair := range slices.Chunk(header, 2) {
			response.Header.Set(pair[0], pair[1])
		}
		return response, nil
	}
}

func broken(op string) transport {
	return func(*http.Request) (*http.Response, error) { return nil, &net.OpError{Op: op, Err: io.ErrClosedPipe} }
}

func silent(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestRetries(t *testing.T) {
	ok := reply(200, "{}")
	for name, c := range map[string]struct {
		// The last reply is repeated.
		replies []transport
		once    bool
		calls   int
		waited  time.Duration
		err     string
	}{
		"Retry-After":        {replies: []transport{reply(429, "", "Retry-After", "7"), ok}, calls: 2, waited: 7 * time.Second},
		"as a date":          {replies: []transport{reply(429, "", "Retry-After", "Sat, 01 Jan 2000 00:00:09 GMT"), ok}, calls: 2, waited: 9 * time.Second},
		"the longest bucket": {replies: []transport{reply(429, "", "Retry-After", "1", "Retry-After-sandbox-create", "40"), ok}, once: true, calls: 2, waited: 40 * time.Second},
		"an endless limit":   {replies: []transport{reply(429, "", "Retry-After", "120")}, calls: 3, waited: 4 * time.Minute, err: "status 429"},
		"a limit of years":   {replies: []transport{reply(429, "", "Retry-After", "1e30")}, calls: 1, err: "status 429"},
		"a passing 502":      {replies: []transport{reply(502, ""), broken("read"), ok}, calls: 3},
		"a lasting 502":      {replies: []transport{reply(502, "<html>")}, calls: mostFaults, err: "status 502: Bad Gateway"},
		"once, 502":          {replies: []transport{reply(502, ""), ok}, once: true, calls: 1, err: "status 502"},
		"once, cut":          {replies: []transport{broken("read"), ok}, once: true, calls: 1, err: "closed pipe"},
		"once, never sent":   {replies: []transport{broken("dial"), ok}, once: true, calls: 2},
		"no answer":          {replies: []transport{silent}, once: true, calls: 1, waited: callTimeout, err: "deadline"},
		"a redirect":         {replies: []transport{reply(307, "", "Location", "https://other.test/"), ok}, calls: 1, err: "status 307"},
		"a hostile message":  {replies: []transport{reply(400, `{"message":["dtn_canary\u001b[2J"]}`)}, calls: 1, err: `[[redacted]\x1b[2J]`},
		"the storage's code": {replies: []transport{reply(403, "<Error><Code>InvalidToken</Code></Error>")}, calls: 1, err: "403: InvalidToken"},
		"a web page":         {replies: []transport{reply(200, "<html>")}, calls: 1, err: "check DAYTONA_API_URL"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				calls, began := 0, time.Now()
				a := apiOver(t, func(r *http.Request) (*http.Response, error) {
					calls++
					return c.replies[min(calls, len(c.replies))-1](r)
				})
				err := a.do(t.Context(), call{method: http.MethodPost, path: "x", body: "x", answer: &status{}, once: c.once})
				if (err == nil) != (c.err == "") || !strings.Contains(fmt.Sprint(err), c.err) {
					t.Errorf("error = %v, want %q", err, c.err)
				}
				if waited := time.Since(began); calls != c.calls || waited < c.waited || waited > c.waited+3*time.Second {
					t.Errorf("%d calls in %v, want %d in %v", calls, waited, c.calls, c.waited)
				}
			})
		})
	}
}

func TestWaitForRateLimitCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := apiOver(t, reply(429, "", "Retry-After", "60")).create(ctx, order{})
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("error = %v", err)
		}
	})
}

func TestLeaseIsRenewedUntilReleased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		renewals := make(chan string, 1000)
		a := apiOver(t, func(r *http.Request) (*http.Response, error) {
			if strings.Contains(r.URL.Path, "/ttl/") {
				renewals <- r.Method + " " + r.URL.Path
			}
			return reply(200, `{"state":"started"}`)(r)
		})
		opening, cancel := context.WithCancel(t.Context())
		m, err := a.lease(opening, order{Name: "box"})
		cancel()
		time.Sleep(10*renewEvery + time.Second)
		if err := errors.Join(err, m.release(opening)); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Hour)
		if len(renewals) != 10 || <-renewals != "POST /api/sandbox/box/ttl/15" {
			t.Errorf("%d renewals are left", len(renewals))
		}
	})
}

func TestReapSparesWhatTheServerFailedToFilter(t *testing.T) {
	a := apiOver(t, reply(200, `{"nextCursor":null,"items":[
		{"id":"ours","labels":{"agentbench.owner":"a"}},{"id":"other","labels":{"agentbench.owner":"b"}},{"id":"bare"}]}`))
	if ids, err := a.owned(t.Context(), "a"); err != nil || !slices.Equal(ids, []string{"ours"}) {
		t.Errorf("owned = %v, %v", ids, err)
	}
}

func TestToolboxIsNeverLessSafeThanTheAPI(t *testing.T) {
	for _, proxy := range []string{"http://proxy.test/toolbox", "", "file:///toolbox"} {
		if _, err := apiOver(t, nil).toolbox(status{ID: "x", ToolboxProxy: proxy}); err == nil {
			t.Errorf("%q was accepted", proxy)
		}
	}
}

func TestBadOptionsNameTheirVariable(t *testing.T) {
	for env, want := range map[string]string{
		"":                          "set DAYTONA_API_KEY",
		"DAYTONA_JWT_TOKEN=canary":  "also needs DAYTONA_ORGANIZATION_ID",
		"DAYTONA_API_KEY=canary\nx": "DAYTONA_API_KEY has a space",
		"DAYTONA_API_KEY=k|DAYTONA_API_URL=canary":                    "DAYTONA_API_URL must be",
		"DAYTONA_API_KEY=k|DAYTONA_API_URL=https://u:canary@api.test": "DAYTONA_API_URL must be",
	} {
		_, err := newEndpoint(OptionsFromEnv(strings.Split(env, "|")))
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "canary") {
			t.Errorf("%q: error = %v, want %q", env, err, want)
		}
	}
}
