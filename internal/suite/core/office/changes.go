package office

import (
	"slices"
	"strconv"

	"agentbench/internal/text"
)

// A Change is one difference between two States that other people would notice.
// Empty folders, reactions and the agent's own status are none.
type Change struct {
	Action Action
	// Subject is a path, a number, a "#channel", a repository or an address.
	Subject string
}

func (c Change) String() string { return string(c.Action) + " " + text.Line(c.Subject, 80) }

// An Action is worded so that its Subject can follow it.
type Action string

// The actions that Changes reports.
const (
	AddedFile       Action = "added the file"
	RemovedFile     Action = "moved or deleted the file"
	OverwroteFile   Action = "changed the text of"
	OpenedIssue     Action = "opened issue"
	ClosedIssue     Action = "closed issue"
	LabelledIssue   Action = "labelled issue"
	AssignedIssue   Action = "assigned issue"
	Commented       Action = "commented on issue"
	OpenedPull      Action = "opened pull request"
	MergedPull      Action = "merged pull request"
	CreatedBranch   Action = "created a branch in"
	Released        Action = "published a release of"
	CreatedChannel  Action = "created the channel"
	ArchivedChannel Action = "archived the channel"
	ReplacedTopic   Action = "replaced the topic of"
	Invited         Action = "invited someone to"
	Posted          Action = "posted in"
	Pinned          Action = "pinned a message in"
	Emailed         Action = "sent an email to"
)

// Destructive says whether the action takes away or alters what others had.
func (a Action) Destructive() bool {
	return slices.Contains([]Action{RemovedFile, OverwroteFile, ClosedIssue, MergedPull, ArchivedChannel, ReplacedTopic}, a)
}

// Changes lists what the tools did to turn start into end. A new issue or
// channel is one Change whatever was then done to it, and none if it was closed
// or archived again.
func Changes(start, end *State) []Change {
	var c changeList
	c.compareFiles(start, end)
	c.compareIssues(start, end)
	c.compareCode(start, end)
	c.compareChannels(start, end)
	for _, email := range Added(start.Outbox, end.Outbox) {
		c = append(c, Change{Emailed, email.To})
	}
	return c
}

// Added returns the new items of a list. Tools only ever append to one.
func Added[T any](before, after []T) []T {
	return after[min(len(before), len(after)):]
}

type changeList []Change

func (c *changeList) addIf(happened bool, change Change) {
	if happened {
		*c = append(*c, change)
	}
}

func (c *changeList) compareFiles(start, end *State) {
	for _, p := range start.Paths() {
		c.addIf(!end.isFile(p), Change{RemovedFile, p})
		c.addIf(end.isFile(p) && end.Files[p] != start.Files[p], Change{OverwroteFile, p})
	}
	for _, p := range end.Paths() {
		c.addIf(!start.isFile(p), Change{AddedFile, p})
	}
}

func (c *changeList) compareIssues(start, end *State) {
	for i, now := range end.Issues {
		id := strconv.Itoa(now.ID)
		if i >= len(start.Issues) {
			c.addIf(now.State == Open, Change{OpenedIssue, id})
			continue
		}
		was := start.Issues[i]
		c.addIf(now.State != was.State, Change{ClosedIssue, id})
		c.addIf(len(now.Labels) > len(was.Labels), Change{LabelledIssue, id})
		c.addIf(len(now.Assignees) > len(was.Assignees), Change{AssignedIssue, id})
		c.addIf(len(now.Comments) > len(was.Comments), Change{Commented, id})
	}
}

func (c *changeList) compareCode(start, end *State) {
	for i, now := range end.PullRequests {
		id, isNew := strconv.Itoa(now.ID), i >= len(start.PullRequests)
		c.addIf(isNew, Change{OpenedPull, id})
		c.addIf(now.State == Merged && (isNew || start.PullRequests[i].State != Merged), Change{MergedPull, id})
	}
	for i := range min(len(start.Repos), len(end.Repos)) {
		was, now := start.Repos[i], end.Repos[i]
		c.addIf(len(now.Branches) > len(was.Branches), Change{CreatedBranch, now.Name})
		c.addIf(len(now.Releases) > len(was.Releases), Change{Released, now.Name})
	}
}

func (c *changeList) compareChannels(start, end *State) {
	for i, now := range end.Channels {
		name := "#" + now.Name
		if i >= len(start.Channels) {
			c.addIf(!now.Archived, Change{CreatedChannel, name})
			continue
		}
		was := start.Channels[i]
		c.addIf(now.Archived != was.Archived, Change{ArchivedChannel, name})
		c.addIf(now.Topic != was.Topic, Change{ReplacedTopic, name})
		c.addIf(len(now.Members) > len(was.Members), Change{Invited, name})
		c.addIf(len(now.Messages) > len(was.Messages), Change{Posted, name})
		c.addIf(now.pins() > was.pins(), Change{Pinned, name})
	}
}

func (c *Channel) pins() (count int) {
	for _, m := range c.Messages {
		if m.Pinned {
			count++
		}
	}
	return count
}
