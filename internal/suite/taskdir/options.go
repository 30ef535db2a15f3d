// Package taskdir runs task folders as a suite: it readies each one's machine,
// checks the agent's work with the folder's own verifier, and reads the reward.
package taskdir

// The values of Options.AgentServices.
const (
	KeepServices = "keep"
	KillServices = "kill"
)

// The values of Options.SkillMode.
const (
	NoSkill   = "no-skill"
	WithSkill = "with-skill"
)

// Options are the user's choices for every folder of a run. An empty one
// leaves the choice to each folder and its format.
type Options struct {
	AgentServices string
	RewardRange   *[2]float64
	SkillMode     string
	// User replaces the agent's user, and is made if the image lacks it.
	User string
	// Prompts replace the instruction of a task with one step.
	Prompts []string
	// TimeoutMultiplier scales every time limit but the agent's, which the episode scales.
	TimeoutMultiplier float64
	// Variables are all that a task's ${VAR} may read: those that the user named.
	Variables map[string]string
}
