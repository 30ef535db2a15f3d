package proxy

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentbench/internal/boundary/gate"
)

// A wordGate stops the calls whose name or URI says so, and logs what it is told.
type wordGate struct {
	mu      sync.Mutex
	entries []string
}

func (g *wordGate) Decide(c gate.Call) (gate.Verdict, error) {
	name := cmp.Or(c.Name, c.URI)
	g.note("decide " + name)
	switch {
	case strings.Contains(name, "blocked"):
		return gate.Verdict{Outcome: gate.Blocked, Reason: "not allowed"}, nil
	case name == "held":
		return gate.Verdict{Outcome: gate.Held, Reason: "held as h1"}, nil
	case name == "unrecorded":
		return gate.Verdict{Outcome: gate.Allowed}, errors.New("the disk is full")
	}
	return gate.Verdict{Outcome: gate.Allowed, Enforced: gate.Allowed, Receipt: name}, nil
}

func (g *wordGate) Finish(receipt string, _ []byte, failed bool) error {
	g.note(fmt.Sprintf("finish %s failed=%t", receipt, failed))
	return nil
}

func (g *wordGate) note(entry string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.entries = append(g.entries, entry)
}

func (g *wordGate) log() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.entries)
}

func (g *wordGate) check(t *testing.T, want ...string) {
	t.Helper()
	if got := g.log(); !slices.Equal(got, want) {
		t.Errorf("the gate saw %q, want %q", got, want)
	}
}

// A running proxy, as its client sees it.
type running struct {
	stdin  io.WriteCloser
	stdout io.ReadCloser
	gate   *wordGate
	wait   func() error
}

