package proxy

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"agentbench/internal/boundary/gate"
)

func request(id, method, params string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"` + method + `","params":` + params + `}`
}

func callLine(id, params string) string { return request(id, "tools/call", params) }

// waysRound are lines that must reach neither the gate nor the server, with the
// id and a part of the error that each gets.
var waysRound = []struct{ name, line, id, error string }{
	{"batch", "[" + callLine("1", `{"name":"a"}`) + "]", "null", "batch"},
	{"call as notification", `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"a"}}`, "null", "no notification"},
	{"null id", callLine("null", `{"name":"a"}`), "null", `"id" must be`},
	{"fractional id", callLine("1.0", `{"name":"a"}`), "null", `"id" must be`},
	{"id that a float rounds", callLine("9007199254740993", `{"name":"a"}`), "null", `"id" must be`},
	{"no version", `{"id":1,"method":"ping"}`, "1", "2.0"},
	{"two methods", `{"jsonrpc":"2.0","id":1,"method":"tools/call","method":"ping"}`, "1", "twice"},
	{"two methods, one escaped", `{"jsonrpc":"2.0","id":1,"\u006dethod":"tools/call","method":"ping"}`, "1", "twice"},
	{"Method beside method", `{"jsonrpc":"2.0","id":1,"method":"ping","Method":"tools/call"}`, "1", `"Method"`},
	{"Method in a response", `{"jsonrpc":"2.0","id":1,"result":{},"Method":"tools/call"}`, "null", `"Method"`},
	{"result and error", `{"jsonrpc":"2.0","id":1,"result":{},"error":{}}`, "null", "needs one of"},
	{"method in a list", `{"jsonrpc":"2.0","id":1,"method":["tools/call"]}`, "1", "must be a name"},
	{"Name beside name", callLine(`"x"`, `{"name":"a","Name":"b"}`), `"x"`, `"Name"`},
	{"Arguments alone", callLine("1", `{"name":"a","Arguments":{"p":1}}`), "1", `"Arguments"`},
	{"arguments in a string", callLine("1", `{"name":"a","arguments":"{}"}`), "1", "must be an object"},
	{"params in a list", callLine("1", `["a",{}]`), "1", `needs a "name"`},
	{"two paths", callLine("1", `{"name":"a","arguments":{"path":"a","path":"b"}}`), "1", "twice"},
	{"Path beside path", callLine("1", `{"name":"a","arguments":{"x":[{"path":{},"Path":"b"}]}}`), "1", "letter case"},
	{"long s", callLine("1", `{"name":"a","arguments":{"src":"a","ſrc":"b"}}`), "1", "letter case"},
	{"URI beside uri", request("1", "resources/read", `{"uri":"a:b","URI":"a:c"}`), "1", `"URI"`},
	{"subscription in snake case", request("1", methodListen, `{"notifications":{"resource_subscriptions":["a:b"]}}`), "1", "resourceSubscriptions"},
	{"subscription to a string", request("1", methodListen, `{"notifications":{"resourceSubscriptions":"a:b"}}`), "1", "list of URIs"},
	{"unknown method", request("1", "tools/execute", `{}`), "1", "does not know"},
	{"method in capitals", request("1", "Tools/Call", `{"name":"a"}`), "1", "does not know"},
	{"two values", request("1", "ping", "{}") + callLine("2", `{"name":"a"}`), "1", "not one JSON value"},
	{"call between carriage returns", request("1", "ping", `{"x":`+"\r"+callLine("2", `{"name":"a"}`)+"\r}"), "1", "carriage return"},
	{"bad UTF-8", callLine("1", `{"name":"a`+"\xff"+`"}`), "1", "Unicode"},
	{"lone surrogate", callLine("1", `{"name":"a\ud800"}`), "1", "Unicode"},
	{"201 levels", request("1", "ping", strings.Repeat("[", 200)+strings.Repeat("]", 200)), "1", "nesting limit of 200"},
}

func TestWaysRoundAreClosed(t *testing.T) {
	for _, way := range waysRound {
		t.Run(way.name, func(t *testing.T) {
			w := startWire(t, Options{})
			w.client.say(way.line)
			w.client.hearsError(way.id, way.error)
			w.checkNothingWasSent()
			if got := w.gate.log(); len(got) > 0 {
				t.Errorf("the gate saw %q", got)
			}
		})
	}
}

func TestALineMayHave16MiB(t *testing.T) {
	w := startWire(t, Options{})
	line := request("1", "ping", "{}")
	line += strings.Repeat(" ", maxMessageBytes-len(line))
	w.client.say(line + " " + callLine("2", `{"name":"a"}`))
	w.client.hearsError("1", "16 MiB")
	w.client.say(line + "\r")
	if w.server.hear() != line {
		t.Error("a line at the limit did not pass whole")
	}
}

// A server that decodes into Go structs folds case and keeps the last of two
// keys. It must find the very call that was judged.
func FuzzScreen(f *testing.F) {
	for _, way := range waysRound {
		f.Add([]byte(way.line))
	}
	f.Add([]byte(callLine("1", `{"name":"a","arguments":{"path":"b","n":[{"k":1},{"K":2}]}}`)))
	f.Add([]byte(request("1", "resources/read", `{"uri":"a:b"}`)))
	f.Fuzz(func(t *testing.T, line []byte) {
		m, refused := screen(line)
		if refused != nil {
			if reply := response(requestID(line), "error", refused); !json.Valid(reply) {
				t.Fatalf("the reply is %q", reply)
			}
			return
		}
		var lenient struct {
			Method string
			Params struct {
				Name, URI string
				Arguments *struct{ Path json.RawMessage }
			}
		}
		_ = json.Unmarshal(line, &lenient)
		if lenient.Method != m.method || !bytes.Equal(m.line, line) {
			t.Fatalf("screened as %q, read as %q", m.method, lenient.Method)
		}
		calls, refused := callsOf(m)
		if refused != nil || (m.method != methodCallTool && m.method != "resources/read") {
			return
		}
		if !m.isRequest() || len(calls) != 1 || calls[0].Name != lenient.Params.Name || calls[0].URI != lenient.Params.URI {
			t.Fatalf("judged %+v, read %+v", calls, lenient)
		}
		if path := objectOf(calls[0].Arguments)["path"]; path != nil && !bytes.Equal(path, lenient.Params.Arguments.Path) {
			t.Fatalf("judged the path %s, read %s", path, lenient.Params.Arguments.Path)
		}
	})
}

func TestTheGateSeesTheBytesOfTheArguments(t *testing.T) {
	const arguments = `{ "n": 9007199254740993, "s": "\u003c", "l": [{"k":1}, {"K":2}] }`
	calls, refused := callsOf(parse([]byte(callLine("1", `{"name":"a","arguments":`+arguments+`,"_meta":{}}`))))
	if want := []gate.Call{{Kind: gate.ToolCall, Name: "a", Arguments: []byte(arguments)}}; refused != nil || !reflect.DeepEqual(calls, want) {
		t.Errorf("got %+v, %v", calls, refused)
	}
}
