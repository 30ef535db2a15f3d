package view

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"agentbench/internal/record"
	"agentbench/internal/score"
)

// The folders that a stage of a task folder has, besides its workspace.
const (
	verifierDir  = "verifier"
	artifactsDir = "artifacts"
	agentLogsDir = "agent"
)

// A check is what the page needs of verifier/check.json, and what the verifier wrote.
type check struct {
	Step          string `json:"step"`
	AgentServices string `json:"agent_services"`
	Mode          string `json:"verifier_mode"`
	ProcessesLeft bool   `json:"processes_left"`
	Shielded      bool   `json:"shielded"`
	Tampering     string `json:"tampering"`
	ExitCode      *int   `json:"verifier_exit_code"`
	TimedOut      bool   `json:"verifier_timed_out"`
	Undone        []struct {
		Path, Action, What string
	} `json:"undone"`
	UndoneCount  int `json:"undone_count"`
	FilesRemoved int `json:"files_removed"`

	Outputs []excerpt `json:"-"`
}

// A fileGroup is a stored folder other than the workspace.
type fileGroup struct {
	Title string
	workspace
}

// readFolderStage needs no task. It returns false for a stage that was not reached.
func (e *episodeView) readFolderStage(folder *episodeFolder, dir string) (stage, bool) {
	s := readStage(folder, dir, nil)
	list := func(name string, shownApart ...string) workspace {
		name = path.Join(dir, name)
		names := slices.DeleteFunc(namesBelow(e.Record, name), func(file string) bool { return slices.Contains(shownApart, file) })
		w := listWorkspace(folder, name, names)
		w.noteOmitted(name, e.Record.Omitted)
		return w
	}
	s.Workspace = list(record.WorkspaceDir)
	const factsFile = "check.json"
	outputs := []string{"test-stdout.txt", "reward.txt", "reward.json"}
	if err := folder.readJSON(path.Join(dir, verifierDir, factsFile), &s.Check); !errors.Is(err, fs.ErrNotExist) {
		s.Problem = errors.Join(s.Problem, err)
	}
	if s.Check != nil {
		s.Check.Outputs = folder.excerpts(path.Join(dir, verifierDir), outputs...)
	}
	s.Groups = slices.DeleteFunc([]fileGroup{
		{"Artifacts", list(artifactsDir)},
		{"The verifier's other files", list(verifierDir, append(outputs, factsFile)...)},
		{"The agent's logs", list(agentLogsDir)},
	}, func(g fileGroup) bool { return g.Total == 0 })
	e.SetUpLogs = append(e.SetUpLogs, folder.excerpts(dir, record.BuildLogFile, record.InstallLogFile)...)
	return s, len(s.Timeline.Head) > 0 || s.Check != nil || s.Problem != nil
}

// namesBelow lists, sorted, what the Record has in one of the episode's folders.
func namesBelow(rec *record.Record, dir string) (names []string) {
	for _, listed := range []map[string]string{rec.Evidence, rec.Omitted} {
		for stored := range listed {
			if name, below := strings.CutPrefix(stored, dir+"/"); below {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// Services says what became of the agent's processes.
func (c *check) Services() string {
	switch {
	case c.Tampering != "":
		return "the agent's processes were stopped after all, because " + c.Tampering
	case c.AgentServices != "keep":
		return "the agent's processes were stopped before the verifier ran"
	case !c.ProcessesLeft:
		return "the agent left no process running"
	case c.Shielded:
		return "the agent's processes ran on, out of reach of the tests and the reward"
	}
	return "the agent's processes ran on, and could reach the tests and the reward"
}

// A namedReward is one of the numbers that a verifier gave. They may have any range.
type namedReward struct {
	Name  string
	Value any
}

// OtherRewards are those besides the one that counts.
func (e *episodeView) OtherRewards() (others []namedReward) {
	named, _ := e.Record.Details[record.RewardsDetail].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if name != score.Reward {
			others = append(others, namedReward{name, named[name]})
		}
	}
	return others
}

// WhyReward says what the page's other figures do not.
func (e *episodeView) WhyReward() string {
	switch {
	case e.Outcome.Cause == record.VerifierFault:
		return "The verifier gave no reward. The episode is not run again, and counts only in the mean with errors as 0."
	case e.Overall == nil:
		return "A fault kept the episode from being judged, so it counts only in the mean with errors as 0."
	case e.Run.Summary.Rewards.Scaled:
		return fmt.Sprintf("With the task's range of rewards scaled to run from 0 to 1, that is %.2f.", *e.Overall)
	}
	return ""
}
