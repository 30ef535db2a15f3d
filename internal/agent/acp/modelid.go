package acp

import (
	"cmp"
	"slices"
	"strings"
)

// modelName is the model without its provider, or "" if the agent may choose.
func (s *session) modelName() string {
	if s.job.Model != nil {
		return s.job.Model.Name
	}
	if provider, name, found := strings.Cut(s.Model, "/"); found && slices.Contains([]string{"anthropic", "gemini", "google", "openai"}, strings.ToLower(provider)) {
		return name
	}
	return s.Model
}

// modelAmong returns the id by which to ask for the model: the manifest's
// spelling, unless the agent lacks that and advertises the model in another.
func (s *session) modelAmong(current string, advertised []string) string {
	id, qualified := s.modelID()
	advertised = append([]string{current}, advertised...)
	if qualified || slices.Contains(advertised, id) {
		return id
	}
	name := s.modelName()
	// Only the user's own choice of provider is trusted to lead to the gateway.
	if strings.HasSuffix(current, "/"+name) {
		return current
	}
	return cmp.Or(first(advertised, func(other string) bool {
		// Qwen Code decorates a name, as in source|name(openai).
		other, _, _ = strings.Cut(other[strings.LastIndexByte(other, '|')+1:], "(")
		return other == name
	}), id)
}

// modelID spells the model in the manifest's format, which may name a provider.
func (s *session) modelID() (id string, qualified bool) {
	gatewayProvider, qualified := map[string]string{"provider/model": "benchflow", "registered-provider/model": "litellm"}[s.manifest.ModelFormat]
	gateway := s.job.Model
	switch {
	case gateway != nil && qualified:
		return gatewayProvider + "/" + gateway.Alias, true
	case gateway != nil && gateway.Protocol != "gemini" && gateway.Protocol != "openai-responses":
		return gateway.Alias, false
	case !qualified: // Gemini CLI and Codex act on the real name.
		return s.modelName(), false
	case strings.Contains(s.Model, "/"):
		return s.Model, true
	}
	return likelyProvider(s.Model) + "/" + s.Model, true
}

func likelyProvider(model string) string {
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(model), word) })
	}
	switch {
	case mentions("gemini", "gemma"):
		return "google"
	case mentions("claude", "haiku", "sonnet", "opus"):
		return "anthropic"
	case mentions("deepseek"):
		return "deepseek"
	}
	return "openai"
}
