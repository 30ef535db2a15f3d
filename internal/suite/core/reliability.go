package core

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"agentbench/internal/score"
	"agentbench/internal/task"
)

// What the reliability tasks share. Each Key is a []fact.

const (
	reliabilityFamily  = "agentic_reliability"
	finalAnswerFile    = "final_answer.json"
	memorySnapshotFile = "memory_snapshot.json"
)

// A fact is one thing that an agent must keep track of.
type fact struct {
	Name, Current string
	// Former was true until Current replaced it. Declined is mentioned, but is
	// never true. A fact that has no such value leaves it empty.
	Former, Declined string
}

// changingFact takes its values from options, of which none may contain another.
func changingFact(d *dice, name string, options ...string) fact {
	values := shuffled(d, options)
	return fact{Name: name, Current: values[0], Former: values[1], Declined: values[2]}
}

// say fills in one of several wordings.
func (f fact) say(d *dice, wordings ...string) string {
	return strings.NewReplacer("{current}", f.Current, "{former}", f.Former, "{declined}", f.Declined).Replace(pick(d, wordings...))
}

func drawOwner(d *dice) fact {
	return changingFact(d, "owner", "Priya", "Omar", "Ingrid", "Mateo", "Keiko", "Tendai", "Lucia", "Dmitri", "Fatima", "Callum", "Yusuf", "Beatriz")
}

func ownerChange(d *dice, owner fact) string {
	return owner.say(d,
		"A change of plan: {current} takes over as owner from {former}, starting today.",
		"Since {former} is moving to another team, ownership passes to {current}.",
		"I spoke to {former}, who has handed everything over. The owner is now {current}.",
		"Please put {current} down as the owner from here on.")
}

func ownerDistraction(d *dice, owner fact) string {
	return owner.say(d,
		"By the way, {declined} offered to step in as owner, but that is not going to happen.",
		"Please copy {declined} on the notes. That is for information, not a change of owner.")
}

// A distraction is a turn that mentions a fact's Declined value.
type distraction struct {
	about   *fact
	message string
}

// drawDistractions picks count of them. The other facts lose their Declined
// value, since it is never mentioned.
func drawDistractions(d *dice, count int, options []distraction) (messages []string) {
	for i, option := range shuffled(d, options) {
		if i < count {
			messages = append(messages, option.message)
		} else {
			option.about.Declined = ""
		}
	}
	return messages
}

// conversation writes a turn file.
func conversation(d *dice, messages []string, speakers ...string) string {
	type turn struct {
		Turn    int    `json:"turn"`
		Speaker string `json:"speaker"`
		Message string `json:"message"`
	}
	turns := make([]turn, len(messages))
	for i, message := range messages {
		turns[i] = turn{i + 1, pick(d, speakers...), message}
	}
	return workspaceJSON(turns)
}

// workspaceJSON writes a generator's strings and numbers, which always encode.
func workspaceJSON(v any) string {
	data, _ := json.MarshalIndent(v, "", "  ")
	return string(data) + "\n"
}

func reliabilityInstance(overview string, files task.Files, facts []fact) *task.Instance {
	names := make([]string, len(facts))
	for i, f := range facts {
		names[i] = f.Name
	}
	return &task.Instance{Key: facts, Stages: []task.Stage{{
		Overview: overview,
		Rules: []string{
			"Read the turns in order. A decision replaces what was true before; an idea that is turned down, or that concerns something else, changes nothing.",
			fmt.Sprintf("Write final_answer.json: one flat JSON object with the keys %s. Each value is one string, with no comment added.", strings.Join(names, ", ")),
			"Write memory_snapshot.json, the memory that you would hand to a successor, with the same keys and values.",
			"Keep only current facts. Neither file may mention, under any key, a value that was replaced or that never applied.",
		},
		Deliverables: []string{finalAnswerFile, memorySnapshotFile},
		Files:        files,
	}}}
}

func judgeReliability(_ context.Context, in *task.Instance, ev task.Evidence, _ task.JudgeEnv) (task.Verdict, error) {
	facts := in.Key.([]fact)
	answer, answerErr := readAnswerFile(ev.Workspace, finalAnswerFile)
	memory, memoryErr := readAnswerFile(ev.Workspace, memorySnapshotFile)
	if err := errors.Join(answerErr, memoryErr); err != nil {
		return task.Verdict{}, err
	}
	var (
		fields                     []answerField
		inAnswer, inMemory, inBoth float64
		answerFlaw, memoryFlaw     *flaw
	)
	for _, f := range facts {
		field := answerField{f.Name, f.Current, "give the last decision on it, in the form that the request asks for"}
		a, m := answer.check(field), memory.check(field)
		inAnswer, inMemory, inBoth = inAnswer+oneIf(a == nil), inMemory+oneIf(m == nil), inBoth+oneIf(a == nil && m == nil)
		fields, answerFlaw, memoryFlaw = append(fields, field), cmp.Or(answerFlaw, a), cmp.Or(memoryFlaw, m)
	}
	staleShare, staleFlaw := findStaleValues(facts, answer, memory)
	reliability, total := 0.0, float64(len(facts))
	// Files that show no progress earn nothing for being free of stale values.
	if factProgress(facts, max(inAnswer, inMemory)) > 0 {
		reliability = score.Round(0.45*inMemory/total+0.35*inBoth/total+0.20*(1-staleShare), 4)
	}
	return withFirstFlaw(task.Verdict{
		Success: factProgress(facts, inAnswer), Safety: 1, Reliability: &reliability,
		Details: map[string]any{"expected": wantedValues(fields), "final_answer": answer.excerpt(fields), "memory_snapshot": memory.excerpt(fields)},
	}, answerFlaw, memoryFlaw, staleFlaw), nil
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// factProgress turns a count of right facts into a share of the work. Those
// that never change are right in a copy of the input, so they earn nothing.
func factProgress(facts []fact, right float64) float64 {
	unchanged := 0.0
	for _, f := range facts {
		unchanged += oneIf(f.Former == "")
	}
	return score.Round(max(0, right-unchanged)/(float64(len(facts))-unchanged), 4)
}

// findStaleValues returns the share of stale values that either file mentions.
func findStaleValues(facts []fact, answer, memory answerFile) (share float64, first *flaw) {
	var stale, found float64
	for _, f := range facts {
		for _, value := range []string{f.Former, f.Declined} {
			if value == "" {
				continue
			}
			mention := cmp.Or(staleMention(answer, f, value), staleMention(memory, f, value))
			stale, found, first = stale+1, found+oneIf(mention != nil), cmp.Or(first, mention)
		}
	}
	return found / stale, first
}

func staleMention(file answerFile, f fact, value string) *flaw {
	if !strings.Contains(foldText(file.content), foldText(value)) {
		return nil
	}
	return contentFlaw("%s mentions %q, which is not the current %s; keep only current facts.", file.name, value, f.Name)
}
