package gateway

import (
	"net/http"
	"strings"

	"agentbench/internal/gateway/stream"
)

const geminiModels = "/v1beta/models/"

// An action is what a path does with a model.
type action int

const (
	generate action = iota + 1
	// assist is billed, but a model need not offer it: embeddings and compaction.
	assist
	// count is free.
	count
)

// An endpoint is one of the few paths that are forwarded. The zero action is any other.
type endpoint struct {
	wire   Wire
	action action
	// path is that of the wire's own API.
	path string
	// model and method are set for Gemini, which has them in the path.
	model, method string
}

// apiPath forgives a base URL with one /v1 too many or too few.
func apiPath(path string) string {
	if rest, found := strings.CutPrefix(path, "/gemini"); found {
		for _, version := range []string{"/v1beta/", "/v1/"} {
			if call, found := strings.CutPrefix(rest, version); found {
				return "/v1beta/" + call
			}
		}
		return "/v1beta" + rest
	}
	if strings.HasPrefix(path, "/v1beta/") {
		return path
	}
	return "/v1" + strings.TrimPrefix(strings.TrimPrefix(path, "/v1"), "/v1")
}

func endpointAt(path string) endpoint {
	e := endpoint{wire: Chat, path: apiPath(path)}
	switch e.path {
	case "/v1/chat/completions":
		e.action = generate
	case "/v1/embeddings":
		e.action = assist
	case "/v1/responses":
		e.wire, e.action = Responses, generate
	case "/v1/responses/compact":
		e.wire, e.action = Responses, assist
	case "/v1/responses/input_tokens":
		e.wire, e.action = Responses, count
	case "/v1/messages":
		e.wire, e.action = Messages, generate
	case "/v1/messages/count_tokens":
		e.wire, e.action = Messages, count
	}
	if strings.HasPrefix(e.path, "/v1beta/") {
		e.wire = Gemini
	}
	if call, found := strings.CutPrefix(e.path, geminiModels); found && strings.Contains(call, ":") {
		colon := strings.LastIndex(call, ":")
		switch e.model, e.method = call[:colon], call[colon+1:]; e.method {
		case "generateContent", "streamGenerateContent":
			e.action = generate
		case "embedContent", "batchEmbedContents":
			e.action = assist
		case "countTokens":
			e.action = count
		}
	}
	return e
}

// listModels answers from the allowed list, so the provider is not asked. It
// returns nil for any other path. One entry has both OpenAI's fields and Anthropic's.
func (g *Gateway) listModels(e endpoint) any {
	describe := func(m *model) stream.Fields {
		if e.wire == Gemini {
			return stream.Fields{}.With("name", "models/"+m.name).With("displayName", m.name).
				With("supportedGenerationMethods", []string{"generateContent", "countTokens"})
		}
		return stream.Fields{}.With("id", m.name).With("object", "model").With("created", 0).With("owned_by", m.provider.prefix).
			With("type", "model").With("display_name", m.name).With("created_at", "1970-01-01T00:00:00Z")
	}
	var all []stream.Fields
	for _, m := range g.models {
		all = append(all, describe(m))
	}
	switch e.path {
	case "/v1/models":
		return stream.Fields{}.With("object", "list").With("data", all).With("has_more", false)
	case "/v1beta/models":
		return stream.Fields{}.With("models", all)
	}
	for _, list := range []string{"/v1/models/", geminiModels} {
		if name, found := strings.CutPrefix(e.path, list); found && g.find(name) != nil {
			return describe(g.find(name))
		}
	}
	return nil
}

func sendJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // An agent that has left needs no answer.
}
