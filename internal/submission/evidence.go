package submission

import (
	"agentbench/internal/record"
	"agentbench/internal/score"
	"agentbench/internal/stats"
	"agentbench/internal/task"
)

// FormatVersion is run.format_version. A file of AgentBench 0.2.9 has none.
const FormatVersion = 1

const fromEpisodes = "the episodes"

// readEvidence works a run's figures out again from its episodes, and holds the file to them.
func readEvidence(doc *node, entry *Entry, builtins []Suite) {
	run, verification := doc.get("run"), doc.get("verification")
	if version := run.get("format_version"); version.integer(1, 1<<31) > FormatVersion {
		version.failf("is %s, and this agentbench reads up to %d: upgrade it", quote(version.value), FormatVersion)
	}
	entry.Recorded = readAgent(run.get("agent"))
	entry.Baseline = isBaseline(entry.Recorded)
	checkModel(doc.get("agent").get("model"), entry.Recorded)

	m := readManifest(run)
	e := &Evidence{
		Root: verification.get("evidence_root").digest(), RescoredFrom: verification.get("rescored_from").optionalDigest(),
		ContentFingerprint: m.Suite.ContentFingerprint, Sandbox: run.get("sandbox").text(), Level: m.Settings.Level,
		ClaimsHeldOut: m.Settings.Instances() == record.HeldOut, OtherModels: run.get("agent").get("other_models").texts(),
	}
	e.Conditions = readConditions(run.get("conditions"), &m.Settings)
	run.get("instances").agree(m.Settings.Instances(), 0, "run.salt_commitment")
	for _, builtin := range builtins {
		if _, has := builtin.Levels[e.ContentFingerprint]; has {
			e.Builtin, e.Partial = builtin.Name, builtin.hold(run, &m)
		}
	}
	entries := readResults(run.get("results"), &m)
	if doc.err() != nil {
		return
	}
	// Only the total cost is published. The figures that follow from it are the same wherever it was spent.
	if entry.CostUSD != nil {
		entries[0].Record.Usage, entries[0].Record.CostUSD = &record.Usage{}, entry.CostUSD
	}
	s, err := record.SummarizeEntries(m, entries)
	if err != nil {
		run.get("results").failf("%v", err)
		return
	}
	byTask := s.ByTask()
	e.OutcomeHash, e.Plan, e.Tasks = s.OutcomeHash, planDigest(&m), taskMeans(byTask)
	e.Interval, e.Tracks = s.Uncertainty.Overall.Fixed, trackIntervals(&m.Plan, byTask)
	checkFigures(run, s)
	run.get("intervals").agree(storedIntervals(s, e.Tracks), lastPlace, fromEpisodes)
	verification.get("outcome_hash").agree(s.OutcomeHash, 0, fromEpisodes)
	entry.Evidence = e
}

func readManifest(run *node) (m record.Manifest) {
	m.Plan = readPlan(run.get("plan"))
	m.Suite = record.Suite{ContentFingerprint: run.get("content_fingerprint").digest(), Weights: score.Weights{}}
	for _, weight := range run.get("weights").members() {
		if m.Suite.Weights[weight.key] = weight.number(0, mostAmount); len(m.Suite.Weights) > mostWeights {
			run.get("weights").failf("has more than %d", mostWeights)
		}
	}
	m.Settings.Level = int(run.get("level").integer(0, task.MaxLevel))
	m.Settings.SaltCommitment = run.get("salt_commitment").optionalDigest()
	return m
}

// mostWeights keeps the work on each episode small.
const mostWeights = 32

func checkFigures(run *node, s *record.Summary) {
	run.get("episodes").agree(s.Scored, 0, fromEpisodes)
	run.get("passed").agree(s.Passed, 0, fromEpisodes)
	run.get("averages").agree(map[string]float64(s.Averages), 0, fromEpisodes)
	run.get("by_family").agree(s.ByFamily, 0, fromEpisodes)
	run.get("by_tag").agree(s.ByTag, 0, fromEpisodes)
	run.get("consistency").agree(s.Consistency, lastPlace, fromEpisodes)

	// The run had its total cost exactly, and the file has six places of it.
	const costSlack, efficiencyShare, source = 1.5e-6, 0.005, "the episodes and run.finops.total_cost_usd"
	efficiencySlack := lastPlace
	if efficiency := s.FinOps.AvgEfficiencyScore; efficiency != nil {
		efficiencySlack += efficiencyShare * *efficiency
	}
	run.get("finops").get("cost_per_task_success").agree(s.FinOps.CostPerTaskSuccess, costSlack, source)
	run.get("finops").get("avg_efficiency_score").agree(s.FinOps.AvgEfficiencyScore, efficiencySlack, source)
}

func taskMeans(byTask [][]record.Row) map[string]float64 {
	means := make(map[string]float64, len(byTask))
	for _, rows := range byTask {
		overalls := make([]float64, len(rows))
		for i, row := range rows {
			overalls[i] = *row.Overall
		}
		means[rows[0].TaskID] = score.Round(stats.Mean(overalls), 4)
	}
	return means
}
