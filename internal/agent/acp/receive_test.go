package acp

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"agentbench/internal/agent"
	"agentbench/internal/jsonfmt"
)

func TestNoise(t *testing.T) {
	play(t, "what is no message is stray", func(t *testing.T) {
		noise := []string{
			"Welcome!", `{"level":"info","id":3,"result":"ok"}`, `{"jsonrpc":"1.0","id":3,"result":{}}`, `{"jsonrpc":"2.0","id":3}`,
			`{"jsonrpc":"2.0","id":3,"result":{},"error":{"code":1}}`, `{"jsonrpc":"2.0","id":null,"error":{"code":-32700}}`,
			`[{"jsonrpc":"2.0","id":3,"result":{}}]`, `sent {"jsonrpc":"2.0","id":3,"result":{}}`, "\xff\x00{", strings.Repeat("[", 300),
		}
		r := new(trial).run(t, func(p *peer) {
			p.begin()
			for _, line := range noise {
				p.print(line + "\n")
			}
			time.Sleep(time.Minute)
			p.say("Done.")
			p.end()
		})
		same(t, "stdout", r.stdout.String(), strings.Join(noise, "\n")+"\n")
		same(t, "the final message", r.final.String(), "Done.")
	})
	play(t, "a terminal", func(t *testing.T) {
		const prompt = "\x1b[?2004h${USER}@box:~$ "
		r := new(trial).run(t, func(p *peer) {
			echo := func() { p.print(strings.TrimSpace(p.line) + "\r") }
			p.expect("initialize")
			echo()
			p.print(prompt + `{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":1}}` + "\r")
			p.expect("session/new")
			echo()
			p.reply(`{"sessionId":"s"}`)
			p.expect("session/prompt")
			echo()
			p.ask(p.id, "fs/read_text_file", "{}")
			echo()
			time.Sleep(time.Minute)
			p.end()
		})
		r.wantEnding(t, agent.Ending{})
		same(t, "stdout", r.stdout.String(), prompt+"\n")
	})
	play(t, "a byte order mark, a null error and no last newline", func(t *testing.T) {
		new(trial).run(t, func(p *peer) {
			_, _ = io.WriteString(p.stdout, "\uFEFF")
			p.begin()
			for _, b := range []byte(`{"jsonrpc":"2.0","id":3,"result":{},"error":null}`) {
				_, _ = p.stdout.Write([]byte{b})
			}
			p.exitCode = 1
		}).wantEnding(t, agent.Ending{})
	})
	play(t, "a burst of updates", func(t *testing.T) {
		r := new(trial).run(t, func(p *peer) {
			p.begin()
			for range 3000 {
				p.say("x")
			}
			p.end()
		})
		same(t, "the final message's length", r.final.Len(), 3000)
	})
}

func TestRequests(t *testing.T) {
	const (
		reject = `{"optionId":"no","kind":"reject_once"}`
		once   = `{"optionId":"once","kind":"allow_once"}`
		always = `{"optionId":"always","kind":"allow_always"}`
		bypass = `{"optionId":"bypassPermissions","kind":"allow_always"}`
	)
	for want, offered := range map[string][]string{
		`"optionId":"bypassPermissions"`: {once, always, bypass},
		`"optionId":"always"`:            {reject, once, always},
		`"optionId":"once"`:              {reject, once},
		`"optionId":"no"`:                {reject, `{"optionId":"never","kind":"reject_always"}`},
		`"outcome":"cancelled"`:          {},
	} {
		play(t, want, func(t *testing.T) {
			new(trial).run(t, func(p *peer) {
				p.begin()
				contains(t, "the answer", p.ask(`"p-1"`, "session/request_permission", `{"options":[`+strings.Join(offered, ",")+`]}`), `"id":"p-1"`, want)
			})
		})
	}
	for _, method := range []string{"fs/write_text_file", "terminal/create", "_vendor/thing"} {
		play(t, method, func(t *testing.T) {
			new(trial).run(t, func(p *peer) {
				p.begin()
				contains(t, "the answer", p.ask(p.id, method, "{}"), `"id":3`, `"error":{"code":-32601`)
				p.end()
			}).wantEnding(t, agent.Ending{})
		})
	}
}

