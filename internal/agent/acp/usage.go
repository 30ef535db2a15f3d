package acp

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// reportUsage passes on the token counts in a prompt's result as any agent
// reports its own.
func (s *session) reportUsage(result json.RawMessage) {
	var reported struct {
		Usage struct {
			InputTokens, OutputTokens                                       *float64
			TotalTokens, ThoughtTokens, CachedReadTokens, CachedWriteTokens float64
		}
	}
	err := json.Unmarshal(result, &reported)
	usage := reported.Usage
	if err != nil || usage.InputTokens == nil || usage.OutputTokens == nil {
		return
	}
	// Agents differ on whether these two counts include the others. The total tells.
	input, output := *usage.InputTokens, *usage.OutputTokens
	if cached := usage.CachedReadTokens + usage.CachedWriteTokens; input+cached+output <= usage.TotalTokens {
		input += cached
	}
	if input+output+usage.ThoughtTokens <= usage.TotalTokens {
		output += usage.ThoughtTokens
	}
	report := encode(map[string]any{"model": s.modelName(), "input_tokens": input, "output_tokens": output})
	fmt.Fprintf(s.job.Stdout, "[AGENTBENCH_TOKENS]%s[/AGENTBENCH_TOKENS]\n", bytes.TrimSpace(report))
}