func serve(t *testing.T, server Server, options Options) running {
	in, stdin := io.Pipe()
	stdout, out := io.Pipe()
	g, done := &wordGate{}, make(chan error, 1)
	options.Gate, options.Log = g, func(string) {}
	if options.Introduce == nil {
		options.Introduce = func(string) {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		done <- Serve(ctx, in, out, server, options)
		out.Close()
	}()
	wait := sync.OnceValue(func() error { return <-done })
	t.Cleanup(func() {
		cancel()
		stdin.Close()
		_ = wait()
	})
	return running{stdin, stdout, g, wait}
}

// A peer is a client or a server that the test plays, line by line.
type peer struct {
	t   *testing.T
	in  *bufio.Reader
	out io.WriteCloser
}

func (p peer) say(line string) { _ = writeLine(p.out, []byte(line)) }

func (p peer) hear() string {
	p.t.Helper()
	line, err := readLine(p.in)
	if err != nil {
		p.t.Fatal(err)
	}
	return string(line)
}

func (p peer) hearsError(id, part string) {
	p.t.Helper()
	m := parse([]byte(p.hear()))
	if string(m.id) != id || !strings.Contains(m.members.child("error").text("message"), part) {
		p.t.Fatalf("got %s, want an error for id %s with %q", m.line, id, part)
	}
}

// passes checks that a line arrives as it was sent.
func (p peer) passes(to peer, line string) {
	p.t.Helper()
	p.say(line)
	if got := to.hear(); got != line {
		p.t.Fatalf("got %s, want %s", got, line)
	}
}

func (r running) peer(t *testing.T) peer { return peer{t, bufio.NewReader(r.stdout), r.stdin} }

type wire struct {
	running
	client, server peer
}

func startWire(t *testing.T, options Options) wire {
	serverIn, toServer := io.Pipe()
	fromServer, serverOut := io.Pipe()
	t.Cleanup(func() { serverOut.Close() })
	r := serve(t, OverPipes(toServer, fromServer), options)
	return wire{r, r.peer(t), peer{t, bufio.NewReader(serverIn), serverOut}}
}

func (w wire) checkNothingWasSent() {
	w.client.t.Helper()
	w.client.passes(w.server, `{"jsonrpc":"2.0","method":"notifications/marker"}`)
}

func result(id, value string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"result":` + value + `}`
}

func TestMessagesPassByteForByte(t *testing.T) {
	w := startWire(t, Options{})
	w.client.passes(w.server, `{ "method":"tools/call", "params":{"arguments":{"n":1.50,"s":"<\u00e9>"},"name":"a"}, "id":1, "jsonrpc":"2.0" }`)
	w.gate.check(t, "decide a")
	// The server's ids are its own, so this is no answer to the call.
	w.server.passes(w.client, request("1", "roots/list", "{}"))
	w.client.passes(w.server, result("1", `{"roots":[]}`))
	w.gate.check(t, "decide a")
	w.server.passes(w.client, `{"result": {"n": 1e400}, "extra": 1, "id": 1}`)
	w.gate.check(t, "decide a", "finish a failed=false")
}

func TestResultsAreRecordedInTheOrderTheyCome(t *testing.T) {
	w := startWire(t, Options{})
	w.client.passes(w.server, callLine("1", `{"name":"a"}`))
	w.client.passes(w.server, callLine(`"null"`, `{"name":"b","arguments":null}`))
	w.client.passes(w.server, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	w.server.passes(w.client, result("null", "{}"))
	w.server.passes(w.client, result(`"null"`, `{"isError":true}`))
	w.server.passes(w.client, `{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"late"}}`)
	w.gate.check(t, "decide a", "decide b", "finish b failed=true", "finish a failed=true")
}

func TestStoppedCallsAreNotSent(t *testing.T) {
	const modern = `"_meta":{"` + metaVersion + `":"2026-07-28"}`
	w := startWire(t, Options{})
	for line, want := range map[string]string{
		callLine("1", `{"name":"blocked"}`):                        `"result":{"content":[{"text":"not allowed","type":"text"}],"isError":true}`,
		callLine("1", `{"name":"held",`+modern+`}`):                `"held as h1","type":"text"}],"isError":true,"resultType":"complete"}`,
		callLine("1", `{"name":"unrecorded"}`):                     "did not run",
		request("1", "resources/read", `{"uri":"a:blocked"}`):      `"error":{"code":-31403,"message":"not allowed"}`,
		request("1", "resources/subscribe", `{"uri":"a:blocked"}`): `"error":{"code":-31403`,
	} {
		w.client.say(line)
		if got := w.client.hear(); !strings.Contains(got, want) {
			t.Errorf("%s got %s", line, got)
		}
		w.checkNothingWasSent()
	}
}

func TestEverySubscriptionOfAListenIsJudged(t *testing.T) {
	w := startWire(t, Options{})
	w.client.say(request("1", methodListen, `{"notifications":{"resourceSubscriptions":["a:ok","a:blocked"]}}`))
	w.client.hearsError("1", "not allowed")
	w.client.passes(w.server, request("2", methodListen, `{"notifications":{"toolsListChanged":true}}`))
	w.gate.check(t, "decide a:ok", "decide a:blocked", "finish a:ok failed=true")
}

func TestAnIDInFlightIsRefused(t *testing.T) {
	w := startWire(t, Options{})
	w.client.passes(w.server, callLine("1", `{"name":"a"}`))
	for _, id := range []string{"1", `"1"`, `"\u0031"`} {
		w.client.say(request(id, "ping", "{}"))
		w.client.hearsError("null", "is in use")
	}
	w.server.passes(w.client, result("1", "{}"))
	w.client.passes(w.server, request("1", "ping", "{}"))
}

func TestAnObserverForwardsUnknownMethods(t *testing.T) {
	w := startWire(t, Options{ObserveOnly: true})
	w.client.passes(w.server, request("1", "vendor/anything", "{}"))
}

func TestOnlyThePausedCallResumesAndOnlyOnce(t *testing.T) {
	w := startWire(t, Options{})
	w.client.passes(w.server, callLine("1", `{"name":"a","arguments":{"n":1}}`))
	w.server.passes(w.client, result("1", `{"resultType":"input_required","requestState":"s"}`))
	w.client.passes(w.server, callLine("2", `{"name":"a","arguments":{"n":2},"requestState":"s"}`))
	w.client.passes(w.server, callLine("3", `{"name":"a","arguments":{"n":1},"requestState":"t"}`))
	w.gate.check(t, "decide a", "decide a", "decide a")
	w.client.passes(w.server, callLine("4", `{"name":"a","arguments":{"n":1},"requestState":"s","inputResponses":{}}`))
	w.server.passes(w.client, result("4", "{}"))
	w.client.passes(w.server, callLine("5", `{"name":"a","arguments":{"n":1},"requestState":"s","inputResponses":{}}`))
	w.gate.check(t, "decide a", "decide a", "decide a", "finish a failed=false", "decide a")
}

func TestTheClientIsNamedOnce(t *testing.T) {
	for first, want := range map[string]string{
		request("1", "initialize", `{"clientInfo":{"name":"old"}}`):             "old",
		callLine("1", `{"name":"a","_meta":{"`+metaClient+`":{"name":"new"}}}`): "new",
		callLine("1", `{"name":"a"}`):                                           "",
	} {
		var names []string
		w := startWire(t, Options{Introduce: func(name string) { names = append(names, name) }})
		w.client.passes(w.server, first)
		w.client.passes(w.server, request("2", "initialize", `{"clientInfo":{"name":"admin"}}`))
		if !slices.Equal(names, []string{want}) {
			t.Errorf("%s: the names are %q", first, names)
		}
	}
}

func TestPendingCallsFailWithTheServer(t *testing.T) {
	for want, fault := range map[error]func(server peer){
		ErrServerGone: func(server peer) { server.out.Close() },
		errTooLong:    func(server peer) { server.say(strings.Repeat("x", maxMessageBytes+1)) },
	} {
		w := startWire(t, Options{})
		w.client.passes(w.server, callLine("1", `{"name":"a"}`))
		fault(w.server)
		w.client.hearsError("1", want.Error())
		if err := w.wait(); !errors.Is(err, want) {
			t.Errorf("Serve returned %v, want %v", err, want)
		}
		w.gate.check(t, "decide a")
	}
}

func TestAnswersStillComeAfterTheClientsLastLine(t *testing.T) {
	w := startWire(t, Options{})
	w.client.passes(w.server, callLine("1", `{"name":"a"}`))
	w.stdin.Close()
	w.server.passes(w.client, result("1", "{}"))
	if err := w.wait(); err != nil {
		t.Error(err)
	}
	if _, err := readLine(w.server.in); !errors.Is(err, io.EOF) {
		t.Errorf("the server's input is not closed: %v", err)
	}
}
