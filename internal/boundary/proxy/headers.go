package proxy

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

const (
	headerSession = "Mcp-Session-Id"
	headerVersion = "Mcp-Protocol-Version"
)

func (s *httpServer) baseHeader() http.Header {
	header := http.Header{}
	maps.Copy(header, s.header)
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, "+eventStream)
	return header
}

func (s *httpServer) sessionHeader() http.Header {
	header := s.baseHeader()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session != "" {
		header.Set(headerSession, s.session)
	}
	if s.version != "" {
		header.Set(headerVersion, s.version)
	}
	return header
}

// headerFor repeats parts of a sessionless request in headers, as MCP 2026-07-28 requires.
func (s *httpServer) headerFor(m *message) http.Header {
	version := m.ownVersion()
	if version == "" {
		return s.sessionHeader()
	}
	header := s.baseHeader()
	header.Set(headerVersion, headerValue(version))
	header.Set("Mcp-Method", headerValue(m.method))
	switch m.method {
	case "resources/read":
		header.Set("Mcp-Name", headerValue(m.params.text("uri")))
	case "prompts/get":
		header.Set("Mcp-Name", headerValue(m.params.text("name")))
	case methodCallTool:
		header.Set("Mcp-Name", headerValue(m.params.text("name")))
		s.mu.Lock()
		defer s.mu.Unlock()
		s.mirrored.addTo(header, m.params)
	}
	return header
}

// headerValue wraps in base64 what would not survive as a header, or would look wrapped.
func headerValue(s string) string {
	const prefix, suffix = "=?base64?", "?="
	unprintable := strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
	if unprintable || s != strings.TrimSpace(s) || (strings.HasPrefix(s, prefix) && strings.HasSuffix(s, suffix)) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(s)) + suffix
	}
	return s
}

// mirroredArguments holds, for each tool, the paths of the arguments that its
// schema marks with x-mcp-header, by header.
type mirroredArguments map[string]map[string][]string

type schema struct {
	Header     string            `json:"x-mcp-header"`
	Properties map[string]schema `json:"properties"`
}

// learn reads a page of the tool list.
func (a mirroredArguments) learn(page object) {
	var tools []struct {
		Name        string
		InputSchema schema
	}
	// A part of another shape, such as the schema "true", is skipped and the rest is read.
	_ = json.Unmarshal(page["tools"], &tools)
	for _, tool := range tools {
		a[tool.Name] = map[string][]string{}
		tool.InputSchema.findHeaders(nil, a[tool.Name])
	}
}

func (s schema) findHeaders(path []string, found map[string][]string) {
	if s.Header != "" {
		found["Mcp-Param-"+s.Header] = slices.Clone(path)
	}
	for name, property := range s.Properties {
		property.findHeaders(append(path, name), found)
	}
}

func (a mirroredArguments) addTo(header http.Header, params object) {
	for name, path := range a[params.text("name")] {
		raw := params["arguments"]
		for _, key := range path {
			raw = objectOf(raw)[key]
		}
		var value any
		_ = json.Unmarshal(raw, &value)
		switch value := value.(type) {
		case string:
			header.Set(name, headerValue(value))
		case bool, float64:
			header.Set(name, string(raw))
		}
	}
}
