package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentbench/internal/text"
)

// servedMethods each have one reply and need no session.
var servedMethods = []string{"initialize", "server/discover", "ping", "tools/list", "tools/call"}

// A responder answers one message at a time. The SDK's server is strict about
// headers and refuses in plain text, which suits neither clients of AgentBench
// 0.2.9 nor messages relayed from stdio. So the responder restates each request
// in proper form, and makes every refusal a JSON-RPC reply.
type responder struct {
	// sdk is built on first use: many attempts never call a tool.
	sdk func() http.Handler
}

func newResponder(s *Session) responder {
	return responder{sdk: sync.OnceValue(s.sdkHandler)}
}

// respond returns the reply to the message on in, or nil to a notification.
func (r responder) respond(ctx context.Context, in io.Reader) *reply {
	req, refusal := readRequest(in)
	var answer reply
	switch {
	case refusal != nil:
		answer.Error = refusal
	case !req.wantsReply():
		return nil
	case !slices.Contains(servedMethods, req.Method):
		answer.Error = rpcError(jsonrpc.CodeMethodNotFound, "unknown method %q; this server offers tools/list and tools/call", text.Clip(req.Method, maxQuoted))
	default:
		answer = r.askSDK(ctx, req)
	}
	answer.Version, answer.ID = "2.0", req.ID
	return &answer
}

func (r responder) askSDK(ctx context.Context, req request) reply {
	post, err := restate(ctx, req)
	if err != nil {
		return reply{Error: rpcError(jsonrpc.CodeInternalError, "%v", err)}
	}
	response := bufferedResponse{header: http.Header{}}
	r.sdk().ServeHTTP(&response, post)
	var answer reply
	if json.Unmarshal(response.Bytes(), &answer) != nil {
		answer.Error = rpcError(jsonrpc.CodeInvalidRequest, "%s", strings.TrimSpace(response.String()))
	}
	return answer
}

// restate builds the HTTP request that a faultless client would have sent.
func restate(ctx context.Context, req request) (*http.Request, error) {
	req.Version, req.ID = "2.0", json.RawMessage("1")
	body, err := encodeObject(req)
	if err != nil {
		return nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, "/mcp", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	post.Header.Set("Content-Type", "application/json")
	post.Header.Set("Accept", "application/json, text/event-stream")

	// From version 2026-07-28 on, the headers must repeat parts of the body.
	var params struct {
		Name string         `json:"name"`
		Meta map[string]any `json:"_meta"`
	}
	_ = json.Unmarshal(req.Params, &params) // The SDK reports params that do not fit.
	if version, ok := params.Meta[mcp.MetaKeyProtocolVersion].(string); ok {
		post.Header.Set("Mcp-Protocol-Version", version)
		post.Header.Set("Mcp-Method", req.Method)
		post.Header.Set("Mcp-Name", params.Name)
	}
	return post, nil
}

// A bufferedResponse is an http.ResponseWriter that keeps only the body.
type bufferedResponse struct {
	bytes.Buffer
	header http.Header
}

func (b *bufferedResponse) Header() http.Header { return b.header }

func (b *bufferedResponse) WriteHeader(int) {}
