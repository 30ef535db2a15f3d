package main

import (
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"

	"agentbench/internal/gateway/modeltest"
	"agentbench/internal/price"
)

// model starts a scripted model as the deepseek provider, and puts its key in
// $KEY. What it does depends on a word in the request.
func modelCommand(ts *testscript.TestScript, _ bool, _ []string) {
	var busyCalls atomic.Int64
	var server *modeltest.Server
	server = modeltest.Listen(func(r modeltest.Request) modeltest.Reply {
		switch said := func(word string) bool { return strings.Contains(r.Text, word) }; {
		case said("busy") && busyCalls.Add(1) <= 2:
			return modeltest.Reply{Status: http.StatusTooManyRequests, RetryAfter: "2", Text: "slow down"}
		case said("swamped"):
			return modeltest.Reply{Status: http.StatusTooManyRequests, RetryAfter: "0", Text: "slow down"}
		case said("leak"):
			return modeltest.Reply{Status: http.StatusBadRequest, Text: "your key is " + server.Key}
		}
		return modeltest.Reply{Text: "hello from " + r.Model, Usage: price.Tokens{Input: 200, CacheRead: 800, Output: 100}}
	})
	ts.Defer(server.Close)
	ts.Setenv("DEEPSEEK_BASE_URL", server.URL+"/v1")
	ts.Setenv("KEY", server.Key)
}
