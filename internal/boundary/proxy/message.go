package proxy

import (
	"encoding/json"
	"fmt"
)

// The JSON-RPC error codes that the proxy gives.
const (
	codeParse         = -32700
	codeInvalid       = -32600
	codeUnknownMethod = -32601
	codeInvalidParams = -32602
	codeInternal      = -32603
	// codeDenied is outside the range that JSON-RPC and MCP reserve.
	codeDenied = -31403
)

// Since MCP 2026-07-28 there is no handshake, and each request says these in its _meta.
const (
	metaVersion      = "io.modelcontextprotocol/protocolVersion"
	metaClient       = "io.modelcontextprotocol/clientInfo"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"
)

// An object is a JSON object whose keys, unlike a struct's, match only exactly.
type object map[string]json.RawMessage

// objectOf returns nil for anything but an object.
func objectOf(data []byte) (o object) {
	if json.Unmarshal(data, &o) != nil {
		return nil
	}
	return o
}

func (o object) child(key string) object { return objectOf(o[key]) }

// text returns "" for anything but a string.
func (o object) text(key string) (s string) {
	_ = json.Unmarshal(o[key], &s)
	return s
}

func (o object) has(key string) bool { return o[key] != nil }

// A message is a JSON-RPC request, notification or response.
type message struct {
	// line is what is forwarded. It is never encoded again.
	line    []byte
	members object
	id      json.RawMessage
	method  string
	params  object
}

// parse reads what it can of a line, and checks nothing.
func parse(line []byte) *message {
	members := objectOf(line)
	return &message{line, members, members["id"], members.text("method"), members.child("params")}
}

func (m *message) isRequest() bool { return m.method != "" && m.id != nil }

func (m *message) isResponse() bool {
	return m.method == "" && (m.members.has("result") || m.members.has("error"))
}

// answers reports whether m is the response to request.
func (m *message) answers(request *message) bool {
	return m.isResponse() && idKey(m.id) == idKey(request.id)
}

// ownVersion is the protocol revision of a request that needs no handshake, or "".
func (m *message) ownVersion() string { return m.params.child("_meta").text(metaVersion) }

// cancels returns the key of the request that m withdraws, if it is such a notification.
func (m *message) cancels() (key string, ok bool) {
	if m.method != "notifications/cancelled" {
		return "", false
	}
	return idKey(m.params["requestId"]), true
}

// idKey is the same for 1 and "1", which some servers take for each other. It
// is "" only for an id that is null or absent.
func idKey(id json.RawMessage) string {
	if id == nil || string(id) == "null" {
		return ""
	}
	spelling := string(id)
	_ = json.Unmarshal(id, &spelling)
	return "#" + spelling
}

// A refusal is a JSON-RPC error of the proxy's own.
type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func refuse(code int, format string, args ...any) *refusal {
	return &refusal{code, fmt.Sprintf(format, args...)}
}

// response makes a reply whose member is "result" or "error". A nil id is null.
func response(id json.RawMessage, member string, value any) []byte {
	return encode(map[string]any{"jsonrpc": "2.0", "id": id, member: value})
}

// encode is for values that cannot fail to encode.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}