func TestLimits(t *testing.T) {
	huge, deep := `"`+strings.Repeat("x", maxLineBytes)+`"`, strings.Repeat("[", jsonfmt.MaxNesting)+strings.Repeat("]", jsonfmt.MaxNesting)
	for limit, value := range map[string]string{"size limit of 16 MiB": huge, "nesting limit of 200 levels": deep} {
		play(t, "an update over the "+limit, func(t *testing.T) {
			r := new(trial).run(t, func(p *peer) { p.begin(); p.update("tool_call", `"rawInput":`+value); p.say("Done."); p.end() })
			r.wantEnding(t, agent.Ending{})
			r.wantTrace(t, `{"type":"agent_message","text":"Done."}`)
			contains(t, "stderr", r.stderr.String(), limit+", which was skipped")
		})
		play(t, "a reply over the "+limit, func(t *testing.T) {
			r := new(trial).run(t, func(p *peer) { p.begin(); p.reply(value) })
			r.wantEnding(t, agent.Ending{ExitCode: 1})
			contains(t, "stderr", r.stderr.String(), limit)
		})
	}
	play(t, "stray output over the size limit", func(t *testing.T) {
		r := new(trial).run(t, func(p *peer) { p.begin(); p.print(huge); p.end() })
		r.wantEnding(t, agent.Ending{})
		same(t, "the bytes kept", r.stdout.Len(), maxLineBytes+1)
		contains(t, "stderr", r.stderr.String(), "cut at the size limit of 16 MiB")
	})
	large := huge[:maxReplyBytes] + `"`
	play(t, "a reply that the SDK cannot read", func(t *testing.T) {
		new(trial).run(t, func(p *peer) { p.expect("initialize"); p.reply(large) }).wantCannotStart(t, "size limit of 10 MiB for a reply")
	})
	play(t, "a request as large is answered", func(t *testing.T) {
		new(trial).run(t, func(p *peer) {
			p.begin()
			contains(t, "the answer", p.ask("1", "session/request_permission", `{"_meta":`+large+`,"options":[{"optionId":"y"}]}`), `"optionId":"y"`)
		})
	})
}

func TestAnEndlessLineIsNotHeld(t *testing.T) {
	var lengths []int
	splitter := lineSplitter{onLine: func(line []byte, _ bool) { lengths = append(lengths, len(line)) }}
	chunk := make([]byte, 1<<20)
	for range 100 {
		_, _ = splitter.Write(chunk)
	}
	same(t, "the bytes held", cap(splitter.line), 0)
	_, _ = splitter.Write([]byte("end\nnext\n"))
	same(t, "the lines", [2]int(lengths), [2]int{maxLineBytes, len("next")})
}

// listen returns a link whose agent reads whatever it is sent.
func listen(stdout io.Writer) *link {
	record := newTranscript(func(agent.Step) {}, func() time.Duration { return 0 })
	l := newLink(agent.Job{Stdout: stdout, Stderr: io.Discard}, nil, record)
	go func() { _, _ = io.Copy(io.Discard, l.stdinSource) }()
	return l
}

// However output is split, the same comes of it, and the trace is JSON.
func FuzzStdout(f *testing.F) {
	f.Add("$ {\"jsonrpc\":\"2.0\",\"id\":1,\"result\":null}\r\nbanner\n{\"jsonrpc\":\"2.0\",\"id\":\"a\",\"error\":[]}", uint8(7))
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"session/request_permission","params":{"toolCall":{"toolCallId":"a"},"options":[{}]}}`, uint8(1))
	f.Add(`{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"tool_call","status":"failed","content":[1],"rawInput":{"a":1e999}}}}`, uint8(40))
	f.Fuzz(func(t *testing.T, output string, step uint8) {
		feed := func(size int) (stray, trace string) {
			var stdout, events bytes.Buffer
			l := listen(&stdout)
			for rest := output; rest != ""; rest = rest[min(size, len(rest)):] {
				_, _ = io.WriteString(&l.stdout, rest[:min(size, len(rest))])
			}
			l.close()
			l.transcript.close()
			l.transcript.writeTo(&events)
			return stdout.String(), events.String()
		}
		stray, trace := feed(len(output))
		splitStray, splitTrace := feed(int(step) + 1)
		same(t, "stdout", splitStray, stray)
		same(t, "the trace", splitTrace, trace)
		for line := range strings.Lines(trace) {
			same(t, "validity of "+line, json.Valid([]byte(line)), true)
		}
	})
}

func BenchmarkUpdate(b *testing.B) {
	l := listen(io.Discard)
	defer l.close()
	line := []byte(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"word "}}}}` + "\n")
	for b.Loop() {
		_, _ = l.stdout.Write(line)
	}
}
