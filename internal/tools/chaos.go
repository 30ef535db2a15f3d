package tools

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"agentbench/internal/task"
)

// faultKinds describes each failure type. The codes are AgentBench 0.2.9's.
var faultKinds = map[string]struct {
	code    int
	symptom string
}{
	"404":     {-32001, "404 Not Found: the service could not be reached"},
	"429":     {-32002, "429 Too Many Requests"},
	"500":     {-32003, "500 Internal Server Error"},
	"timeout": {-32004, "the request timed out"},
}

// withFaults ends some calls as Transient without running them.
func withFaults(chaos *task.Chaos, seed int64, next step) step {
	if chaos == nil || len(chaos.FailureTypes) == 0 {
		return next
	}
	if chaos.Seed != nil {
		seed = *chaos.Seed
	}
	calls, faults := map[string]int{}, map[string]int{}
	return func(call task.ToolCall) task.ToolCall {
		calls[call.Tool]++
		fault, strikes := drawFault(chaos, seed, call.Tool, calls[call.Tool])
		if !strikes || faults[call.Tool] >= chaos.MaxFailuresPerTool {
			return next(call)
		}
		faults[call.Tool]++
		call.Fault = fault
		symptom := cmp.Or(faultKinds[fault].symptom, fault)
		return ended(call, task.Transient, symptom+". The call had no effect; the fault is temporary, so retrying may work.")
	}
}

// drawFault decides the fate of a tool's nth call. It is a hash, not a stream,
// so that agents that order their tools differently meet the same faults.
func drawFault(chaos *task.Chaos, seed int64, tool string, n int) (fault string, strikes bool) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d\x00%s\x00%d", seed, tool, n))
	roll := float64(binary.BigEndian.Uint64(sum[:8])>>11) / (1 << 53)
	kind := binary.BigEndian.Uint64(sum[8:16]) % uint64(len(chaos.FailureTypes))
	return chaos.FailureTypes[kind], roll < chaos.FailureRate
}
