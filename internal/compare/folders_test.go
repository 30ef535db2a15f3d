package compare

import (
	"slices"
	"testing"

	"agentbench/internal/record"
	"agentbench/internal/score"
)

func folderRun(reward float64, folders record.TaskFolders) *record.Summary {
	s := runOf(3, 1, func(_ int, row *record.Row) {
		scoring(row, reward)
		row.Scores[score.Reward], row.AgentServices = &reward, "keep"
	})
	s.Settings.Folders, s.Rewards = &folders, &record.Rewards{Mean: &reward, ErrorsAsZero: &reward}
	return s
}

func TestARewardRegressesOnce(t *testing.T) {
	current := folderRun(0.25, record.TaskFolders{Dir: "moved", AgentServices: "kill", RewardRange: &[2]float64{0, 1}, Approximate: true})
	current.Settings.Platform = "linux/arm64"
	r := mustCompare(t, folderRun(1, record.TaskFolders{}), current, Options{Threshold: DefaultThreshold})
	if got := r.regressed(); !slices.Equal(got, []string{record.Overall}) {
		t.Errorf("regressed: %v", got)
	}
	mentions(t, r.Markdown(), "The mean reward fell by 0.7500", "| overall (mean reward) |", "with errors as 0, 0.25 over 3", "kept running", "| run 1: ",
		"--platform went from unset to linux/arm64", "--agent-services went from unset to kill", "--reward-range went", "Approximate: ")
}

func TestAVerifiersFaultIsNotResumed(t *testing.T) {
	current := folderRun(1, record.TaskFolders{})
	current.Complete, current.Scored, current.Errored = false, 2, 1
	current.Rows[0].Overall = nil
	for cause, remedy := range map[record.Cause]string{record.VerifierFault: "start a new run", record.BuildFault: "--resume"} {
		current.Rows[0].Outcome = record.Outcome{Status: record.Error, Cause: cause}
		_, err := Compare(folderRun(1, record.TaskFolders{}), current, Options{})
		if err == nil {
			t.Fatal("an incomplete run was compared")
		}
		mentions(t, err.Error(), remedy)
	}
}
