package tools

import (
	"encoding/json"
	"net/http"
)

// Handler serves the tools as stateless, streamable HTTP MCP with JSON
// responses. As in AgentBench 0.2.9, a message may be posted to any path, and
// GET /mcp/tools returns the manifest. Whoever mounts it controls access.
func (s *Session) Handler() http.Handler {
	responder := newResponder(s)
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		switch {
		case req.Method == http.MethodPost:
			if answer := responder.respond(req.Context(), req.Body); answer != nil {
				writeJSON(w, answer)
			} else {
				w.WriteHeader(http.StatusAccepted)
			}
		case req.Method == http.MethodGet && req.URL.Path == "/mcp/tools":
			writeJSON(w, manifestOf(s.box))
		default:
			w.Header().Set("Allow", http.MethodPost)
			http.Error(w, "POST a JSON-RPC message, or GET /mcp/tools", http.StatusMethodNotAllowed)
		}
	})
}

func writeJSON(w http.ResponseWriter, v any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(v) // It fails only if the client has gone.
}
