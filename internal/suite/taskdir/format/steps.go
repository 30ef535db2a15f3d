package format

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"agentbench/internal/document"
)

// maxSteps bounds memory, as each step repeats the task's own settings.
const maxSteps = 1000

// A stepBuilder lays each step's settings and files over the task's.
type stepBuilder struct {
	r           *reader
	environment Environment
	shared      phases
	solution    Script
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
	if len(tables) > maxSteps {
		top.fail("steps", "has more than %d items; split the task", maxSteps)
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

func (b stepBuilder) solve(stepFolder string) *Script {
	name := b.r.spelling("solution", "oracle")
	folder := name
	if own := path.Join(stepFolder, "solution"); stepFolder != "" && b.r.exists(own) {
		name, folder = "solution", own
	}
	if !b.r.exists(path.Join(folder, "solve.sh")) {
		return nil
	}
	s := b.solution
	s.Sources, s.Inside, s.Command = []string{b.r.subfolder(folder)}, "/"+name, "/"+name+"/solve.sh"
	return &s
}

// spelling chooses between Harbor's name for a folder and task.md's.
func (r *reader) spelling(older, newer string) string {
	first, second := r.subfolder(older), r.subfolder(newer)
	switch {
	case r.kind == Harbor && (first != "" || second == ""), first != "" && second == "":
		return older
	case first != "" && r.tree.digest(r.nameOf(first)) != r.tree.digest(r.nameOf(second)):
		r.Fail(r.place(older), "this folder differs from %s, which is its newer name; make them agree, or remove one of the two", newer)
	}
	return newer
}

func (b stepBuilder) verifier(stepFolder string, own verifierSettings) Verifier {
	common := b.shared.verifier
	hardens := func(key string) bool { return own.hardening.flag(key, common.hardening.flag(key, true)) }
	name := b.r.spelling("tests", "verifier")
	v := Verifier{
		Script:        Script{Inside: "/" + name, Command: "/" + name + "/test.sh", Env: overlay(maps.Clone(common.env), own.env), Timeout: own.timeout},
		User:          cmp.Or(own.user, common.user),
		Collect:       slices.Concat(common.collect, own.collect),
		PytestPlugins: slices.Concat(common.plugins, own.plugins),
		KeepConftests: !hardens("cleanup_conftests"),
		KeepPrograms:  !hardens("restore_programs"),
	}
	// The most specific comes first.
	layers := []testLayer{{name, common.environment}}
	if stepFolder != "" {
		layers = slices.Insert(layers, 0, testLayer{path.Join(stepFolder, "tests"), own.environment})
	}
	holdsTests := false
	if cmp.Or(own.mode, common.mode) == separate {
		v.Separate, holdsTests = b.separateMachine(layers, cmp.Or(own.network, common.network))
	} else {
		b.checkNetwork(own.phase, common.phase)
	}
	hasStrategy := (b.r.kind == TaskMD || name == "verifier") && b.r.applyStrategy(&v, name)
	if holdsTests {
		return v
	}
	for _, layer := range slices.Backward(layers) {
		if source := b.r.subfolder(layer.folder); source != "" {
			v.Sources = append(v.Sources, source)
		}
	}
	if !hasStrategy && !slices.ContainsFunc(layers, func(l testLayer) bool { return b.r.exists(path.Join(l.folder, "test.sh")) }) {
		b.r.missing(path.Join(layers[0].folder, "test.sh"), "add a script that writes a number to /logs/verifier/reward.txt")
	}
	return v
}

// A testLayer is a folder of tests, and the machine that its part of the settings describes.
type testLayer struct {
	folder      string
	environment *Environment
}

// separateMachine takes its settings from the first layer that has any, and its
// image from the first that defines one. Failing those, they are the agent's.
func (b stepBuilder) separateMachine(layers []testLayer, network string) (machine *Environment, holdsTests bool) {
	e := *cmp.Or(layers[0].environment, layers[len(layers)-1].environment, &b.environment)
	e.Servers, e.Skills, e.SkillsDir = nil, "", ""
	if network != "" {
		e.NoNetwork = network == noNetwork
	}
	for _, layer := range layers {
		var image string
		if layer.environment != nil {
			image = layer.environment.Recipe.Base
		}
		if image != "" || b.r.definesImage(layer.folder) {
			return new(b.r.builtFrom(e, layer.folder, image)), true
		}
	}
	e.Recipe, e.Upload = b.environment.Recipe, b.environment.Upload
	return &e, false
}
