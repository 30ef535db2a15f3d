package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"agentbench/internal/record"
	"agentbench/internal/sandbox"
	"agentbench/internal/score"
	"agentbench/internal/task"
	"agentbench/internal/text"
)

// conditions are the flags that say how agents run.
type conditions struct {
	sandboxing
	// given takes the flags that are stored as they are.
	given     record.Settings
	chaos     bool
	chaosRate float64
}

func (c *conditions) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.Float64Var(&c.given.TimeoutMultiplier, "timeout-multiplier", 1, "scale every time budget and deadline by `X`")
	c.sandboxing.addFlags(cmd)
	f.StringVar(&c.given.Network, "network", string(sandbox.HostNetwork), "`KIND` of network: host, or none but the task's tools")
	f.StringArrayVar(&c.given.Mounts, "mount", nil, "keep the agent's writes to `PATH`; repeatable")
	f.StringArrayVar(&c.given.AgentEnv, "agent-env", nil, "give the agent a variable, as `NAME[=VALUE]`; repeatable")
	f.BoolVar(&c.given.CleanEnv, "clean-env", false, "pass only PATH, HOME and what --agent-env names")
	f.BoolVar(&c.chaos, "chaos", false, "inject seeded faults into tool calls")
	f.Float64Var(&c.chaosRate, "chaos-rate", task.DefaultChaos().FailureRate, "the `SHARE` of calls that fail; implies --chaos")
	f.StringVar(&c.given.CostModel, "cost-model", "", "price the agent's reported tokens as `MODEL`")
	completeChoices(cmd, "network", string(sandbox.HostNetwork), string(sandbox.NoNetwork))
	completeChoices(cmd, "cost-model", score.PricedModels()...)
}

// settings checks the flags, and leaves out the values of variables.
func (c *conditions) settings(cmd *cobra.Command) (record.Settings, error) {
	s := c.given
	s.AgentEnv = withoutValues(c.given.AgentEnv)
	if c.chaos || cmd.Flags().Changed("chaos-rate") {
		s.Chaos = new(task.DefaultChaos())
		s.Chaos.FailureRate = c.chaosRate
	}
	var mountErr, dirErr error
	s.Mounts, mountErr = resolveMounts(c.given.Mounts)
	s.WorkDir, dirErr = os.Getwd()
	return s, cmp.Or(c.check(), c.sandboxing.apply(&s), mountErr, dirErr)
}

func (c *conditions) check() error {
	switch {
	case math.IsNaN(c.given.TimeoutMultiplier) || c.given.TimeoutMultiplier <= 0 || c.given.TimeoutMultiplier > 1e6:
		return errors.New("--timeout-multiplier must be above 0, and at most 1000000")
	case math.IsNaN(c.chaosRate) || c.chaosRate < 0 || c.chaosRate > 1:
		return errors.New("--chaos-rate must be from 0 to 1")
	case c.given.CostModel != "" && score.Cost(c.given.CostModel, 0, 0) == nil:
		nearest, _ := text.Nearest(c.given.CostModel, score.PricedModels())
		return fmt.Errorf("--cost-model: %q has no price; the nearest that has one is %q", c.given.CostModel, nearest)
	}
	return checkChoice("network", c.given.Network, string(sandbox.HostNetwork), string(sandbox.NoNetwork))
}
