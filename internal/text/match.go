package text

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// MatchTasks returns the ids that pattern, an exact id or a glob, matches. None is an error.
func MatchTasks(pattern string, ids []string) (matches []string, err error) {
	if slices.Contains(ids, pattern) {
		return []string{pattern}, nil
	}
	// An id is not a path, so a star should match a slash too.
	unslash := strings.NewReplacer("/", "\x00").Replace
	for _, id := range ids {
		ok, err := path.Match(strings.ReplaceAll(unslash(pattern), "[!", "[^"), unslash(id))
		if err != nil {
			return nil, fmt.Errorf("task pattern %q is not a valid glob; close each [ with a ]", Clip(pattern, 80))
		}
		if ok {
			matches = append(matches, id)
		}
	}
	if len(matches) == 0 {
		nearest, _ := Nearest(strings.Trim(pattern, "*"), ids)
		return nil, fmt.Errorf("no task matches %q; the nearest is %q", Clip(pattern, 80), nearest)
	}
	return matches, nil
}
