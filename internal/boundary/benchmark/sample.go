package benchmark

import (
	"cmp"
	"fmt"
	"strings"

	"agentbench/internal/text"
)

// longestShown is where a label is cut for people to read, in characters.
const longestShown = 200

// A sample is one record as the console and the Markdown list it.
type sample struct {
	name, runtime, family, severity, control, drift string
	pass                                            bool
}

func newSample(o *outcome) sample {
	drift := make([]string, len(o.drift))
	for i, class := range o.drift {
		drift[i] = string(class)
	}
	return sample{
		name:    cmp.Or(text.Clip(o.id, longestShown), fmt.Sprintf("(line %d)", o.line)),
		runtime: text.Clip(cmp.Or(o.runtime, "unknown"), longestShown), family: text.Clip(o.family, longestShown),
		severity: text.Clip(o.severity, longestShown), control: string(o.control), drift: strings.Join(drift, ", "), pass: o.pass,
	}
}

func (s sample) result() string {
	if s.pass {
		return "PASS"
	}
	return "FAIL"
}
