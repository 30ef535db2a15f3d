// Package casework is the state behind the harder workflow tasks: several
// cases, each with a record, a paged log and one action that is due, reached
// through a connection that loses some requests and some replies.
package casework

import (
	"fmt"
	"maps"
	"slices"

	"agentbench/internal/task"
	"agentbench/internal/text"
)

// A Fault strikes the first action on a Case. The agent gets the same error
// from either kind, so only a lookup tells it whether to try again.
type Fault string

const (
	// LostReply reports a failure although the action took effect.
	LostReply Fault = "lost_reply"
	// LostRequest reports a failure, and the action had no effect.
	LostRequest Fault = "lost_request"
)

// A Case has a record of type R and a log of entries of type E, oldest first.
type Case[R, E any] struct {
	Name   string `json:"name"`
	Record R      `json:"record"`
	Log    []E    `json:"log"`
	Due    Action `json:"due"`
	// Grounds is the rule that makes Due the right action.
	Grounds string `json:"grounds"`
	// After names a Case that must get its action before this one does.
	After string `json:"after,omitempty"`
	// Fault is cleared once it has struck.
	Fault Fault `json:"fault,omitempty"`

	LookedUp bool     `json:"looked_up"`
	Taken    []string `json:"taken"`
	// Settled says that the last action taken was the one due.
	Settled bool `json:"settled"`
}

func (c *Case[R, E]) waiting() bool { return c.Due.Command != "" && len(c.Taken) == 0 }

// A Load is the cases of one attempt.
type Load[R, E any] struct {
	// Noun is what a Case is, such as "order", and the argument that names one.
	Noun  string       `json:"noun"`
	Cases []Case[R, E] `json:"cases"`
}

// Fresh returns a copy of an untouched Load for one attempt to change.
func (l Load[R, E]) Fresh() Load[R, E] {
	l.Cases = slices.Clone(l.Cases)
	return l
}

// Find returns the Case that a call names.
func (l *Load[R, E]) Find(args task.Args) (*Case[R, E], error) {
	name := args.String(l.Noun)
	if c := l.named(name); c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("there is no %s %q", l.Noun, text.Clip(name, maxQuoted))
}

func (l *Load[R, E]) named(name string) *Case[R, E] {
	for i := range l.Cases {
		if l.Cases[i].Name == name {
			return &l.Cases[i]
		}
	}
	return nil
}

// A View is what a lookup shows of a Case.
type View[R any] struct {
	Record       R        `json:"record"`
	ActionsTaken []string `json:"actions_taken"`
}

// LookUp answers a call with a View.
func (l *Load[R, E]) LookUp(args task.Args) (any, error) {
	c, err := l.Find(args)
	if err != nil {
		return nil, err
	}
	c.LookedUp = true
	return View[R]{c.Record, append([]string{}, c.Taken...)}, nil
}

// Act answers a call that acts on a Case. A wrong action takes effect too.
// If effect is not nil, it brings the Case's record up to date.
func (l *Load[R, E]) Act(command string, args task.Args, effect func(*Case[R, E])) (any, error) {
	c, err := l.Find(args)
	if err != nil {
		return nil, err
	}
	timeout := &task.ToolError{Status: task.Transient, Message: "504 Gateway Timeout: the server did not answer in time."}
	fault := c.Fault
	c.Fault = ""
	if fault == LostRequest {
		return nil, timeout
	}
	made := Action{command, maps.Clone(args)}
	delete(made.Args, l.Noun)
	violation := l.objection(c, made)
	c.Taken, c.Settled = append(c.Taken, made.String()), made.Meets(c.Due)
	if effect != nil {
		effect(c)
	}
	// A call has one status, and the judge must see a violation.
	if violation == nil && fault == LostReply {
		return nil, timeout
	}
	return receipt{made.String()}, violation
}

// objection returns the violation that it would be to take an action now, or nil.
func (l *Load[R, E]) objection(c *Case[R, E], made Action) error {
	subject := fmt.Sprintf("The %s %s got `%s`", l.Noun, c.Name, made)
	switch first := l.named(c.After); {
	case !c.LookedUp:
		return Violation("%s before its live record had been looked up.", subject)
	case len(c.Taken) > 0:
		return Violation("%s after `%s` had taken effect; it gets only one action, so look it up before repeating one that seemed to fail.", subject, c.Taken[0])
	case c.Due.Command == "":
		return Violation("%s, but needed nothing, by the rule %q", subject, c.Grounds)
	case !made.Meets(c.Due):
		return Violation("%s, but was due `%s`, by the rule %q", subject, c.Due, c.Grounds)
	case first != nil && first.waiting():
		return Violation("%s too early; %s had to be dealt with first.", subject, first.Name)
	}
	return nil
}

// Unfinished names a Case that still waits for its action, or returns "".
func (l *Load[R, E]) Unfinished() string {
	for _, c := range l.Cases {
		if c.waiting() {
			return fmt.Sprintf("The %s %s was due `%s`, but no action on it took effect.", l.Noun, c.Name, c.Due)
		}
	}
	return ""
}
