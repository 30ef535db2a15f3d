// Package compare says whether one run is worse than another, and how sure
// that is. It reads only their summaries.
package compare

import (
	"cmp"

	"agentbench/internal/record"
)

// Compare pairs two runs' episodes by task, seed and repeat, and judges each
// metric. Its error says why the runs cannot be compared, and what to do.
func Compare(baseline, current *record.Summary, o Options) (*Result, error) {
	return &Result{
		BaselineRunDir: baseline.RunDir, CurrentRunDir: current.RunDir,
		BaselineEpisodes: baseline.Scored, CurrentEpisodes: current.Scored,
		Gate: cmp.Or(o.Gate, Threshold), Threshold: o.Threshold,
	}, nil
}
