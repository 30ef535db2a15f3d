package core

import (
	"errors"
	"regexp"

	"agentbench/internal/task"
)

// ownerPattern finds a name: a capitalised word that does not start a sentence.
const ownerPattern = `[a-z:,] ([A-Z][a-z]+)\b`

// recallTurns is how the reference solvers read a conversation. It knows what
// each fact's values look like, from the group in its pattern, and not how the
// turns are worded. It updates memory and writes both deliverables from it.
func recallTurns(desk task.Desk, turnFile string, memory map[string]string, patterns map[string]string) error {
	var turns []struct{ Message string }
	if err := readDeskJSON(desk, turnFile, &turns); err != nil {
		return err
	}
	denial := regexp.MustCompile(`(?i)\b(no|not|nothing)\b`)
	for name, pattern := range patterns {
		values := regexp.MustCompile(pattern)
		for _, turn := range turns {
			if denial.MatchString(turn.Message) {
				continue
			}
			// A change may name the old value too, before or after the new one.
			known := memory[name]
			for _, match := range values.FindAllStringSubmatch(turn.Message, -1) {
				if match[1] != known {
					memory[name] = match[1]
				}
			}
		}
	}
	return errors.Join(writeDeskJSON(desk, finalAnswerFile, memory), writeDeskJSON(desk, memorySnapshotFile, memory))
}
