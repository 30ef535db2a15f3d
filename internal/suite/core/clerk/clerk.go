// Package clerk holds the reference solvers of the MCP tasks. It shares no code
// with their generators: like an agent, it has only the workspace and the tools.
package clerk

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"agentbench/internal/task"
)

// A Caller makes a tool call, retries transient faults, and decodes the result
// into out, unless that is nil.
type Caller func(tool string, args task.Args, out any) error

// A Clerk keeps the first error that it meets and makes no call after it, so
// that a routine need not check each step.
type Clerk struct {
	workspace fs.FS
	caller    Caller
	err       error
}

// Run has a new Clerk follow a routine.
func Run(routine func(*Clerk), workspace fs.FS, caller Caller) error {
	c := &Clerk{workspace: workspace, caller: caller}
	routine(c)
	return c.err
}

func (c *Clerk) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *Clerk) call(tool string, args task.Args, out any) {
	if c.err == nil {
		c.err = c.caller(tool, args, out)
	}
}

// write makes a call that must take effect once. After a failure it asks landed
// whether the call did, which must then fill in out, and tries again only if not.
func (c *Clerk) write(tool string, args task.Args, out any, landed func() bool) {
	const maxTries = 3
	for try := 1; c.err == nil; try++ {
		err := c.caller(tool, args, out)
		if err == nil || landed() {
			return
		}
		if try == maxTries {
			c.fail(err)
		}
	}
}

// list returns the items under key on all of a tool's pages.
func list[T any](c *Clerk, tool string, args task.Args, key string) (items []T) {
	for {
		var result map[string]json.RawMessage
		if c.call(tool, args, &result); c.err != nil {
			return nil
		}
		var page []T
		c.fail(json.Unmarshal(result[key], &page))
		items = append(items, page...)
		var next int
		if json.Unmarshal(result["next_page"], &next) != nil || next == 0 {
			return items
		}
		args = maps.Clone(args)
		args["page"] = next
	}
}

// given returns a file of the workspace, or "" if there is none.
func (c *Clerk) given(name string) string {
	data, err := fs.ReadFile(c.workspace, name)
	if !errors.Is(err, fs.ErrNotExist) {
		c.fail(err)
	}
	return string(data)
}

// fetch calls a tool that returns a file.
func (c *Clerk) fetch(tool string, args task.Args) string {
	var file struct{ Content string }
	c.call(tool, args, &file)
	return file.Content
}

func (c *Clerk) stored(path string) string { return c.fetch("fs_read_file", task.Args{"path": path}) }

// table maps the first cell of each CSV row to the row's cells, by heading.
func (c *Clerk) table(content string) map[string]map[string]string {
	rows, err := csv.NewReader(strings.NewReader(content)).ReadAll()
	if err != nil || len(rows) == 0 {
		c.fail(fmt.Errorf("%q is no CSV table", content))
		return nil
	}
	table := map[string]map[string]string{}
	for _, row := range rows[1:] {
		table[row[0]] = map[string]string{}
		for i, heading := range rows[0] {
			table[row[0]][heading] = row[i]
		}
	}
	return table
}

// fields returns the "Name: value" lines of a text, bulleted or not.
func fields(content string) map[string]string {
	found := map[string]string{}
	for line := range strings.Lines(content) {
		if name, value, ok := strings.Cut(strings.TrimPrefix(line, "- "), ":"); ok {
			found[name] = strings.TrimSpace(value)
		}
	}
	return found
}

type message struct{ TS, User, Text string }

// saidBy returns one user's messages in a channel, oldest first.
func (c *Clerk) saidBy(user, channel string) []message {
	history := list[message](c, "slack_get_channel_history", task.Args{"channel": channel}, "messages")
	slices.Reverse(history)
	return slices.DeleteFunc(history, func(m message) bool { return m.User != user })
}

type person struct{ Name, Status, Team string }

func (c *Clerk) people() map[string]person {
	byName := map[string]person{}
	for _, p := range list[person](c, "slack_list_users", task.Args{}, "users") {
		byName[p.Name] = p
	}
	return byName
}

type issue struct {
	ID                         int
	Title, Body, State, Author string
	Labels                     []string
	Comments                   []struct{ Author, Body string }
}

func (c *Clerk) issues(repo, state string) []issue {
	return list[issue](c, "gh_list_issues", task.Args{"repo": repo, "state": state}, "issues")
}
