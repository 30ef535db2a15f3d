package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"agentbench/internal/record"
	"agentbench/internal/sandbox"
	"agentbench/internal/score"
	"agentbench/internal/task"
	"agentbench/internal/text"
)

// conditions are the flags that say how agents run.
type conditions struct {
	record.Settings
	chaos     bool
	chaosRate float64
}

func (c *conditions) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.IntVar(&c.Concurrency, "concurrency", runtime.GOMAXPROCS(0), "run `N` episodes at once")
	f.Float64Var(&c.TimeoutMultiplier, "timeout-multiplier", 1, "scale every time budget and deadline by `X`")
	f.StringVar(&c.Sandbox, "sandbox", "", "`KIND` of sandbox: native or host (default native, where it works)")
	f.StringVar(&c.Network, "network", string(sandbox.HostNetwork), "`KIND` of network: host, or none but the task's tools")
	f.StringArrayVar(&c.Mounts, "mount", nil, "keep the agent's writes to `PATH`; repeatable")
	f.StringArrayVar(&c.AgentEnv, "agent-env", nil, "give the agent a variable, as `NAME[=VALUE]`; repeatable")
	f.BoolVar(&c.CleanEnv, "clean-env", false, "pass only PATH, HOME and what --agent-env names")
	f.BoolVar(&c.chaos, "chaos", false, "inject seeded faults into tool calls")
	f.Float64Var(&c.chaosRate, "chaos-rate", task.DefaultChaos().FailureRate, "the `SHARE` of calls that fail; implies --chaos")
	f.StringVar(&c.CostModel, "cost-model", "", "price the agent's reported tokens as `MODEL`")
	completeChoices(cmd, "sandbox", nativeSandbox, hostSandbox)
	completeChoices(cmd, "network", string(sandbox.HostNetwork), string(sandbox.NoNetwork))
	completeChoices(cmd, "cost-model", score.PricedModels()...)
}

// settings checks the flags, and leaves out the values of variables.
func (c *conditions) settings(cmd *cobra.Command) (record.Settings, error) {
	s := c.Settings
	s.AgentEnv = withoutValues(c.AgentEnv)
	if c.chaos || cmd.Flags().Changed("chaos-rate") {
		s.Chaos = new(task.DefaultChaos())
		s.Chaos.FailureRate = c.chaosRate
	}
	var mountErr, dirErr error
	s.Mounts, mountErr = resolveMounts(c.Mounts)
	s.WorkDir, dirErr = os.Getwd()
	return s, cmp.Or(c.check(), mountErr, dirErr)
}

const mostConcurrency = 10_000

func (c *conditions) check() error {
	switch {
	case c.Concurrency < 1 || c.Concurrency > mostConcurrency:
		return fmt.Errorf("--concurrency must be from 1 to %d", mostConcurrency)
	case math.IsNaN(c.TimeoutMultiplier) || c.TimeoutMultiplier <= 0 || c.TimeoutMultiplier > 1e6:
		return errors.New("--timeout-multiplier must be above 0, and at most 1000000")
	case math.IsNaN(c.chaosRate) || c.chaosRate < 0 || c.chaosRate > 1:
		return errors.New("--chaos-rate must be from 0 to 1")
	case c.CostModel != "" && score.Cost(c.CostModel, 0, 0) == nil:
		nearest, _ := text.Nearest(c.CostModel, score.PricedModels())
		return fmt.Errorf("--cost-model: %q has no price; the nearest that has one is %q", c.CostModel, nearest)
	}
	return cmp.Or(
		checkChoice("sandbox", cmp.Or(c.Sandbox, nativeSandbox), nativeSandbox, hostSandbox),
		checkChoice("network", c.Network, string(sandbox.HostNetwork), string(sandbox.NoNetwork)),
	)
}
