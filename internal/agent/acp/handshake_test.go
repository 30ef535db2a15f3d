package acp

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"agentbench/internal/agent"
	"agentbench/internal/agent/manifest"
	"agentbench/internal/sandbox"
)

var gateway = agent.Model{Name: "m/1", Alias: "benchflow-m-1", Protocol: "openai-completions", URL: "http://127.0.0.1:1/t", Token: "token"}

func TestHandshake(t *testing.T) {
	play(t, "says who we are, and offers no files or terminal", func(t *testing.T) {
		r := (&trial{opts: Options{Version: "1.2"}}).run(t, func(p *peer) {
			p.expect("initialize", `"protocolVersion":1`, `"name":"agentbench"`, `"version":"1.2"`, `"clientCapabilities":{`)
			same(t, "a capability is claimed", strings.Contains(p.line, "true"), false)
			p.reply(`{"protocolVersion":1}`)
			p.expect("session/new", `"cwd":"/run/workspace"`, `"mcpServers":[]`)
			p.reply(`{"sessionId":"s"}`)
			p.expect("session/prompt", `"sessionId":"s"`, `"type":"text"`, `"text":"Do it."`)
			p.end()
		})
		r.wantEnding(t, agent.Ending{})
		same(t, "stderr", r.stderr.String(), "")
	})
	play(t, "another version only warns", func(t *testing.T) {
		r := new(trial).run(t, func(p *peer) {
			p.expect("initialize")
			p.reply(`{"protocolVersion":2,"agentCapabilities":"all"}`)
			p.expect("session/new")
			p.reply(`{"sessionId":"s","configOptions":7}`)
			p.expect("session/prompt")
			p.end()
		})
		r.wantEnding(t, agent.Ending{})
		contains(t, "stderr", r.stderr.String(), `warning: the agent's ACP version is "2"`)
	})
	for capabilities, parts := range map[string][]string{
		`{"http":true}`: {`"type":"http"`, `"url":"http://127.0.0.1:1/mcp"`, `"headers":[]`},
		`{"sse":true}`:  {`"command":"python3"`, `"args":["/run/acp/mcp_server.py"]`, `"env":[]`},
	} {
		play(t, "tools for "+capabilities, func(t *testing.T) {
			r := (&trial{job: agent.Job{ToolsURL: "http://127.0.0.1:1/mcp"}}).run(t, func(p *peer) {
				p.expect("initialize")
				p.reply(`{"protocolVersion":1,"agentCapabilities":{"mcpCapabilities":` + capabilities + `}}`)
				p.expect("session/new", parts...)
				same(t, "the server has a type", strings.Contains(p.line, `"type"`), strings.Contains(capabilities, "http"))
			})
			if !slices.ContainsFunc(r.sandbox.files, func(f sandbox.File) bool { return f.Path == "acp/mcp_server.py" && len(f.Data) > 0 }) {
				t.Error("the relay was not staged")
			}
		})
	}
}

func TestFailureBeforeThePrompt(t *testing.T) {
	refuseSession := func(failure string) func(*peer) {
		return func(p *peer) {
			p.expect("initialize")
			p.reply(`{"protocolVersion":1}`)
			p.expect("session/new")
			p.fail(failure)
		}
	}
	for want, script := range map[string]func(*peer){
		"exited with code 3 before it answered initialize; see agent_stderr.txt": func(p *peer) { p.exitCode = 3 },
		"install the program":                    func(p *peer) { p.exitCode = 127 },
		"did not answer initialize within 1m0s":  (*peer).hang,
		"did not answer session/new within 1m0s": func(p *peer) { p.read(); time.Sleep(59 * time.Second); p.id = "1"; p.reply("{}"); p.hang() },
		"has no sessionId":                       func(p *peer) { p.expect("initialize"); p.reply("{}"); p.expect("session/new"); p.reply("null") },
		"requires authentication (Log in)":       refuseSession(`{"code":-32000,"message":"Log in"}`),
		`session/new (Oops: {"why":"no disk"})`:  refuseSession(`{"code":-32603,"message":"Oops","data":{"why":"no disk"}}`),
		`session/new ("just text")`:              refuseSession(`"just text"`),
	} {
		play(t, want, func(t *testing.T) { new(trial).run(t, script).wantCannotStart(t, want) })
	}
	play(t, "a question without a newline is kept", func(t *testing.T) {
		r := (&trial{opts: Options{HandshakeTimeout: time.Second}}).run(t, func(p *peer) {
			_, _ = p.stdout.Write([]byte("Password: "))
			p.hang()
		})
		r.wantCannotStart(t, "within 1s")
		same(t, "stdout", r.stdout.String(), "Password: \n")
	})
	play(t, "the deadline is no fault of the set-up", func(t *testing.T) {
		r := (&trial{deadline: time.Second}).run(t, (*peer).hang)
		if !errors.Is(r.err, context.DeadlineExceeded) || errors.Is(r.err, sandbox.ErrCannotStart) {
			t.Errorf("err = %v", r.err)
		}
	})
}

func TestLaunch(t *testing.T) {
	const script = "cd /x && exec agent \"$A\""
	for shell, noBash := range map[string]bool{"bash": false, "sh": true} {
		play(t, shell, func(t *testing.T) {
			r := &trial{manifest: manifest.Manifest{LaunchCmd: script}, sandbox: scriptedSandbox{noBash: noBash}}
			cmd := r.run(t, func(*peer) {}).sandbox.peer.cmd
			same(t, "the command", strings.Join(cmd.Args, "|"), shell+"|-c|"+script)
			same(t, "its folder", cmd.Dir, "/run/workspace")
		})
	}
	mapping := manifest.Manifest{EnvMapping: map[string]string{
		"BENCHFLOW_PROVIDER_API_KEY": "KEY", modelVariable: "MODEL", "A": "PINNED", "B": "FREE", "BLANK": "KEPT",
	}}
	inherited := []string{"A=a", "B=b", "BLANK= ", "KEY=mine", "PINNED=mine", "FREE=old", "KEPT=old", "PATH=/bin", "CLAUDE_CODE_MAX_OUTPUT_TOKENS=5"}
	for name, tc := range map[string]struct {
		model *agent.Model
		want  string
	}{
		"gateway": {&gateway, "KEY=token MODEL=benchflow-m-1 BENCHFLOW_PROVIDER_API_KEY=token"},
		"login":   {nil, "KEY=mine MODEL=opus"},
	} {
		play(t, "environment with "+name, func(t *testing.T) {
			r := &trial{manifest: mapping, opts: Options{Model: "anthropic/opus", Pinned: []string{"KEY", "PINNED"}}, job: agent.Job{Env: inherited, Model: tc.model}}
			env := agent.Environ(r.run(t, func(*peer) {}).sandbox.peer.cmd.Env)
			for entry := range strings.FieldsSeq(tc.want + " PINNED=mine FREE=b B=b KEPT=old CLAUDE_CODE_MAX_OUTPUT_TOKENS=5 CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1") {
				name, value, _ := strings.Cut(entry, "=")
				same(t, name, env.Get(name), value)
			}
			contains(t, "PATH", env.Get("PATH"), "/bin", "/run/bin")
		})
	}
}
