package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"agentbench/internal/score"
	"agentbench/internal/task"
)

// A fact is one thing that an agent must keep track of.
type fact struct {
	Name, Current string
	// Stale are the other values that were mentioned, starting with the one that
	// held at first. A fact that never changes has none.
	Stale []string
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
	if len(in.Stages) > 1 && memory.unreadable == nil {
		// Retractions need earlier values, so the memory has one place for them.
		delete(memory.values, historyKey)
		memory.content = fmt.Sprint(memory.values)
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
		unchanged += oneIf(len(f.Stale) == 0)
	}
	return score.Round(max(0, right-unchanged)/(float64(len(facts))-unchanged), 4)
}

// findStaleValues returns the share of stale values that either file mentions.
func findStaleValues(facts []fact, answer, memory answerFile) (share float64, first *flaw) {
	var stale, found float64
	for _, f := range facts {
		for _, value := range f.Stale {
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
