package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"agentbench/internal/task"
)

// maxAnswerBytes is the most that a judge reads of one workspace file.
const maxAnswerBytes = 1 << 20

// Stored is an episode's evidence on disk. Judges read nothing else, so a
// stored episode can be judged again.
type Stored struct {
	run   *Run
	entry Entry
}

// Stored gives access to an entry's evidence.
func (r *Run) Stored(e Entry) Stored { return Stored{r, e} }

// Read returns one of the episode's files, or nil if its Record lists none of that name.
func (s Stored) Read(name string) ([]byte, error) {
	switch s.entry.Record.Evidence[name] {
	case "", emptyDigest:
		return nil, nil
	}
	return readRegular(s.run.Path(s.entry.Episode, name), maxJSONBytes)
}

const emptyDigest = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

// Evidence assembles what a judge gets. The workspace began as initial.
func (s Stored) Evidence(initial task.Files) (task.Evidence, error) {
	w := workspace(s)
	ev := task.Evidence{Workspace: w, Changed: w.changedFrom(initial)}
	log, logErr := s.Read(ToolLogFile)
	if log != nil {
		logErr = json.Unmarshal(log, &ev.ToolLog)
	}
	state, stateErr := s.Read(ToolStateFile)
	message, messageErr := s.Read(FinalMessageFile)
	ev.ToolState, ev.FinalMessage = state, string(message)
	return ev, errors.Join(logErr, stateErr, messageErr)
}

// workspace implements task.Workspace from the Record's own lists, so a file
// that was put there later is not seen.
type workspace Stored

func (w workspace) digest(name string) string {
	return w.entry.Record.Evidence[WorkspaceDir+"/"+name]
}

func (w workspace) ReadFile(name string) ([]byte, error) {
	if reason, omitted := w.entry.Record.Omitted[name]; omitted {
		return nil, fmt.Errorf("%w: %s is a %s, not a regular file", task.ErrMalformed, name, reason)
	}
	if w.digest(name) == "" || !fs.ValidPath(name) {
		if slices.ContainsFunc(w.Names(), func(other string) bool { return strings.HasPrefix(other, name+"/") }) {
			return nil, fmt.Errorf("%w: %s is a folder", task.ErrMalformed, name)
		}
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	data, err := readRegular(w.run.Path(w.entry.Episode, path.Join(WorkspaceDir, name)), maxAnswerBytes)
	switch {
	case errors.Is(err, errTooLarge):
		return nil, fmt.Errorf("%w: %s is larger than 1 MiB", task.ErrMalformed, name)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the stored copy of %s is gone", name)
	}
	return data, err
}

func (w workspace) Names() []string {
	names := slices.Collect(maps.Keys(w.entry.Record.Omitted))
	for stored := range w.entry.Record.Evidence {
		if name, ok := strings.CutPrefix(stored, WorkspaceDir+"/"); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (w workspace) changedFrom(initial task.Files) []string {
	var changed []string
	for name, content := range initial {
		if w.digest(name) != Digest([]byte(content)) {
			changed = append(changed, name)
		}
	}
	for _, name := range w.Names() {
		_, given := initial[name]
		if isCache := strings.HasSuffix(name, ".pyc") || strings.Contains("/"+name, "/__pycache__/"); !given && !isCache {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}
