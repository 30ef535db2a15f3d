package core

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentbench/internal/task"
)

// The reference solvers reach their workspace through these.

func deskHas(desk task.Desk, name string) bool {
	_, err := os.Stat(filepath.Join(desk.Workspace, name))
	return err == nil
}

func readDeskFile(desk task.Desk, name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(desk.Workspace, name))
	return string(data), err
}

func writeDeskFile(desk task.Desk, name, content string) error {
	return os.WriteFile(filepath.Join(desk.Workspace, name), []byte(content), 0o644)
}

func readDeskJSON(desk task.Desk, name string, into any) error {
	content, err := readDeskFile(desk, name)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(content), into)
}

// readDeskFigure returns the number that follows a phrase in a file.
func readDeskFigure(desk task.Desk, name, phrase string) (float64, error) {
	content, err := readDeskFile(desk, name)
	if err != nil {
		return 0, err
	}
	figure, ok := figureAfter(content, phrase)
	if !ok {
		return 0, fmt.Errorf("%s has no number after %q", name, phrase)
	}
	return figure, nil
}

func figureAfter(content, phrase string) (figure float64, ok bool) {
	_, rest, _ := strings.Cut(content, phrase)
	_, err := fmt.Sscan(rest, &figure)
	return figure, err == nil
}

func writeDeskJSON(desk task.Desk, name string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return writeDeskFile(desk, name, string(data)+"\n")
}
