package core

import (
	"encoding/json"

	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
)

// What the reliability tasks share. Each Key is a []fact.

const (
	reliabilityFamily  = "agentic_reliability"
	finalAnswerFile    = "final_answer.json"
	memorySnapshotFile = "memory_snapshot.json"
)

// historyKey is where the memory file keeps the values that a retraction may restore.
const historyKey = "history"

// A storyline is what sets one reliability task apart from the other.
type storyline struct {
	overview              string
	turnFile, requestFile string
	// checkpointFile holds the first value of each topic that has no openings.
	checkpointFile string
	// request comes before the list of what to report.
	request  string
	speakers []string
	// subject names the matter at hand, and never changes. Its other values are other teams' matters.
	subject topic
	// matter is the word for one, and label is how a turn names one.
	matter, label string
	// topics are the facts that change. Only level 3 has those after the fourth.
	topics []topic
	// distractions is how many turns change nothing at level 1.
	distractions int
}

// A pace is the shape of a conversation at one level.
type pace struct {
	starts, turnsPerStart, topics int
	// reach is how many changes to one fact can be taken back in a row.
	reach int
	// otherMatters is how many other teams' matters are talked about.
	otherMatters int
	memoryBytes  int
}

func (s storyline) generate(d *dice.Dice) *task.Instance {
	p := dice.ByLevel(d,
		pace{starts: 1, topics: 4},
		pace{starts: 3, turnsPerStart: 30, topics: 4, reach: 1, otherMatters: 1, memoryBytes: 800},
		pace{starts: 5, turnsPerStart: 64, topics: 6, reach: 2, otherMatters: 3, memoryBytes: 1400})
	s.topics = s.topics[:p.topics]
	c := drawConversation(d, s, p)
	in := &task.Instance{
		Key:   c.facts(),
		Scale: task.Scale{Runtime: dice.ByLevel(d, 1, 6, 15)},
		// The best guess picks among the values that the last start mentions.
		Odds: task.Odds{Chance: dice.ByLevel(d, 0.05, 0.02, 0.01)},
	}
	firstTurn := 1
	for i, messages := range c.starts {
		stage := s.stage(p, i+1)
		stage.Files[s.turnFile] = turnFileText(d, firstTurn, messages, s.speakers)
		in.Stages, firstTurn = append(in.Stages, stage), firstTurn+len(messages)
	}
	if s.checkpointFile != "" {
		in.Stages[0].Files[s.checkpointFile] = workspaceJSON(c.checkpoint)
	}
	return in
}

func turnFileText(d *dice.Dice, firstTurn int, messages, speakers []string) string {
	type turn struct {
		Turn    int    `json:"turn"`
		Speaker string `json:"speaker"`
		Message string `json:"message"`
	}
	turns := make([]turn, len(messages))
	for i, message := range messages {
		turns[i] = turn{firstTurn + i, dice.Pick(d, speakers...), message}
	}
	return workspaceJSON(turns)
}

// workspaceJSON writes a generator's strings and numbers, which always encode.
func workspaceJSON(v any) string {
	data, _ := json.MarshalIndent(v, "", "  ")
	return string(data) + "\n"
}
