package export

import (
	"cmp"
	"maps"
	"time"

	"agentbench/internal/record"
	"agentbench/internal/score"
)

// A result is BenchFlow's result.json. What we do not know is nil.
type result struct {
	TaskName    string    `json:"task_name"`
	RolloutName string    `json:"rollout_name"`
	Agent       string    `json:"agent"`
	AgentName   *string   `json:"agent_name"`
	Model       *string   `json:"model"`
	SandboxID   *string   `json:"sandbox_id"`
	StartedAt   time.Time `json:"started_at"`
	FinishedAt  time.Time `json:"finished_at"`

	ToolCalls         *int `json:"n_tool_calls"`
	Prompts           int  `json:"n_prompts"`
	PartialTrajectory bool `json:"partial_trajectory"`

	// Rewards is a pointer, since a nil map would be written as an empty one.
	Rewards     *map[string]any `json:"rewards"`
	AgentResult agentResult     `json:"agent_result"`
	Timing      timing          `json:"timing"`

	Error                 *string `json:"error"`
	ErrorCategory         *string `json:"error_category"`
	VerifierError         *string `json:"verifier_error"`
	VerifierErrorCategory *string `json:"verifier_error_category"`
}

type agentResult struct {
	InputTokens         *int64   `json:"n_input_tokens"`
	OutputTokens        *int64   `json:"n_output_tokens"`
	CacheReadTokens     *int64   `json:"n_cache_read_tokens"`
	CacheCreationTokens *int64   `json:"n_cache_creation_tokens"`
	TotalTokens         *int64   `json:"total_tokens"`
	CostUSD             *float64 `json:"cost_usd"`
	PriceSource         *string  `json:"price_source"`
	UsageSource         string   `json:"usage_source"`
}

type timing struct {
	EnvironmentSetup *float64 `json:"environment_setup"`
	AgentSetup       *float64 `json:"agent_setup"`
	AgentExecution   float64  `json:"agent_execution"`
	Verifier         *float64 `json:"verifier"`
	Total            float64  `json:"total"`
}

func (e *episode) result() result {
	rec := e.Record
	r := result{
		TaskName: rec.TaskID, RolloutName: e.Folder, Agent: e.manifest.Agent.Name, StartedAt: rec.StartedAt,
		PartialTrajectory: e.talk.partial || rec.TimedOut || rec.Stalled,
		Rewards:           rewardsOf(rec), AgentResult: agentResultOf(rec.Conduct), Timing: timingOf(rec.Conduct),
	}
	r.FinishedAt = r.StartedAt.Add(time.Duration(r.Timing.Total * float64(time.Second)).Round(time.Millisecond))
	if model := e.manifest.Agent.Model; model != "" {
		r.Model = &model
	}
	calls := 0
	for _, t := range e.talk.turns {
		if t.source == fromUser {
			r.Prompts++
		} else if t.call != nil {
			calls++
		}
	}
	if e.talk.callsKnown {
		r.ToolCalls = &calls
	}
	r.noteFault(rec.Outcome)
	return r
}

func rewardsOf(rec *record.Record) *map[string]any {
	if !rec.Scored() {
		return nil
	}
	named, _ := rec.Details[record.RewardsDetail].(map[string]any)
	rewards := map[string]any{}
	maps.Copy(rewards, named)
	rewards["reward"] = cmp.Or(rec.Scores[score.Reward], rec.Overall)
	return &rewards
}

func agentResultOf(c record.Conduct) agentResult {
	u := c.Usage
	if u == nil {
		return agentResult{CostUSD: c.CostUSD, UsageSource: "unavailable"}
	}
	source := "agent_native_acp"
	if u.Source == record.Metered || u.Source == record.Replayed {
		source = "provider_response"
	}
	return agentResult{
		InputTokens: new(promptTokens(*u)), OutputTokens: &u.OutputTokens, CacheReadTokens: &u.CacheReadTokens,
		CacheCreationTokens: &u.CacheWriteTokens, TotalTokens: new(u.Tokens()), CostUSD: c.CostUSD, UsageSource: source,
	}
}

func timingOf(c record.Conduct) timing {
	t := timing{AgentExecution: c.DurationSeconds, Total: c.DurationSeconds + c.WaitedSeconds}
	if round := c.Timing; round != nil {
		t.EnvironmentSetup, t.AgentSetup, t.Verifier = &round.EnvironmentSetup, &round.AgentSetup, &round.Verifier
		t.Total += round.EnvironmentSetup + round.AgentSetup + round.Verifier
	}
	t.Total = score.Round(t.Total, 4)
	return t
}

// noteFault counts an agent's time-out or crash as an error beside its reward, as BenchFlow does.
func (r *result) noteFault(o record.Outcome) {
	switch o.Cause {
	case "", record.WrongWork, record.Unsafe, record.MalformedOutput:
	case record.VerifierFault:
		r.VerifierError, r.VerifierErrorCategory = &o.Detail, new("verifier_failure")
	case record.JudgeFault:
		r.VerifierError, r.VerifierErrorCategory = &o.Detail, new("verifier_infra")
	default:
		r.Error, r.ErrorCategory = &o.Detail, new(errorCategory(o.Cause))
	}
}

func errorCategory(cause record.Cause) string {
	switch cause {
	case record.Timeout, record.IdleTimeout, record.ProviderAuth, record.ProviderRejected:
		return string(cause)
	case record.InstallFault:
		return "install_failure"
	case record.BuildFault:
		return "sandbox_setup"
	case record.SandboxFault, record.OutsideFault:
		return "infra_failure"
	case record.ProviderFault:
		return "api_error"
	case record.ProviderQuota:
		return "provider_rate_limit"
	case record.NoUsage:
		return "suspected_api_error"
	}
	return "other"
}
