package core

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"agentbench/internal/task"
)

// A recollection is what the reference solvers know of a conversation. They
// know what values look like and a few telling words, not how turns are worded.
type recollection struct {
	current map[string]string
	history map[string][]string
}

// recall brings the memory up to date with one start's turns, and writes both deliverables from it.
func (s storyline) recall(desk task.Desk) error {
	var turns []struct{ Message string }
	r, memoryErr := s.readMemory(desk)
	request, requestErr := readDeskFile(desk, s.requestFile)
	if err := errors.Join(memoryErr, requestErr, readDeskJSON(desk, s.turnFile, &turns)); err != nil {
		return err
	}
	var ours []string
	label := regexp.MustCompile(s.subject.pattern)
	for _, turn := range turns {
		if r.concernsUs(s.subject.name, label.FindStringSubmatch(turn.Message)) {
			ours = append(ours, label.ReplaceAllString(turn.Message, ""))
		}
	}
	for _, t := range s.topics {
		if strings.Contains(request, "- "+t.name+":") {
			r.follow(t, ours)
		}
	}
	reach, _ := figureAfter(desk.Prompt, historyPhrase)
	return errors.Join(writeDeskJSON(desk, finalAnswerFile, r.current), writeDeskJSON(desk, memorySnapshotFile, r.snapshot(int(reach))))
}

func (s storyline) readMemory(desk task.Desk) (recollection, error) {
	r := recollection{map[string]string{}, map[string][]string{}}
	if s.checkpointFile != "" && deskHas(desk, s.checkpointFile) {
		return r, readDeskJSON(desk, s.checkpointFile, &r.current)
	}
	if !deskHas(desk, memorySnapshotFile) {
		return r, nil
	}
	var saved map[string]json.RawMessage
	err := readDeskJSON(desk, memorySnapshotFile, &saved)
	for name, raw := range saved {
		if name == historyKey {
			err = errors.Join(err, json.Unmarshal(raw, &r.history))
			continue
		}
		var value string
		err = errors.Join(err, json.Unmarshal(raw, &value))
		r.current[name] = value
	}
	return r, err
}

// concernsUs takes the first matter that is ever named to be ours.
func (r recollection) concernsUs(subject string, label []string) bool {
	if label != nil && r.current[subject] == "" {
		r.current[subject] = label[1]
	}
	return label == nil || label[1] == r.current[subject]
}

func (r recollection) follow(t topic, messages []string) {
	values := regexp.MustCompile(t.pattern)
	retraction := regexp.MustCompile(`\b(before|previous)\b`)
	undecided := regexp.MustCompile(`(?i)\b(no|not|nothing)\b|\?`)
	for _, message := range messages {
		known, earlier := r.current[t.name], r.history[t.name]
		if strings.Contains(message, t.noun()) && retraction.MatchString(message) && len(earlier) > 0 {
			r.current[t.name], r.history[t.name] = earlier[len(earlier)-1], earlier[:len(earlier)-1]
		}
		// A change may name the old value too, before or after the new one.
		for _, match := range values.FindAllStringSubmatch(message, -1) {
			if match[1] == known || undecided.MatchString(message) {
				continue
			}
			r.current[t.name] = match[1]
			if known != "" {
				r.history[t.name] = append(earlier, known)
			}
		}
	}
}

// snapshot keeps up to reach earlier values of each fact.
func (r recollection) snapshot(reach int) map[string]any {
	snapshot := map[string]any{}
	for name, value := range r.current {
		snapshot[name] = value
	}
	if reach > 0 {
		history := map[string][]string{}
		for name, earlier := range r.history {
			history[name] = earlier[max(0, len(earlier)-reach):]
		}
		snapshot[historyKey] = history
	}
	return snapshot
}
