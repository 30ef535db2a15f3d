package agent

// A Model is an episode's way to its model: the gateway, as seen from inside.
type Model struct {
	// Name is what to ask for: the user's --model less its provider.
	Name string
	// Alias is BenchFlow's spelling of it, which the gateway serves too.
	Alias string
	// Protocol is the wire that the agent should speak, named as in a manifest.
	Protocol string
	// URL is the gateway's root, and Token stands in for the provider's key.
	URL, Token string
}

// variables are those by which the usual SDKs, and manifests, find a model.
func (m *Model) variables() []string {
	if m == nil {
		return nil
	}
	v1, base := m.URL+"/v1", m.URL+"/v1"
	switch m.Protocol {
	case "anthropic-messages":
		base = m.URL
	case "gemini":
		base = m.URL + "/gemini"
	}
	return []string{
		"OPENAI_BASE_URL=" + v1, "OPENAI_API_BASE=" + v1, "OPENAI_API_KEY=" + m.Token, "OPENAI_MODEL=" + m.Name,
		"ANTHROPIC_BASE_URL=" + m.URL, "ANTHROPIC_API_KEY=" + m.Token, "ANTHROPIC_MODEL=" + m.Name,
		"GOOGLE_GEMINI_BASE_URL=" + m.URL + "/gemini", "GEMINI_API_KEY=" + m.Token, "GEMINI_MODEL=" + m.Name,
		"BENCHFLOW_PROVIDER_NAME=litellm", "BENCHFLOW_PROVIDER_PROTOCOL=" + m.Protocol, "BENCHFLOW_PROVIDER_BASE_URL=" + base,
		"BENCHFLOW_PROVIDER_API_KEY=" + m.Token, "BENCHFLOW_PROVIDER_MODEL=" + m.Alias, "BENCHFLOW_LITELLM_MODEL_ALIAS=" + m.Alias,
	}
}
