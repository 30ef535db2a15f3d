package submission

import (
	"slices"
	"strings"

	"agentbench/internal/jsonfmt"
	"agentbench/internal/record"
	"agentbench/internal/score"
)

// readEntry checks all that a file says, and leaves its signatures and its name to the caller.
func readEntry(doc *node, builtins []Suite) *Entry {
	run, verification := doc.get("run"), doc.get("verification")
	bare := run.get("format_version").null()
	e := &Entry{
		ID: doc.get("submission_id").text(), SubmittedAt: doc.get("submitted_at").text(), Claimed: readIdentity(doc.get("agent")),
		Website: readLink(doc.get("links").get("website"), bare), SourceURL: readLink(doc.get("links").get("source_url"), bare),
		Benchmark:   readBenchmark(run.get("benchmark")),
		SummaryHash: verification.get("summary_hash").digest(), ReproducibilityHash: verification.get("reproducibility_hash").digest(),
	}
	doc.get("submitted_at").time()
	verification.get("verification_status").oneOf(string(Community), string(Signed), string(Verified))
	readFigures(run, e)
	if !bare {
		readEvidence(doc, e, builtins)
	}
	card := cardOf(run)
	if stored := doc.get("benchmark_card"); !bare || !stored.null() {
		stored.agree(card, 0, "the figures in run")
	}
	e.Card = map[string]float64{}
	for name, value := range card {
		if value != nil {
			e.Card[name] = *value
		}
	}
	doc.get("submission_id").agree(idOf(doc), 0, "agent, submitted_at and the figures in run")
	return e
}

func readBenchmark(n *node) Benchmark {
	return Benchmark{
		Version: n.get("agentbench_version").optionalText(), SuiteName: n.get("suite_name").text(),
		SuiteVersion: n.get("suite_version").optionalText(), SuiteFingerprint: n.get("suite_fingerprint").text(),
	}
}

// readFigures checks what can be checked without the episodes.
func readFigures(run *node, e *Entry) {
	e.Episodes, e.Passed, e.Failed = int(run.get("episodes").integer(1, record.MaxEpisodes)), run.get("passed").count(), run.get("failed").count()
	run.get("failed").agree(e.Episodes-e.Passed, 0, "run.episodes and run.passed")
	run.get("benchmark").get("episodes").agree(e.Episodes, 0, "run.episodes")
	e.Consistency = run.get("consistency").optionalScore()
	e.CostUSD = run.get("finops").get("total_cost_usd").optionalNumber(0, mostAmount)
	e.Averages = map[string]float64{record.Overall: run.get("averages").get(record.Overall).number(0, 1)}
	for _, average := range run.get("averages").members() {
		// A reward is in its verifier's own range.
		if average.key == score.Reward {
			continue
		}
		if value := average.optionalScore(); value != nil && slices.Contains(score.Dimensions(), average.key) {
			e.Averages[strings.Clone(average.key)] = *value
		}
	}
	for _, group := range append(run.get("by_family").members(), run.get("by_tag").members()...) {
		group.get("average_overall").number(0, 1)
		group.get("episodes").count()
	}
}

func idOf(doc *node) string {
	run := doc.get("run")
	return hashOf(object{
		"agent": doc.get("agent").value, "submitted_at": doc.get("submitted_at").value,
		"suite_fingerprint": run.get("benchmark").get("suite_fingerprint").value,
		"averages":          run.get("averages").value, "consistency": run.get("consistency").value,
	})[:16]
}

// hashOf is for what jsonfmt.Decode returned, which can always be written again.
func hashOf(decoded any) string {
	digest, _ := jsonfmt.Hash(decoded)
	return digest
}
