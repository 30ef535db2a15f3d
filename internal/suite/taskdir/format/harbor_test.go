package format

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentbench/internal/testenv"
)

// A harborStep is what the real Harbor makes of a step.
type harborStep struct {
	Prompt, VerifierContext string
	VerifierSeconds         float64
	HoldsTests              bool
}

func TestAgainstRealHarbor(t *testing.T) {
	dir := t.TempDir()
	testenv.HarborPython(t, "testdata/scaffold.py", dir)
	var want struct {
		Tasks    map[string][]harborStep
		Settings []string
	}
	data, err := os.ReadFile(filepath.Join(dir, "harbor.json"))
	must(t, err)
	must(t, json.Unmarshal(data, &want))

	folders, err := Discover(dir, nil, nil)
	must(t, err)
	same(t, len(folders), len(want.Tasks))
	for _, folder := range folders {
		f, err := Read(folder)
		must(t, err)
		wantLines(t, f.Warnings)
		var got []harborStep
		for _, s := range f.Steps {
			step := harborStep{Prompt: s.Prompt, VerifierSeconds: s.Verifier.Timeout.Seconds(), HoldsTests: s.Verifier.Sources == nil}
			if s.Verifier.Separate != nil {
				step.VerifierContext = s.Verifier.Separate.Recipe.Context
			}
			got = append(got, step)
		}
		same(t, got, want.Tasks[f.Name])
	}

	for _, setting := range want.Settings {
		f, err := Read(harbor(setting).write(t))
		if said := fmt.Sprint(f, err); strings.Contains(said, "unknown key") || strings.Contains(said, "correct the TOML") {
			t.Errorf("Harbor knows %s: %s", setting, said)
		}
	}
	t.Logf("%d tasks and %d keys", len(folders), len(want.Settings))
}
