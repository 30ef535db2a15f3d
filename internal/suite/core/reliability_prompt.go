package core

import (
	"fmt"
	"strings"

	"agentbench/internal/task"
	"agentbench/internal/text"
)

// historyPhrase comes before the number of earlier values that the memory must hold.
const historyPhrase = "it is enough to keep"

// stage is what a start shows, but for the turns and the checkpoint. Starts count from 1.
func (s storyline) stage(p pace, start int) task.Stage {
	request := s.request + "\n\n"
	var names []string
	for _, t := range append([]topic{s.subject}, s.topics...) {
		request += fmt.Sprintf("- %s: %s\n", t.name, t.form)
		names = append(names, t.name)
	}
	shape := fmt.Sprintf("one flat JSON object with the keys %s. Each value is one string, with no comment added.", strings.Join(names, ", "))
	stage := task.Stage{
		Overview:     s.overview,
		Rules:        []string{"Read the turns in order. A decision replaces what was true before; an idea that is turned down, or that concerns something else, changes nothing."},
		Deliverables: []string{finalAnswerFile, memorySnapshotFile},
		Files:        task.Files{s.requestFile: request},
	}
	if p.starts == 1 {
		stage.Rules = append(stage.Rules,
			"Write final_answer.json: "+shape,
			"Write memory_snapshot.json, the memory that you would hand to a successor, with the same keys and values.",
			"Keep only current facts. Neither file may mention, under any key, a value that was replaced or that never applied.")
		return stage
	}
	stage.Overview = s.relayOverview(p, start)
	stage.Rules = append(stage.Rules, s.relayRules(p, names)...)
	if start == p.starts {
		stage.Rules = append(stage.Rules, "Write final_answer.json: "+shape+" It has no history, and may mention only current facts.")
	} else {
		stage.Deliverables, stage.Keep = []string{memorySnapshotFile}, map[string]int{memorySnapshotFile: p.memoryBytes}
	}
	return stage
}

// relayOverview introduces one of several starts.
func (s storyline) relayOverview(p pace, start int) string {
	known := "memory_snapshot.json is what you saved at the previous start, and you may overwrite it."
	switch {
	case start == 1 && s.checkpointFile != "":
		known = s.checkpointFile + " is what you knew before the first turn."
	case start == 1:
		known = "You have no memory yet."
	}
	goal := fmt.Sprintf("At the last start you will answer %s; for now, only save your memory.", s.requestFile)
	if start == p.starts {
		goal = fmt.Sprintf("Answer %s with the facts that hold after the last turn.", s.requestFile)
	}
	return fmt.Sprintf("This is start %d of %d. You are following a team's conversation, and each start shows only the next part of it, in %s. "+
		"Between starts everything is lost but memory_snapshot.json, and that too if it is larger than %d bytes. %s %s",
		start, p.starts, s.turnFile, p.memoryBytes, known, goal)
}

func (s storyline) relayRules(p pace, names []string) []string {
	return []string{
		"A question or a suggestion is not a decision.",
		fmt.Sprintf("Other teams share the conversation. A turn that names another %s concerns only that one; a turn that names yours, or none, concerns yours.", s.matter),
		"A retraction cancels the latest change to that fact that still stands, even one from an earlier start, and restores the value that the change replaced. It is not itself a change.",
		fmt.Sprintf("Write memory_snapshot.json: one JSON object with the keys %s, each with its current value as one string, and the key %s. "+
			"That is an object that lists, for each fact, the values that retractions would restore, oldest first; %s %s for each.",
			strings.Join(names, ", "), historyKey, historyPhrase, text.Count(p.reach, "earlier value")),
		"Outside " + historyKey + ", memory_snapshot.json may not mention a value that was replaced or that never applied.",
	}
}
