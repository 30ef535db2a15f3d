package tools

import (
	"encoding/json"
	"fmt"

	"agentbench/internal/task"
	"agentbench/internal/text"
)

const (
	maxLogCalls = 10_000
	maxLogBytes = 16 << 20
	logIsFull   = "the tool log is full (its limits are 10,000 calls and 16 MiB), so this call and all later ones are refused"
)

// A callLog holds an attempt's calls. No call runs unless it can be logged.
type callLog struct {
	onCall func(task.ToolCall)
	calls  []task.ToolCall
	bytes  int
}

// record performs a call and logs it. Of the calls that find no room, only the
// first is logged, without its arguments.
func (l *callLog) record(call task.ToolCall, perform step) task.ToolCall {
	if l.full() {
		return ended(call, task.Failed, logIsFull)
	}
	entry := call
	entry.Arguments = storable(call.Arguments)
	if len(l.calls) >= maxLogCalls || l.bytes+encodedSize(entry) > maxLogBytes {
		entry.Tool, entry.Arguments = text.Clip(call.Tool, maxQuoted), task.Args{}
		entry = ended(entry, task.Failed, logIsFull)
	} else {
		done := perform(call)
		done.Arguments = entry.Arguments
		entry = done
	}
	l.add(entry)
	if l.onCall != nil {
		l.onCall(entry)
	}
	return entry
}

func (l *callLog) add(call task.ToolCall) {
	l.calls = append(l.calls, call)
	l.bytes += encodedSize(call)
}

func (l *callLog) full() bool {
	return len(l.calls) > 0 && l.calls[len(l.calls)-1].Error == logIsFull
}

// storable copies args, spelling out the numbers that JSON cannot hold.
func storable(args task.Args) task.Args {
	stored := make(task.Args, len(args))
	for name, value := range args {
		if number, ok := value.(float64); ok && !finite(number) {
			value = fmt.Sprint(number)
		}
		stored[name] = value
	}
	return stored
}

func encodedSize(call task.ToolCall) int {
	encoded, _ := json.Marshal(call) // Arguments are storable and results are JSON already.
	return len(encoded)
}
