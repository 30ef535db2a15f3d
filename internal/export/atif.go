package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"agentbench/internal/record"
	"agentbench/internal/score"
)

// atifVersion is the one that BenchFlow writes too.
const atifVersion = "ATIF-v1.7"

// A trajectory is an ATIF document. Its readers refuse any key of ours that is not in an Extra.
type trajectory struct {
	SchemaVersion string         `json:"schema_version"`
	SessionID     string         `json:"session_id"`
	Agent         atifAgent      `json:"agent"`
	Steps         []step         `json:"steps"`
	FinalMetrics  finalMetrics   `json:"final_metrics"`
	Extra         map[string]any `json:"extra"`
}

type atifAgent struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Model   string `json:"model_name,omitempty"`
}

type step struct {
	ID          int          `json:"step_id"`
	Source      string       `json:"source"`
	Message     string       `json:"message"`
	Reasoning   string       `json:"reasoning_content,omitempty"`
	ToolCalls   []toolCall   `json:"tool_calls,omitempty"`
	Observation *observation `json:"observation,omitempty"`
}

type toolCall struct {
	ID        string         `json:"tool_call_id"`
	Function  string         `json:"function_name"`
	Arguments map[string]any `json:"arguments"`
	Extra     map[string]any `json:"extra"`
}

type observation struct {
	Results []callResult `json:"results"`
}

type callResult struct {
	CallID  string  `json:"source_call_id"`
	Content *string `json:"content"`
}

type finalMetrics struct {
	PromptTokens     *int64         `json:"total_prompt_tokens"`
	CompletionTokens *int64         `json:"total_completion_tokens"`
	CachedTokens     *int64         `json:"total_cached_tokens"`
	CostUSD          *float64       `json:"total_cost_usd"`
	Steps            int            `json:"total_steps"`
	Extra            map[string]any `json:"extra,omitempty"`
}

type callMetrics struct {
	PromptTokens     int64    `json:"prompt_tokens"`
	CompletionTokens int64    `json:"completion_tokens"`
	CachedTokens     int64    `json:"cached_tokens"`
	CostUSD          *float64 `json:"cost_usd"`
}

func (e *episode) trajectory() trajectory {
	rec, agent := e.Record, e.manifest.Agent
	t := trajectory{
		SchemaVersion: atifVersion, SessionID: e.Folder + "-" + rec.RunDigest[:min(len(rec.RunDigest), 12)],
		Agent: atifAgent{Name: agent.Name, Version: cmp.Or(agent.Digest, "unknown"), Model: agent.Model},
		Extra: map[string]any{"task_id": rec.TaskID, "outcome": rec.Outcome, "reward": cmp.Or(rec.Scores[score.Reward], rec.Overall)},
	}
	for i, turn := range e.talk.turns {
		t.Steps = append(t.Steps, stepOf(i+1, turn))
	}
	// ATIF requires a step.
	if t.Steps == nil {
		t.Steps = []step{{ID: 1, Source: fromSystem, Message: strings.TrimSpace("The agent was not started. " + rec.Outcome.Detail)}}
	}
	t.FinalMetrics = e.finalMetrics(len(t.Steps))
	return t
}

func stepOf(id int, t *turn) step {
	s := step{ID: id, Source: t.source, Message: t.message(), Reasoning: strings.Join(t.thoughts, "\n")}
	if c := t.call; c != nil {
		s.ToolCalls = []toolCall{{c.id, c.name, c.arguments, c.extra}}
		s.Observation = &observation{[]callResult{{c.id, c.result}}}
	}
	return s
}

// finalMetrics lists the model's calls apart from the steps, since nothing says which call made which step.
func (e *episode) finalMetrics(steps int) finalMetrics {
	m := finalMetrics{CostUSD: e.Record.CostUSD, Steps: steps}
	usage := e.Record.Usage
	if usage == nil {
		return m
	}
	var calls []callMetrics
	for line := range bytes.Lines(e.modelCalls) {
		var c record.ModelCall
		if json.Unmarshal(line, &c) == nil {
			calls = append(calls, callMetrics{promptTokens(c.Usage), c.OutputTokens, c.CacheReadTokens, c.CostUSD})
		}
	}
	m.PromptTokens, m.CompletionTokens, m.CachedTokens = new(promptTokens(*usage)), &usage.OutputTokens, &usage.CacheReadTokens
	m.Extra = map[string]any{"usage_source": usage.Source, "model_calls": calls}
	return m
}

// promptTokens includes the cached ones, as both formats do.
func promptTokens(u record.Usage) int64 { return u.Tokens() - u.OutputTokens }
