package tools

import (
	"context"
	"encoding/json"
	"math"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentbench/internal/task"
)

// identity is how our server and our client name themselves.
func identity() *mcp.Implementation { return &mcp.Implementation{Name: "agentbench", Version: "1"} }

// A failure is the structured content of a call that did not work. It is a tool
// result and not a protocol error, which many clients would keep from the model.
type failure struct {
	Status task.CallStatus `json:"status"`
	Error  string          `json:"error"`
	Fault  string          `json:"fault,omitempty"`
	Code   int             `json:"code,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
}

// sdkHandler is the SDK's server over the Session's tools.
func (s *Session) sdkHandler() http.Handler {
	server := mcp.NewServer(identity(), &mcp.ServerOptions{
		// The default would promise logging and news of a changing tool list.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	for _, tool := range manifestOf(s.box).Tools {
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema}, s.callTool)
	}
	server.AddReceivingMiddleware(s.catchUnknownTools)
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless:    true,
		JSONResponse: true,
		// The SDK sees only requests that a responder has checked and rebuilt.
		DisableLocalhostProtection: true,
		MaxRequestBodyBytes:        -1,
	})
}

// catchUnknownTools logs the calls that the SDK would turn away by itself.
func (s *Session) catchUnknownTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		call, ok := req.(*mcp.CallToolRequest)
		if !ok || findTool(s.box, call.Params.Name) != nil {
			return next(ctx, method, req)
		}
		result, err := s.callTool(ctx, call)
		if err != nil {
			return nil, err
		}
		return markedComplete(result)
	}
}

// markedComplete adds the resultType that version 2026-07-28 requires. The SDK
// sets it only for tools that it knows, and decoding is the one other way in.
func markedComplete(result *mcp.CallToolResult) (*mcp.CallToolResult, error) {
	var marked mcp.CallToolResult
	err := json.Unmarshal([]byte(`{"resultType": "complete"}`), &marked)
	marked.Content, marked.StructuredContent, marked.IsError = result.Content, result.StructuredContent, result.IsError
	return &marked, err
}

func (s *Session) callTool(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	args, ok := decodeArgs(req.Params.Arguments)
	if !ok {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: `"arguments" must be a JSON object`}
	}
	return shownToAgent(s.Call(req.Params.Name, args))
}

func decodeArgs(raw json.RawMessage) (args task.Args, ok bool) {
	var fields map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &fields) != nil {
		return nil, false
	}
	args = make(task.Args, len(fields))
	for name, field := range fields {
		var value any
		if json.Unmarshal(field, &value) != nil {
			// Only a number beyond float64 fails here. Validation refuses it by name.
			value = math.Inf(1)
		}
		args[name] = value
	}
	return args, true
}

// shownToAgent gives a call's outcome as text and as structured content.
// Nothing in it tells a Violation from OK.
func shownToAgent(call task.ToolCall) (*mcp.CallToolResult, error) {
	content := call.Result
	failed := call.Status != task.OK && call.Status != task.Violation
	switch {
	case failed:
		var err error
		content, err = encodeObject(failure{
			Status: call.Status, Error: call.Error, Fault: call.Fault, Code: faultKinds[call.Fault].code, Result: call.Result,
		})
		if err != nil {
			return nil, err
		}
	case content == nil:
		content = json.RawMessage("{}")
	}
	return &mcp.CallToolResult{
		Content:           []mcp.Content{&mcp.TextContent{Text: string(content)}},
		StructuredContent: content,
		IsError:           failed,
	}, nil
}
