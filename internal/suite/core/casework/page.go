package casework

import (
	"fmt"

	"agentbench/internal/task"
)

// PageSize is the most entries that a Page holds.
const PageSize = 6

// A Page is part of a Case's log. The last one has no NextPage.
type Page[E any] struct {
	Entries  []E `json:"entries"`
	NextPage int `json:"next_page,omitempty"`
}

// PageParam is the argument by which ReadLog picks a Page.
func PageParam() task.Param {
	return task.Param{Name: "page", Type: task.Integer, Optional: true, Description: "The page to show; 1 if left out."}
}

// ReadLog answers a call with a Page.
func (l *Load[R, E]) ReadLog(args task.Args) (any, error) {
	c, err := l.Find(args)
	if err != nil {
		return nil, err
	}
	number, last := 1, (len(c.Log)+PageSize-1)/PageSize
	if args["page"] != nil {
		number = args.Int("page")
	}
	if number < 1 || number > last {
		return nil, fmt.Errorf("there is no page %d; the pages run from 1 to %d", number, last)
	}
	rest := c.Log[(number-1)*PageSize:]
	if number == last {
		return Page[E]{Entries: rest}, nil
	}
	return Page[E]{rest[:PageSize], number + 1}, nil
}
