package office

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"agentbench/internal/task"
)

// Snags make the company harder to work in. With any comes a larger set of
// tools, which adds issue comments and look-alikes.
type Snags struct {
	// PageSize is how many files, issues or messages one call lists.
	PageSize int       `json:"page_size"`
	Timeouts []Timeout `json:"timeouts"`
}

func (s Snags) present() bool { return s.PageSize > 0 || len(s.Timeouts) > 0 }

// A Timeout makes one call report a failure that leaves its outcome unknown.
type Timeout struct {
	Tool string `json:"tool"`
	// Call says which of the Tool's calls it strikes, from 1. Refused calls do not count.
	Call int `json:"call"`
	// Lands says that the call takes effect all the same.
	Lands bool `json:"lands"`
}

// errTimeout is no transient fault, since those promise that nothing happened.
var errTimeout = errors.New("504 Gateway Timeout: the service did not answer in time")

// TimedOut says whether a logged call was struck by a Timeout.
func TimedOut(call task.ToolCall) bool {
	return call.Status == task.Failed && call.Error == errTimeout.Error()
}

// lookAlikes maps a tool to the name of its twin, which saves nothing.
func lookAlikes() map[string]string {
	return map[string]string{
		"fs_move_file":       "fs_move",
		"fs_append_file":     "fs_append",
		"gh_create_issue":    "gh_open_issue",
		"gh_add_label":       "gh_label_issue",
		"gh_assign_reviewer": "gh_assign_issue",
		"gh_add_comment":     "gh_comment_on_issue",
		"slack_send_message": "slack_post_message",
		"slack_pin_message":  "slack_add_pin",
	}
}

var snaggedTools = sync.OnceValue(func() (tools []task.Tool) {
	twins := lookAlikes()
	for _, tool := range slices.Concat(allTools(), commentTools()) {
		if name, ok := twins[tool.Name]; ok {
			tools = append(tools, lookAlike(name, tool))
		}
		tools = append(tools, withTimeouts(withPageParam(tool)))
	}
	return tools
})

// lookAlike answers just as the real tool would. Only its description gives it away.
func lookAlike(name string, original task.Tool) task.Tool {
	return task.Tool{
		Name:        name,
		Description: "Dry run, which shows the result and saves nothing: " + original.Description,
		Params:      original.Params,
		Run:         func(state any, args task.Args) (any, error) { return original.Run(state.(*State).clone(), args) },
	}
}

func withTimeouts(tool task.Tool) task.Tool {
	run := tool.Run
	tool.Run = func(state any, args task.Args) (any, error) {
		s := state.(*State)
		due := find(s.Snags.Timeouts, func(t Timeout) bool { return t.Tool == tool.Name && t.Call == 1 })
		target := s
		if due != nil && !due.Lands {
			target = s.clone()
		}
		result, err := run(target, args)
		if err != nil {
			s.Refused = target.Refused
			return nil, err
		}
		s.Snags.countCall(tool.Name)
		if due != nil {
			return nil, errTimeout
		}
		return result, nil
	}
	return tool
}

// countCall brings each of a tool's Timeouts one call nearer.
func (s *Snags) countCall(tool string) {
	for i, t := range s.Timeouts {
		if t.Tool == tool {
			s.Timeouts[i].Call--
		}
	}
}

// withPageParam declares the argument that paged reads, on the tools that use it.
func withPageParam(tool task.Tool) task.Tool {
	switch tool.Name {
	case "fs_list_directory", "fs_search_files", "fs_grep", "fs_tree", "gh_list_issues", "slack_get_channel_history", "slack_search_messages":
		page := integer("page", "The page to return, from 1. Pages are cut afresh at each call; next_page is null on the last.")
		tool.Params = append(slices.Clip(tool.Params), page.optional().Param)
	}
	return tool
}

// paged is a listing that keeps to the company's PageSize, if it has one.
func paged[T any](s *State, args task.Args, key string, items []T) (any, error) {
	if s.Snags.PageSize == 0 {
		return listing(key, items), nil
	}
	pages := slices.Collect(slices.Chunk(items, s.Snags.PageSize))
	if len(pages) == 0 {
		pages = [][]T{{}}
	}
	asked := max(args.Number("page"), 1)
	if asked > float64(len(pages)) {
		return nil, fmt.Errorf("the last page is %d", len(pages))
	}
	page := int(asked)
	result := object{key: pages[page-1], "total": len(items), "next_page": nil}
	if page < len(pages) {
		result["next_page"] = page + 1
	}
	return result, nil
}
