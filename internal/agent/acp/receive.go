package acp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentbench/internal/agent"
	"agentbench/internal/jsonfmt"
)

// maxReplyBytes is the longest line that the SDK reads.
const maxReplyBytes = 10 << 20

// A limitError is a message that was refused for its size or depth.
type limitError string

func (e limitError) Error() string { return "the agent sent a message over the " + string(e) }

// receive deals with one line of the agent's stdout.
func (l *link) receive(line []byte, cut bool) {
	switch {
	case !bytes.Contains(line, []byte(`"jsonrpc"`)):
		l.stray(line)
		if cut {
			l.complain(fmt.Sprintf("a line of the agent's stdout was cut at the size limit of %d MiB", maxLineBytes>>20))
		}
	case cut:
		l.refuse(line, limitError(fmt.Sprintf("size limit of %d MiB", maxLineBytes>>20)))
	case jsonfmt.Nesting(line) > jsonfmt.MaxNesting:
		l.refuse(line, limitError(fmt.Sprintf("nesting limit of %d levels", jsonfmt.MaxNesting)))
	default:
		if m, ok := l.extract(line); ok {
			l.dispatch(m)
		}
	}
}

// extract returns the agent's message, if the line has one, and passes on the
// rest. Until the first message, a shell's prompt may begin the line.
func (l *link) extract(line []byte) (message, bool) {
	m, start, ok := findMessage(line)
	if !ok || l.greeted && len(bytes.TrimSpace(line[:start])) > 0 {
		l.stray(line)
		return m, false
	}
	l.stray(line[:start])
	if l.stdin.sent(line[start:]) {
		return m, false
	}
	l.greeted = true
	return m, true
}

func (l *link) dispatch(m message) {
	switch {
	case m.Method == "":
		l.receiveReply(m)
	case m.ID != nil:
		l.answer(m)
	case m.Method == sdk.ClientMethodSessionUpdate:
		l.transcript.apply(decodeLoosely[struct{ Update update }](m.Params).Update)
	}
}

func (l *link) stray(line []byte) {
	if len(bytes.TrimSpace(line)) > 0 {
		_, _ = l.job.Stdout.Write(append(slices.Clip(line), '\n'))
	}
}

// refuse skips an update. One side would wait for ever on any other message,
// so that ends the talk.
func (l *link) refuse(line []byte, err limitError) {
	if bytes.Contains(line, []byte(`"`+sdk.ClientMethodSessionUpdate+`"`)) {
		l.complain(err.Error() + ", which was skipped")
		return
	}
	select {
	case l.refused <- err:
	default:
	}
}

// complain puts a remark of ours on the agent's stderr and in its timeline.
func (l *link) complain(remark string) {
	fmt.Fprintf(l.job.Stderr, "agentbench: %s\n", remark)
	l.transcript.remark(agent.Step{Type: "error", Content: remark})
}

func (l *link) receiveReply(m message) {
	if m.Error != nil {
		m.Error = wellFormedError(m.Error)
	}
	line := encode(m)
	if len(line) >= maxReplyBytes {
		l.refuse(nil, limitError(fmt.Sprintf("size limit of %d MiB for a reply", maxReplyBytes>>20)))
		return
	}
	l.replied.Store(true)
	_, _ = l.replies.Write(line) // It fails once nobody is waiting.
}

// answer refuses everything but permission: the agent has its own files and
// shell, and an empty success would tell it that we had acted.
func (l *link) answer(request message) {
	response := message{Version: request.Version, ID: request.ID}
	if request.Method == sdk.ClientMethodSessionRequestPermission {
		response.Result = encode(sdk.RequestPermissionResponse{Outcome: l.permit(request.Params)})
	} else {
		response.Error = encode(sdk.NewMethodNotFound(request.Method))
	}
	_, _ = l.stdin.Write(encode(response)) // It fails once we have hung up.
}

type permissionOption struct{ OptionID, Kind string }

// permit grants as much as the agent offers to take. The sandbox is the limit.
func (l *link) permit(params json.RawMessage) sdk.RequestPermissionOutcome {
	request := decodeLoosely[struct {
		ToolCall update
		Options  []permissionOption
	}](params)
	l.transcript.describeCall(request.ToolCall)
	if l.cancelled.Load() || len(request.Options) == 0 {
		return sdk.NewRequestPermissionOutcomeCancelled()
	}
	widest := slices.MaxFunc(request.Options, func(a, b permissionOption) int { return cmp.Compare(a.breadth(), b.breadth()) })
	return sdk.NewRequestPermissionOutcomeSelected(sdk.PermissionOptionId(widest.OptionID))
}

func (o permissionOption) breadth() int {
	switch {
	case o.OptionID == "bypassPermissions":
		return 3
	case o.Kind == string(sdk.PermissionOptionKindAllowAlways):
		return 2
	case o.Kind == string(sdk.PermissionOptionKindAllowOnce):
		return 1
	}
	return 0
}
