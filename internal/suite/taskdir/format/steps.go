package format

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"agentbench/internal/document"
)

// A stepBuilder lays each step's settings and files over the task's.
type stepBuilder struct {
	r           *reader
	environment Environment
	shared      phases
	solution    Script
	// tests is the name of the task's own folder of them, and strategy is its verifier.md, if any.
	tests    string
	strategy *strategy
}

func (b stepBuilder) onlyStep(prompt string) Step {
	b.r.refuseTrajectory(".")
	// Of the task's settings, only the verifier's time is not inherited.
	var own phases
	own.verifier.timeout = b.shared.verifier.timeout
	return b.step("", prompt, own)
}

// listedSteps returns the steps, if the task has any, and the user that all their agents have.
func (b stepBuilder) listedSteps(top table) (steps []Step, user string) {
	tables := top.tables("steps", "name", "agent", "verifier", "healthcheck", "artifacts", "min_reward")
	if len(tables) > 1 && b.shared.size() > document.MaxBytes/len(tables) {
		top.fail("steps", "repeat the task's own settings to more than 16 MiB; split the task")
		return []Step{}, ""
	}
	taken := map[string]bool{}
	for i, t := range tables {
		own := b.r.phases(t)
		if stepUser := cmp.Or(own.agent.user, b.shared.agent.user); i == 0 {
			user = stepUser
		} else if stepUser != user {
			b.r.refuse(t.node.Place, "a step whose agent.user differs from the first step's", "give every step the same user")
		}
		if own.verifier.rewardRange != nil && !reflect.DeepEqual(own.verifier.rewardRange, b.shared.verifier.rewardRange) {
			own.verifier.refuse("reward_range", "a range for one step", "set it in the task's verifier table")
		}
		steps = append(steps, b.listedStep(t, own, taken))
	}
	if len(steps) > 0 && steps[0].Name != "" {
		b.r.refuseTrajectory(path.Join("steps", steps[0].Name))
	}
	return steps, user
}

func (b stepBuilder) listedStep(t table, own phases, taken map[string]bool) Step {
	name := stepName(t, taken)
	if name == "" {
		return Step{}
	}
	folder := path.Join("steps", name)
	s := b.step(folder, b.r.instruction(path.Join(folder, "instruction.md")), own)
	s.Name, s.Upload, s.Healthcheck = name, b.r.subfolder(path.Join(folder, "workdir")), healthcheck(t)
	if n := t.values["min_reward"]; n != nil && n.Kind == document.Scalar {
		s.MinReward = map[string]float64{"reward": b.r.reward(n, t.path("min_reward"))}
	} else {
		s.MinReward = t.rewards("min_reward")
	}
	return s
}

// stepName returns nothing unless the name suits a folder of its own on every system.
func stepName(t table, taken map[string]bool) string {
	t.require("name")
	name := t.label("name")
	folded := strings.ToLower(norm.NFC.String(name))
	switch {
	case name == "":
	case strings.ContainsAny(name, `<>:"/\|?*`), strings.HasSuffix(name, "."), len(name) > 255:
		t.fail("name", "%s is not a plain folder name; use letters, digits and hyphens", document.Quote(name))
	case taken[folded]:
		t.fail("name", "%s is used twice; give each step its own", document.Quote(name))
	default:
		taken[folded] = true
		return name
	}
	return ""
}

func (r *reader) refuseTrajectory(folder string) {
	if name := path.Join(folder, "trajectory.json"); r.exists(name) {
		r.refuse(r.place(name), "an earlier conversation for the agent to continue", "put what it must know in the prompt, and remove the file")
	}
}

// step takes the step's folder, or nothing for a task without steps.
func (b stepBuilder) step(folder, prompt string, own phases) Step {
	b.checkNetwork(own.agent.phase, b.shared.agent.phase)
	if prefix := cmp.Or(own.agent.promptPrefix, b.shared.agent.promptPrefix); prefix != "" {
		prompt = prefix + "\n\n" + prompt
	}
	return Step{
		Prompt:       prompt,
		AgentTimeout: cmp.Or(own.agent.timeout, b.shared.agent.timeout),
		Solution:     b.solve(folder),
		Verifier:     b.verifier(folder, own.verifier),
		Artifacts:    slices.Concat(b.shared.artifacts, own.artifacts),
	}
}

// checkNetwork is for a phase in the agent's machine, whose network cannot change.
func (b stepBuilder) checkNetwork(own, inherited phase) {
	if own.network == "" {
		own = inherited
	}
	if own.network != "" && (own.network == noNetwork) != b.environment.NoNetwork {
		own.refuse("network_mode", "a network for one phase that differs from the environment's", "set it for the environment; a separate verifier may have its own")
	}
}
