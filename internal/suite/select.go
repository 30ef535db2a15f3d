package suite

import (
	"slices"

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
		matches, err := text.MatchTasks(pattern, ids)
		if err != nil {
			return nil, err
		}
		for _, id := range matches {
			chosen[id] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Entries), func(e Entry) bool { return !chosen[e.Info.ID] }), nil
}
