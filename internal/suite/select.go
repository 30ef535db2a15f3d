package suite

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"agentbench/internal/text"
)

// Select returns, in suite order, the entries whose ids match any of the
// patterns, which are exact ids or globs. With no pattern it returns them all.
func (s *Suite) Select(patterns []string) ([]Entry, error) {
	if len(patterns) == 0 {
		return slices.Clone(s.Entries), nil
	}
	ids := make([]string, len(s.Entries))
	for i, e := range s.Entries {
		ids[i] = e.Info.ID
	}
	chosen := map[string]bool{}
	for _, pattern := range patterns {
		matches, err := matching(pattern, ids)
		if err != nil {
			return nil, err
		}
		for _, id := range matches {
			chosen[id] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Entries), func(e Entry) bool { return !chosen[e.Info.ID] }), nil
}

func matching(pattern string, ids []string) (matches []string, err error) {
	if slices.Contains(ids, pattern) {
		return []string{pattern}, nil
	}
	// An id is not a path, so a star should match a slash too.
	unslash := strings.NewReplacer("/", "\x00").Replace
	for _, id := range ids {
		ok, err := path.Match(unslash(pattern), unslash(id))
		if err != nil {
			return nil, fmt.Errorf("task pattern %s is not a valid glob; close each [ with a ]", quote(pattern))
		}
		if ok {
			matches = append(matches, id)
		}
	}
	if len(matches) == 0 {
		nearest, _ := text.Nearest(strings.Trim(pattern, "*"), ids)
		return nil, fmt.Errorf("no task matches %s; the nearest is %q", quote(pattern), nearest)
	}
	return matches, nil
}
