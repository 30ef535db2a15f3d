package modeltest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"agentbench/internal/gateway"
)

// A Request is what an agent asked, whatever the wire.
type Request struct {
	Wire   gateway.Wire
	Model  string
	Stream bool
	// Tools are those on offer.
	Tools []Tool
	// Text is the system prompt and all that either side has said, less the Results.
	Text string
	// Results are the tools' answers so far, oldest first.
	Results []string
	// Body is the request as it came.
	Body json.RawMessage

	wantsUsage bool
}

// A Tool is one that the agent offers.
type Tool struct {
	Name   string
	Schema map[string]any
	// Namespace is set where the Responses wire groups tools.
	Namespace string
}

// Tool finds the first of names that is on offer, be it whole or after a
// prefix: "echo" finds mcp__bench__echo.
func (r Request) Tool(names ...string) (Tool, bool) {
	for _, name := range names {
		for _, matches := range []func(Tool) bool{
			func(t Tool) bool { return t.Name == name },
			func(t Tool) bool { return strings.HasSuffix(t.Name, "_"+name) },
		} {
			if i := slices.IndexFunc(r.Tools, matches); i >= 0 {
				return r.Tools[i], true
			}
		}
	}
	return Tool{}, false
}

func parseRequest(wire gateway.Wire, path string, data []byte) (Request, error) {
	var body object
	if err := json.Unmarshal(data, &body); err != nil {
		return Request{}, err
	}
	r := Request{Wire: wire, Body: data, Stream: body["stream"] == true, Tools: toolsIn(body["tools"])}
	r.Model, _ = body["model"].(string)
	if options, ok := body["stream_options"].(object); ok {
		r.wantsUsage = options["include_usage"] == true
	}
	if wire == gateway.Gemini {
		_, call, _ := strings.Cut(path, "/models/")
		model, action, _ := strings.Cut(call, ":")
		r.Model, r.Stream = model, action == "streamGenerateContent"
	}
	for _, field := range []string{"system", "instructions", "systemInstruction", "messages", "input", "contents"} {
		r.read(body[field])
	}
	return r, nil
}

// read walks a conversation. The wires nest it differently, under few names.
func (r *Request) read(value any) {
	switch v := value.(type) {
	case string:
		r.Text += v + "\n"
	case []any:
		for _, item := range v {
			r.read(item)
		}
	case object:
		switch response, _ := v["functionResponse"].(object); {
		case v["role"] == "tool", v["type"] == "tool_result":
			r.Results = append(r.Results, plain(v["content"]))
		case v["type"] == "function_call_output":
			r.Results = append(r.Results, plain(v["output"]))
		case response != nil:
			r.Results = append(r.Results, plain(response["response"]))
		default:
			r.read([]any{v["content"], v["parts"], v["text"]})
		}
	}
}

// plain is the text of a tool's result, without its wrapping.
func plain(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case []any:
		parts := make([]string, len(v))
		for i, item := range v {
			parts[i] = plain(item)
		}
		return strings.Join(parts, "\n")
	case object:
		for _, field := range []string{"text", "output"} {
			if inner, found := v[field]; found {
				return plain(inner)
			}
		}
	}
	return encode(value)
}

func toolsIn(value any) (tools []Tool) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			tools = append(tools, toolsIn(item)...)
		}
	case object:
		if name, named := v["name"].(string); named && v["tools"] == nil {
			var schema object
			for _, field := range []string{"parameters", "input_schema", "parametersJsonSchema", "parameters_json_schema"} {
				if s, found := v[field].(object); found {
					schema = s
				}
			}
			return []Tool{{Name: name, Schema: schema}}
		}
		for _, field := range slices.Sorted(maps.Keys(v)) {
			tools = append(tools, toolsIn(v[field])...)
		}
		if v["type"] == "namespace" {
			for i := range tools {
				tools[i].Namespace, _ = v["name"].(string)
			}
		}
	}
	return tools
}
