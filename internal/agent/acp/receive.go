package acp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentbench/internal/agent"
)

// maxReplyBytes is the longest line that the SDK reads.
const maxReplyBytes = 10 << 20

// A limitError is a message that was refused for its size or depth.
type limitError string

func (e limitError) Error() string { return "the agent sent a message over the " + string(e) }

// receive deals with one line of the agent's stdout.
func (l *link) receive(line []byte, cut bool) {
	if cut {
		l.receiveCut(line)
		return
	}
	m, start, ok := findMessage(line)
	if !ok || l.greeted && len(bytes.TrimSpace(line[:start])) > 0 {
		l.stray(line)
		return
	}
	l.stray(line[:start])
	if line = line[start:]; l.stdin.sent(line) {
		return
	}
	l.greeted = true
	switch {
	case nestsTooDeep(line):
		l.refuse(limitError(fmt.Sprintf("nesting limit of %d levels", maxNesting)), m.ID != nil)
	case m.Method == "":
		l.receiveReply(m)
	case m.ID != nil:
		l.answer(m)
	case m.Method == sdk.ClientMethodSessionUpdate:
		l.transcript.apply(decodeLoosely[struct{ Update update }](m.Params).Update)
	}
}

// receiveCut judges a line by its start, since that cannot be parsed.
func (l *link) receiveCut(start []byte) {
	head := start[:1024]
	isMessage := bytes.Contains(head, []byte(`"jsonrpc"`))
	if !isMessage {
		l.stray([]byte(clip(string(start[:maxFieldBytes+1]), maxFieldBytes)))
	}
	isUpdate := bytes.Contains(head, []byte(`"`+sdk.ClientMethodSessionUpdate+`"`))
	l.refuse(limitError(fmt.Sprintf("size limit of %d MiB", maxLineBytes>>20)), isMessage && !isUpdate)
}

func (l *link) stray(line []byte) {
	if len(bytes.TrimSpace(line)) > 0 {
		fmt.Fprintf(l.job.Stdout, "%s\n", line)
	}
}

// refuse skips a message. If one side is waiting on it, the talk is over.
func (l *link) refuse(err limitError, awaited bool) {
	if !awaited {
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
		l.refuse(limitError(fmt.Sprintf("size limit of %d MiB for a reply", maxReplyBytes>>20)), true)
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
