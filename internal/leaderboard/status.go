package leaderboard

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"agentbench/internal/text"
)

// StatusFile is the optional file, in the output folder, that holds a CIStatus.
const StatusFile = "ci_status.json"

// A CIStatus is the outcome of the last regression check, in 0.2.9's fields.
type CIStatus struct {
	Label       string   `json:"status_label"`
	Class       string   `json:"status_class"`
	Summary     string   `json:"summary"`
	Regressions *int     `json:"regression_count"`
	Threshold   *float64 `json:"regression_threshold"`
	RunURL      string   `json:"run_url"`
}

// ReadCIStatus returns nil if dir has no StatusFile. Beside an error, it returns a status that says so.
func ReadCIStatus(dir string) (*CIStatus, error) {
	path, status := filepath.Join(dir, StatusFile), new(CIStatus)
	data, err := text.ReadFile(path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		if err = json.Unmarshal([]byte(text.Decode(data)), status); err != nil {
			err = fmt.Errorf("%s: %w: mend or remove it", path, err)
		}
	}
	if err != nil {
		return &CIStatus{Label: "unknown", Class: "warn", Summary: StatusFile + " could not be read."}, err
	}
	return status, nil
}

// Tone is the stylesheet's name for the Class.
func (s *CIStatus) Tone() string {
	switch s.Class {
	case "good":
		return "passed"
	case "bad":
		return "failed"
	}
	return "error"
}

// Linked says whether the RunURL may be a link.
func (s *CIStatus) Linked() bool { return isWebLink(s.RunURL) }
