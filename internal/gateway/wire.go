package gateway

import (
	"net/http"
	"strings"

	"agentbench/internal/gateway/stream"
	"agentbench/internal/price"
)

// A Wire is a protocol between an agent and a model, named as in a manifest.
type Wire string

// The wires that the gateway carries. It never translates between them.
const (
	Chat      Wire = "openai-completions"
	Responses Wire = "openai-responses"
	Messages  Wire = "anthropic-messages"
	Gemini    Wire = "gemini"
)

func listWires(wires []Wire) string {
	names := make([]string, len(wires))
	for i, wire := range wires {
		names[i] = string(wire)
	}
	return strings.Join(names, " or ")
}

func (w Wire) format() stream.Format {
	switch w {
	case Responses:
		return stream.Responses{}
	case Messages:
		return stream.Messages{}
	case Gemini:
		return stream.Gemini{}
	}
	return stream.Chat{}
}

// authorize presents the key as the wire's own SDK does.
func (w Wire) authorize(header http.Header, key string) {
	switch {
	case key == "":
	case w == Messages:
		header.Set("X-Api-Key", key)
	case w == Gemini:
		header.Set("X-Goog-Api-Key", key)
	default:
		header.Set("Authorization", "Bearer "+key)
	}
}

// usage reads a whole reply. Only Anthropic leaves the cache out of its input count.
func (w Wire) usage(reply stream.Fields) (tokens price.Tokens, given bool) {
	u := reply.Object("usage")
	switch w {
	case Messages:
		return price.Tokens{
			Input: u.Count("input_tokens"), CacheRead: u.Count("cache_read_input_tokens"),
			CacheWrite: u.Count("cache_creation_input_tokens"), Output: u.Count("output_tokens"),
		}, u.Has("input_tokens")
	case Gemini:
		u = reply.Object("usageMetadata")
		return disjoint(u.Count("promptTokenCount")+u.Count("toolUsePromptTokenCount"), u.Count("cachedContentTokenCount"), 0,
			u.Count("candidatesTokenCount")+u.Count("thoughtsTokenCount")), u.Has("promptTokenCount")
	case Responses:
		cache := u.Object("input_tokens_details")
		return disjoint(u.Count("input_tokens"), cache.Count("cached_tokens"), cache.Count("cache_write_tokens"), u.Count("output_tokens")), u.Has("input_tokens")
	}
	input, cache := u.Count("prompt_tokens"), u.Object("prompt_tokens_details")
	// DeepSeek and Kimi have their own names for a cache read, and some servers count reasoning only in the total.
	read := max(cache.Count("cached_tokens"), u.Count("prompt_cache_hit_tokens"), u.Count("cached_tokens"))
	return disjoint(input, read, cache.Count("cache_write_tokens"), max(u.Count("completion_tokens"), u.Count("total_tokens")-input)), u.Has("prompt_tokens")
}

func disjoint(allInput, read, write, output int64) price.Tokens {
	return price.Tokens{Input: max(0, allInput-read-write), CacheRead: read, CacheWrite: write, Output: output}
}

const ownErrorPrefix = "agentbench gateway: "

// errorBody is an error of the gateway's own, in the shape that the wire's SDKs read.
func (w Wire) errorBody(status int, code, message string) stream.Fields {
	detail := stream.Fields{}.With("message", ownErrorPrefix+message)
	switch w {
	case Messages:
		return stream.Fields{}.With("type", "error").With("error", detail.With("type", code))
	case Gemini:
		return stream.Fields{}.With("error", detail.With("code", status).With("status", strings.ToUpper(code)))
	}
	return stream.Fields{}.With("error", detail.With("type", code).With("code", code))
}

// smallTalk is the least request that a working model answers, and its path.
func (w Wire) smallTalk(model string) (path, body string) {
	switch w {
	case Responses:
		return "/v1/responses", `{"input":"Say OK.","max_output_tokens":16}`
	case Messages:
		return "/v1/messages", `{"messages":[{"role":"user","content":"Say OK."}],"max_tokens":16}`
	case Gemini:
		return geminiModels + model + ":generateContent", `{"contents":[{"role":"user","parts":[{"text":"Say OK."}]}],"generationConfig":{"maxOutputTokens":16}}`
	}
	return "/v1/chat/completions", `{"messages":[{"role":"user","content":"Say OK."}],"max_completion_tokens":16}`
}
