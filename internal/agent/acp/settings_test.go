package acp

import (
	"strings"
	"testing"

	"agentbench/internal/agent"
	"agentbench/internal/agent/manifest"
)

const (
	modelOption  = `{"id":"model","type":"select","currentValue":"old","options":[{"value":"old"},{"group":"g","options":[{"value":"opus"}]}]}`
	effortOption = `{"id":"effort","type":"select","currentValue":"low","options":[{"value":"low"},{"value":"high"}]}`
	codexModels  = `"models":{"currentModelId":"a[medium]","availableModels":[{"modelId":"a[medium]"},{"modelId":"m/1[low]"},{"modelId":"m/1[medium]"},{"modelId":"b[high]"}]}`
)

func options(list ...string) string { return `"configOptions":[` + strings.Join(list, ",") + `]` }

func TestChoosing(t *testing.T) {
	gemini := gateway
	gemini.Protocol = "gemini"
	mapped := manifest.Manifest{EnvMapping: map[string]string{modelVariable: "M"}}
	settable := func(format string) manifest.Manifest {
		return manifest.Manifest{SupportsSetModel: true, ModelFormat: format}
	}
	for name, tc := range map[string]struct {
		manifest manifest.Manifest
		model    *agent.Model
		opts     Options
		offered  string
		want     string
	}{
		"no model":               {manifest: settable("bare"), offered: options(modelOption)},
		"mapped variable":        {manifest: mapped, model: &gateway, offered: options(modelOption)},
		"usual variables":        {model: &gateway},
		"option first":           {manifest: settable("bare"), model: &gateway, offered: options(modelOption), want: "model=benchflow-m-1"},
		"option by category":     {model: &gateway, offered: options(`{"id":"llm","category":"model"}`), want: "llm=benchflow-m-1"},
		"advertised name":        {model: &gateway, offered: options(`{"id":"model","options":[{"value":"m/1(openai)"}]}`), want: "model=m/1(openai)"},
		"already chosen":         {model: &gateway, offered: options(`{"id":"model","currentValue":"mine/m/1"}`)},
		"another's provider":     {model: &gateway, offered: options(`{"id":"model","options":[{"value":"theirs/m/1"}]}`), want: "model=benchflow-m-1"},
		"bare":                   {manifest: settable("bare"), model: &gateway, want: "benchflow-m-1"},
		"unknown format":         {manifest: settable("prefixed"), model: &gateway, want: "benchflow-m-1"},
		"provider":               {manifest: settable("provider/model"), model: &gateway, want: "benchflow/benchflow-m-1"},
		"registered provider":    {manifest: settable("registered-provider/model"), model: &gateway, want: "litellm/benchflow-m-1"},
		"gemini's real name":     {manifest: settable("bare"), model: &gemini, want: "m/1"},
		"login":                  {manifest: mapped, opts: Options{Model: "anthropic/opus"}, offered: options(modelOption), want: "model=opus"},
		"login, mapped":          {manifest: mapped, opts: Options{Model: "opus"}},
		"login, likely provider": {manifest: settable("provider/model"), opts: Options{Model: "gemini-3"}, want: "google/gemini-3"},
		"login, given provider":  {manifest: settable("provider/model"), opts: Options{Model: "zai/glm"}, want: "zai/glm"},
		"effort":                 {opts: Options{Model: "opus", Effort: "high"}, offered: options(modelOption, effortOption), want: "model=opus effort=high"},
		"manifest's effort":      {manifest: manifest.Manifest{Extras: manifest.Extras{EffortOption: "depth"}}, opts: Options{Effort: "max"}, offered: options(effortOption, `{"id":"depth"}`), want: "depth=max"},
		"codex":                  {manifest: settable("bare"), model: &gateway, offered: codexModels + "," + options(modelOption), want: "m/1[medium]"},
		"codex, its only effort": {manifest: settable("bare"), opts: Options{Model: "b"}, offered: codexModels, want: "b[high]"},
		"codex, effort":          {manifest: settable("bare"), model: &gateway, opts: Options{Effort: "low"}, offered: codexModels, want: "m/1[low]"},
		"codex, effort alone":    {manifest: settable("bare"), opts: Options{Effort: "high"}, offered: codexModels, want: "a[high]"},
	} {
		play(t, name, func(t *testing.T) {
			var chosen []string
			r := (&trial{manifest: tc.manifest, opts: tc.opts, job: agent.Job{Model: tc.model}}).run(t, func(p *peer) {
				p.open(strings.Fields(tc.offered)...)
				for m := p.read(); m.ID != nil; m = p.read() {
					params := decodeLoosely[map[string]string](m.Params)
					same(t, "the session", params["sessionId"], "s")
					switch m.Method {
					case "session/set_model":
						chosen = append(chosen, params["modelId"])
					case "session/set_config_option":
						chosen = append(chosen, params["configId"]+"="+params["value"])
					}
					p.id = string(m.ID)
					p.reply("{}")
				}
			})
			r.wantEnding(t, agent.Ending{})
			same(t, "the choices", strings.Join(chosen, " "), tc.want)
		})
	}
}

func TestRefusedChoices(t *testing.T) {
	play(t, "model", func(t *testing.T) {
		(&trial{opts: Options{Model: "new"}}).run(t, func(p *peer) {
			p.open(options(modelOption))
			p.expect("session/set_config_option")
			p.fail(`{"code":-32602,"message":"Unknown model"}`)
		}).wantCannotStart(t, "Unknown model", `asked for "new": give another --model (it offers old, opus)`)
	})
	play(t, "no way to choose a model", func(t *testing.T) {
		(&trial{opts: Options{Model: "new"}}).run(t, func(p *peer) { p.open() }).wantCannotStart(t, "leave out --model")
	})
	play(t, "effort", func(t *testing.T) {
		(&trial{opts: Options{Effort: "max"}}).run(t, func(p *peer) { p.open(options(effortOption)) }).
			wantCannotStart(t, "give another --reasoning-effort (it offers low, high)")
	})
	play(t, "the chosen model has no effort", func(t *testing.T) {
		(&trial{opts: Options{Model: "opus", Effort: "high"}}).run(t, func(p *peer) {
			p.open(options(modelOption, effortOption))
			p.expect("session/set_config_option")
			p.reply(`{` + options(modelOption) + `}`)
		}).wantCannotStart(t, "leave out --reasoning-effort")
	})
}
