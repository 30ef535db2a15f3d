package taskdir

import (
	"errors"
	"fmt"

	"agentbench/internal/sandbox"
)

// The folders of the store, and the files that the harness adds to the verifier's.
const (
	workspaceFolder = "workspace"
	agentFolder     = "agent"
	artifactsFolder = "artifacts"
	verifierFolder  = "verifier"

	outputFile = "test-stdout.txt"
	factsFile  = "check.json"
)

// facts are what the harness saw of one check. They are stored as factsFile.
type facts struct {
	Step          string `json:"step,omitempty"`
	AgentServices string `json:"agent_services"`
	// Mode is "shared" or "separate".
	Mode          string `json:"verifier_mode"`
	ProcessesLeft bool   `json:"processes_left"`
	// Shielded says that no process that was left could write to the tests or the reward.
	Shielded bool `json:"shielded"`
	// Tampering, if set, is why those processes were stopped after all.
	Tampering string `json:"tampering,omitempty"`
	// ExitCode is nil if the verifier did not end by itself.
	ExitCode     *int    `json:"verifier_exit_code"`
	TimedOut     bool    `json:"verifier_timed_out"`
	LimitSeconds float64 `json:"verifier_limit_seconds"`
	// Refused says why a reward file was not stored.
	Refused string `json:"reward_refused,omitempty"`
	// Undone lists the first maxUndoListed of UndoneCount changes.
	Undone        []undo `json:"undone"`
	UndoneCount   int    `json:"undone_count"`
	CachesRemoved int    `json:"caches_removed"`
	FilesChanged  int    `json:"files_changed"`
	FilesRemoved  int    `json:"files_removed"`
	// ArtifactsCut says that a separate verifier did not get all of them.
	ArtifactsCut bool `json:"artifacts_cut,omitempty"`
	// ArtifactDropped is the first link or special file that it did not get.
	ArtifactDropped string         `json:"artifact_dropped,omitempty"`
	Limits          sandbox.Limits `json:"limits"`
}

// An undo is a change of the agent's that the verifier did not get to see.
type undo struct {
	Path string `json:"path"`
	// Action is "removed" or "restored".
	Action string `json:"action"`
	// What says what the file is to the verifier.
	What string `json:"what"`
	// OptOut is the task's key that would have kept the change, if there is one.
	OptOut string `json:"opt_out,omitempty"`
}

// rewards reads a step's reward files, unless the facts rule them out.
func (f facts) rewards(r rewardReader, files map[string][]byte) (rewards, error) {
	switch {
	case f.TimedOut:
		return rewards{}, fmt.Errorf("it was stopped after %g s; --timeout-multiplier allows longer", f.LimitSeconds)
	case f.Refused != "":
		return rewards{}, errors.New(f.Refused)
	}
	return r.read(files)
}
