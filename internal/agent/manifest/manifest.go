// Package manifest describes an ACP agent: how to install it, start it and
// point it at a model. The file format is BenchFlow's manifest.toml, contract 1.
package manifest

// A Manifest is a manifest.toml with its defaults filled in.
type Manifest struct {
	Name        string   `json:"name"`
	Aliases     []string `json:"aliases"`
	Description string   `json:"description"`

	// InstallCmd is a shell script that puts the agent in Prefix. It may be empty.
	InstallCmd string `json:"install_cmd"`
	// InstallTimeout is in seconds.
	InstallTimeout int `json:"install_timeout"`
	// LaunchCmd is a bash script that starts an ACP server on stdio.
	LaunchCmd string `json:"launch_cmd"`

	// EnvMapping copies each source variable that is set to its target.
	EnvMapping map[string]string `json:"env_mapping"`
	// APIProtocol is the wire that the agent speaks to its model, or empty for any.
	APIProtocol string `json:"api_protocol"`
	// ModelFormat is "bare", "provider/model" or "registered-provider/model".
	ModelFormat      string `json:"acp_model_format"`
	SupportsSetModel bool   `json:"supports_acp_set_model"`
	DefaultModel     string `json:"default_model"`

	RequiresEnv []string `json:"requires_env"`
	SkillPaths  []string `json:"skill_paths"`
	HomeDirs    []string `json:"home_dirs"`

	Extras Extras `json:"agentbench"`
}

// Extras are the manifest's [agentbench] table, which BenchFlow ignores.
type Extras struct {
	// Relocatable says that both scripts use $AGENTBENCH_PREFIX and write
	// nowhere else. It counts only in a built-in manifest.
	Relocatable bool `json:"relocatable"`
	// CredentialFiles are where the agent keeps its login, relative to $HOME.
	CredentialFiles []string `json:"credential_files"`
	// EffortOption is the id of the ACP config option that takes --reasoning-effort.
	EffortOption string `json:"effort_option"`
}

const (
	// Prefix is where an installed agent lives in an isolating sandbox.
	Prefix = "/opt/benchflow"
	// PrefixVariable names Prefix, or the folder that stands for it on the host.
	PrefixVariable = "AGENTBENCH_PREFIX"
)
