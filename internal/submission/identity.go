package submission

import (
	"net/url"
	"strings"

	"agentbench/internal/record"
)

// The modes of a record.Agent whose Name is a name. In any other it is a command line.
const (
	builtinMode = "builtin"
	probeMode   = "probe"
	namedMode   = "named"
)

// NoModel is the only model that can be claimed for a baseline.
const NoModel = "none"

const mostLinkChars = 2000

func isBaseline(a *record.Agent) bool { return a.Mode == builtinMode || a.Mode == probeMode }

// HasName reports whether an agent was run by its name, and not as a command.
func HasName(a *record.Agent) bool { return isBaseline(a) || a.Mode == namedMode }

// agentOf is run.agent. A command line and an origin's location may hold paths and
// secrets, and even a digest of one would let anyone test guesses.
func agentOf(m *record.Manifest) object {
	a := &m.Agent
	var others []string
	for _, model := range m.Settings.AllowModels {
		others = append(others, withoutFolders(model))
	}
	public := object{"mode": a.Mode, "name": nil, "model": orNull(withoutFolders(a.Model)), "other_models": others, "digest": orNull(a.Digest), "origin": nil}
	if HasName(a) {
		public["name"] = a.Name
	}
	if a.Origin != nil {
		public["origin"] = object{"kind": a.Origin.Kind, "commit": orNull(a.Origin.Commit)}
	}
	return public
}

// withoutFolders shortens a model that a local server knows by its file's path.
func withoutFolders(model string) string {
	slashed := "/" + strings.ReplaceAll(model, `\`, "//")
	for _, sign := range []string{"//", "/.", "/~", ":/"} {
		if strings.Contains(slashed, sign) {
			return slashed[strings.LastIndex(slashed, "/")+1:]
		}
	}
	return model
}

func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}

func readIdentity(n *node) Identity {
	return Identity{
		Name: n.get("name").text(), Version: n.get("version").text(),
		Organization: n.get("organization").text(), Creator: n.get("creator").text(),
		Framework: n.get("framework").text(), Model: n.get("model").text(),
		Runtime: n.get("runtime").text(), Integration: n.get("integration").text(),
	}
}

func readAgent(n *node) *record.Agent {
	a := &record.Agent{Mode: n.get("mode").text(), Model: n.get("model").optionalText(), Digest: n.get("digest").optionalDigest()}
	if HasName(a) {
		a.Name = n.get("name").text()
	}
	if origin := n.get("origin"); !origin.null() {
		a.Origin = &record.Origin{Kind: origin.get("kind").text(), Commit: origin.get("commit").optionalText()}
	}
	return a
}

func checkModel(claimed *node, recorded *record.Agent) {
	model := strings.TrimSpace(claimed.text())
	switch {
	case isBaseline(recorded):
		if !strings.EqualFold(model, NoModel) {
			claimed.failf("is %s, but the run is of the built-in baseline %s, which has no model: say %s", quote(model), quote(recorded.Name), NoModel)
		}
	case recorded.Model != "" && !sameModel(model, recorded.Model):
		claimed.failf("is %s, but the run recorded %s: say that", quote(model), quote(recorded.Model))
	}
}

// sameModel lets either name lack a provider's prefix.
func sameModel(a, b string) bool {
	a, b = "/"+strings.ToLower(a), "/"+strings.ToLower(b)
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

// IsLink reports whether s is an http or https address without a password or user name.
func IsLink(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil
}

// readLink leaves out what is no link. That fails a file unless it is lenient, as 0.2.9 took any text.
func readLink(n *node, lenient bool) string {
	link := n.textUpTo(mostLinkChars)
	if IsLink(link) {
		return link
	}
	if link != "" && !lenient {
		n.failf("must be an http or https address, without a user name or password")
	}
	return ""
}
