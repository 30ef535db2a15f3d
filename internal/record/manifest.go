// Package record reads and writes the run folder, which is the only store.
// docs/run-format.md is its specification.
//
// A Run starts with its Manifest. Each episode's evidence goes through a Writer
// and becomes real when its Record is committed. The Summary is derived from
// the Manifest and the Records alone.
package record

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"agentbench/internal/score"
	"agentbench/internal/task"
)

// FormatVersion is the version of every file in a run folder.
const FormatVersion = 1

// A Manifest is run.json: all that resuming a run needs, besides secrets.
type Manifest struct {
	FormatVersion int       `json:"format_version"`
	Version       string    `json:"agentbench_version"`
	CreatedAt     time.Time `json:"created_at"`
	Platform      Platform  `json:"platform"`
	Suite         Suite     `json:"suite"`
	Plan          Plan      `json:"plan"`
	Agent         Agent     `json:"agent"`
	Settings      Settings  `json:"settings"`
	// Arm is set in a run that is one side of an A/B test.
	Arm *Arm `json:"arm,omitempty"`
	// RescoredFrom is set in a run that holds another's evidence, judged again.
	RescoredFrom *Source `json:"rescored_from,omitempty"`
}

// A Source names a run.
type Source struct {
	Name         string `json:"name"`
	EvidenceRoot string `json:"evidence_root"`
}

// Platform is the machine that began the run.
type Platform struct {
	OS   string `json:"os"`
	Arch string `json:"arch"`
	CPUs int    `json:"cpus"`
}

// Suite identifies the whole suite, whichever of its tasks were selected.
type Suite struct {
	Name               string        `json:"name"`
	Version            string        `json:"version"`
	Description        string        `json:"description"`
	Source             string        `json:"source"`
	Weights            score.Weights `json:"weights"`
	Fingerprint        string        `json:"fingerprint"`
	ContentFingerprint string        `json:"content_fingerprint"`
}

// Agent identifies the thing under test.
type Agent struct {
	// Mode is the flag that chose it: builtin, exec, python, command or cli.
	Mode string `json:"mode"`
	// Name is that flag's value, with secrets redacted.
	Name string `json:"name"`
	// Digest is the SHA-256 of a Python adapter's file.
	Digest string `json:"digest,omitempty"`
}

// Settings are the options that can change a score.
type Settings struct {
	Level int `json:"level"`
	// SaltEnv names the variable that held the salt, and SaltCommitment identifies its value.
	SaltEnv        string `json:"salt_env,omitempty"`
	SaltCommitment string `json:"salt_commitment,omitempty"`

	Sandbox string   `json:"sandbox"`
	Network string   `json:"network"`
	Mounts  []string `json:"mounts"`
	// WorkDir is the folder that the agent's command starts in.
	WorkDir string `json:"work_dir"`
	// AgentEnv holds names only.
	AgentEnv          []string    `json:"agent_env"`
	CleanEnv          bool        `json:"clean_env"`
	Concurrency       int         `json:"concurrency"`
	TimeoutMultiplier float64     `json:"timeout_multiplier"`
	Chaos             *task.Chaos `json:"chaos"`
	CostModel         string      `json:"cost_model,omitempty"`
}

// ChaosFor returns the faults to inject into a task's tools, or nil. The run's
// setting changes only the rate of a task that declares its own.
func (s Settings) ChaosFor(info task.Info) *task.Chaos {
	switch {
	case info.Chaos == nil:
		return s.Chaos
	case s.Chaos == nil:
		return info.Chaos
	}
	chaos := *info.Chaos
	chaos.FailureRate = s.Chaos.FailureRate
	return &chaos
}

// The labels for where a run's instances came from.
const (
	PublicDevelopment = "public-development"
	HeldOut           = "held-out"
)

// Instances is HeldOut if a private salt went into them.
func (s Settings) Instances() string {
	if s.SaltCommitment != "" {
		return HeldOut
	}
	return PublicDevelopment
}

// CommitTo returns what a run stores in place of a salt. Runs with one salt
// share it, so that they can be compared.
func CommitTo(salt string) string {
	mac := hmac.New(sha256.New, []byte(salt))
	mac.Write([]byte("agentbench salt commitment"))
	return hex.EncodeToString(mac.Sum(nil))
}
