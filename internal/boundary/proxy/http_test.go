package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	proxy := serve(t, loopback(t, http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP), Options{})
	client := proxy.peer(t)
	client.say(callLine("1", `{"name":"a"}`))
	client.hearsError("1", "redirects are not followed")
	proxy.gate.check(t, "decide a")
}

func TestAFailedRequestDoesNotQuoteItsURL(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer site.Close()
	server, err := OverHTTP(site.URL+"?token=hush", nil)
	if err != nil {
		t.Fatal(err)
	}
	client := serve(t, server, Options{}).peer(t)
	client.say(request("1", "ping", "{}"))
	if got := client.hear(); !strings.Contains(got, "no answer") || strings.Contains(got, "hush") {
		t.Errorf("got %s", got)
	}
}

func TestAnErrorWithNoIDAnswersItsRequest(t *testing.T) {
	client := serve(t, loopback(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "{\n\"id\": null,\n\"error\": {\"code\": -32000, \"message\": \"no session\"}}", http.StatusBadRequest)
	}), Options{}).peer(t)
	client.say(request("7", "ping", "{}"))
	client.hearsError("7", "no session")
}

func TestABrokenStreamIsResumed(t *testing.T) {
	proxy := serve(t, loopback(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", eventStream)
		if r.Method == http.MethodPost {
			fmt.Fprint(w, "id: e1\nretry: 1\ndata:\n\nid: e2\ndata: {\"cut")
			return
		}
		fmt.Fprintf(w, ": comment\r\ndata: {\"id\":1,\r\ndata: \"result\":%q}\r\n\r\n", r.Header.Get("Last-Event-ID"))
	}), Options{})
	client := proxy.peer(t)
	client.say(callLine("1", `{"name":"a"}`))
	if got := client.hear(); got != `{"id":1, "result":"e1"}` {
		t.Errorf("got %s", got)
	}
	proxy.gate.check(t, "decide a", "finish a failed=false")
}

func TestASessionFromStartToLoss(t *testing.T) {
	const changed = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`
	deleted := make(chan string, 2)
	proxy := serve(t, loopback(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch m := parse(body); {
		case r.Method == http.MethodDelete:
			deleted <- r.Header.Get(headerSession) + " " + r.Header.Get(headerVersion)
		case r.Method == http.MethodGet:
			w.Header().Set("Content-Type", eventStream)
			fmt.Fprintf(w, "retry: 3600000\ndata: %s\n\n", changed)
		case m.method == "initialize":
			w.Header().Set(headerSession, "s1")
			fmt.Fprint(w, result("1", `{"protocolVersion":"2025-06-18"}`))
		case m.isRequest():
			http.NotFound(w, r)
		}
	}), Options{})
	client := proxy.peer(t)
	client.say(request("1", "initialize", "{}"))
	client.hear()
	client.say(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	if got := client.hear(); got != changed {
		t.Errorf("got %s", got)
	}
	client.say(request("2", "ping", "{}"))
	client.hearsError("2", "no answer")
	if err := proxy.wait(); !errors.Is(err, ErrServerGone) {
		t.Errorf("Serve returned %v", err)
	}
	if got := <-deleted; got != "s1 2025-06-18" {
		t.Errorf("deleted %q", got)
	}
}

func TestListToolsWithoutAHandshake(t *testing.T) {
	server := loopback(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == "tools/list" {
			fmt.Fprint(w, result("2", `{"tools":[{"name":"a"}]}`))
		}
	})
	if tools, err := ListTools(t.Context(), server, "1"); err != nil || len(tools) != 1 {
		t.Errorf("got %v, %v", tools, err)
	}
}

func FuzzEvents(f *testing.F) {
	f.Add([]byte("id: 1\r\nretry: 5\nevent: message\ndata: {\ndata: }\n\nevent: other\ndata: x\n\n"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		var at cursor
		for in := bufio.NewReader(bytes.NewReader(stream)); ; {
			data, err := at.next(in)
			if err != nil {
				return
			}
			if len(data) == 0 || bytes.ContainsAny(data, "\r\n") {
				t.Fatalf("%q is not one line", data)
			}
		}
	})
}
