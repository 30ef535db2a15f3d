// Package format reads task folders, Harbor's and BenchFlow's task.md, into one
// description. It runs nothing.
package format

import (
	"time"

	"agentbench/internal/sandbox"
	"agentbench/internal/task"
)

// A Kind is a folder's format, which decides the defaults that differ.
type Kind string

// The formats.
const (
	Harbor Kind = "harbor"
	TaskMD Kind = "task.md"
)

// A Folder is a task that was read, with its defaults filled in. Paths of the
// host are absolute, and the values of variables are as written, with ${VAR}.
type Folder struct {
	// Dir is the folder, and Name its base name.
	Dir, Name string
	Kind      Kind
	// Digest covers the name, mode and content of every file that can affect a run.
	Digest                         string
	Title, Description, Difficulty string
	Tags                           []string

	Environment Environment
	// AgentUser is empty for the image's own.
	AgentUser string
	// Steps has one, with no Name, unless the task lists several.
	Steps []Step
	// FinalReward takes the last verified step's reward in place of the mean.
	FinalReward bool
	// RewardRange is nil unless the task sets it.
	RewardRange *[2]float64
	// Warnings name file and line, as of a key that is misspelt.
	Warnings []string
}

// An Environment is a machine that a task describes.
type Environment struct {
	// Recipe has no Layers, Hidden or ComposeEnv, and its texts are decoded, with LF line ends.
	// It keeps a Dockerfile beside a Base, for a back end that cannot fetch images.
	Recipe sandbox.Recipe
	// Upload, if set, is a folder of the host whose content goes to the workspace at the start.
	Upload    string
	Limits    sandbox.Limits
	NoNetwork bool
	// WorkDir is empty for the image's own.
	WorkDir     string
	Env         map[string]string
	Healthcheck *Healthcheck
	// Setup follows the Healthcheck.
	Setup   []Command
	Servers []task.Server
	// Skills is the host's folder of skills, if any, and SkillsDir the skills_dir key.
	Skills, SkillsDir string
}

// A Healthcheck is a command that succeeds once the machine is ready.
type Healthcheck struct {
	Command                                       string
	Interval, Timeout, StartPeriod, StartInterval time.Duration
	Retries                                       int
}

// A Command is a shell line that the harness runs in the sandbox.
type Command struct {
	Line, Dir, User string
	Env             map[string]string
	Timeout         time.Duration
}

// A Step is one turn of the agent, and its check.
type Step struct {
	Name, Prompt string
	// AgentTimeout is zero for none.
	AgentTimeout time.Duration
	// Upload, if set, is a folder of the host whose content goes to the workspace
	// before the step. A setup.sh in it is then run.
	Upload      string
	Healthcheck *Healthcheck
	// Solution is nil if the step has none.
	Solution *Script
	Verifier Verifier
	// Artifacts are the task's and the step's own.
	Artifacts []Artifact
	// MinReward ends the task if one of these rewards falls short. A bare number is under "reward".
	MinReward map[string]float64
}

// A Script is a program that comes with its own folder.
type Script struct {
	// Sources are folders of the host, laid over each other in order at Inside.
	// There are none for a verifier whose image holds its own tests.
	Sources []string
	Inside  string
	// Command is a shell line, such as /tests/test.sh. It starts in Dir, or in the workspace if that is empty.
	Command, Dir string
	Env          map[string]string
	// Timeout is zero for a solution that has the agent's.
	Timeout time.Duration
}

// A Verifier is the Script that gives a step's reward.
type Verifier struct {
	Script
	// User is empty for the image's own.
	User string
	// Separate, if set, is the machine that it runs in, which gets only the artifacts.
	Separate *Environment
	// Collect runs in the agent's machine, before the artifacts are taken.
	Collect       []Command
	PytestPlugins []string
	// KeepConftests and KeepPrograms leave those changes of the agent's in place.
	KeepConftests, KeepPrograms bool
	// Aggregate, if set, makes one reward of several.
	Aggregate *Aggregate
}

// An Aggregate is a rule over a verifier's named numbers.
type Aggregate struct {
	Method    string             `json:"method"`
	Weights   map[string]float64 `json:"weights"`
	Threshold *float64           `json:"threshold"`
}

// An Artifact is a file or folder of the sandbox that is kept.
type Artifact struct {
	Source string
	// Destination is its relative name in the store; if empty, Source gives it.
	Destination string
	Exclude     []string
}
