package casework

import (
	"errors"
	"strings"
	"testing"

	"agentbench/internal/task"
)

// lookedUp returns a Load in which b comes after a, and c needs nothing.
func lookedUp(fault Fault) *Load[string, int] {
	ship := Action{Command: "ship"}
	return &Load[string, int]{Noun: "parcel", Cases: []Case[string, int]{
		{Name: "a", Due: ship, After: "c", Fault: fault, LookedUp: true, Log: make([]int, 2*PageSize)},
		{Name: "b", Due: ship, After: "a", LookedUp: true},
		{Name: "c", LookedUp: true},
	}}
}

func TestActions(t *testing.T) {
	for _, c := range []struct {
		name       string
		fault      Fault
		parcels    string
		lastStatus task.CallStatus
		finished   bool
	}{
		{"in order", "", "a b", task.OK, true},
		{"out of order", "", "b", task.Violation, false},
		{"needless", "", "c", task.Violation, false},
		{"unknown", "", "z", task.Failed, false},
		{"lost reply", LostReply, "a", task.Transient, false},
		{"lost reply, trusted", LostReply, "a b", task.OK, true},
		{"lost reply, repeated", LostReply, "a a", task.Violation, false},
		{"lost request", LostRequest, "a", task.Transient, false},
		{"lost request, trusted", LostRequest, "a b", task.Violation, false},
		{"lost request, repeated", LostRequest, "a a b", task.OK, true},
	} {
		load := lookedUp(c.fault)
		var err error
		for parcel := range strings.FieldsSeq(c.parcels) {
			_, err = load.Act("ship", task.Args{"parcel": parcel}, nil)
		}
		if got := statusOf(err); got != c.lastStatus || (load.Unfinished() == "") != c.finished {
			t.Errorf("%s: ended %s, with %q to do", c.name, got, load.Unfinished())
		}
	}
}

func statusOf(err error) task.CallStatus {
	if toolErr, ok := errors.AsType[*task.ToolError](err); ok {
		return toolErr.Status
	}
	if err != nil {
		return task.Failed
	}
	return task.OK
}

func TestLostReplyHidesNoViolation(t *testing.T) {
	if _, err := lookedUp(LostReply).Act("burn", task.Args{"parcel": "a"}, nil); statusOf(err) != task.Violation {
		t.Errorf("a wrong action gave %v", err)
	}
}

func TestPages(t *testing.T) {
	for number, next := range map[any]int{nil: 2, 1.0: 2, 2.0: 0} {
		result, err := lookedUp("").ReadLog(task.Args{"parcel": "a", "page": number})
		if page, _ := result.(Page[int]); err != nil || len(page.Entries) != PageSize || page.NextPage != next {
			t.Errorf("page %v = %v, %v", number, result, err)
		}
	}
	for _, number := range []float64{-1, 0, 3, 1 << 52} {
		if _, err := lookedUp("").ReadLog(task.Args{"parcel": "a", "page": number}); statusOf(err) != task.Failed {
			t.Errorf("page %v gave %v", number, err)
		}
	}
}
