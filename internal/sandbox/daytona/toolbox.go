package daytona

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

const sessionName = "agentbench"

// A toolbox is the service that Daytona runs inside one machine.
type toolbox struct{ endpoint }

func (a api) toolbox(machine status) (toolbox, error) {
	proxy, err := a.named(machine.ToolboxProxy)
	if err != nil {
		return toolbox{}, err
	}
	tools := toolbox(a)
	tools.base = proxy.JoinPath(url.PathEscape(machine.ID))
	return tools, nil
}

func (t toolbox) upload(ctx context.Context, path string, open func() (io.ReadCloser, int64, error)) error {
	return t.do(ctx, call{method: http.MethodPost, path: "files/upload-v2", query: url.Values{"path": {path}}, upload: open})
}

// execute returns the output of script, which must be safe to run twice.
func (t toolbox) execute(ctx context.Context, script string) (string, error) {
	var ran struct {
		ExitCode int    `json:"exitCode"`
		Output   string `json:"result"`
	}
	body := map[string]any{"command": script, "timeout": int(callTimeout / time.Second)}
	if err := t.do(ctx, call{method: http.MethodPost, path: "process/execute", body: body, answer: &ran}); err != nil {
		return "", err
	}
	if ran.ExitCode != 0 {
		return "", fmt.Errorf("daytona: %s: exit code %d: %s", script, ran.ExitCode, t.quote(ran.Output))
	}
	return ran.Output, nil
}

// begin starts script in a new session, and returns the path of that command.
func (t toolbox) begin(ctx context.Context, script string) (string, error) {
	const session = "process/session/" + sessionName
	err := t.do(ctx, call{method: http.MethodPost, path: "process/session", body: map[string]any{"sessionId": sessionName}})
	if err != nil && statusOf(err) != http.StatusConflict { // A conflict follows an answer that was lost.
		return "", err
	}
	var begun struct {
		ID string `json:"cmdId"`
	}
	body := map[string]any{"command": script, "runAsync": true, "suppressInputEcho": true}
	err = t.do(ctx, call{method: http.MethodPost, path: session + "/exec", body: body, answer: &begun, once: true})
	return session + "/command/" + url.PathEscape(begun.ID), err
}

// exitCode returns nil while command runs.
func (t toolbox) exitCode(ctx context.Context, command string) (*int, error) {
	var state struct {
		ExitCode *int `json:"exitCode"`
	}
	err := t.do(ctx, call{method: http.MethodGet, path: command, answer: &state})
	return state.ExitCode, err
}

// send gives command whole lines of text.
func (t toolbox) send(ctx context.Context, command string, lines []byte) error {
	return t.do(ctx, call{method: http.MethodPost, path: command + "/input", body: map[string]any{"data": string(lines)}, once: true})
}
