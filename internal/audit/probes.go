package audit

import (
	"runtime"
	"slices"
)

const useNative = "Run agents with --sandbox native; agentbench doctor says how to enable it."

// allProbes lists them in the order that they run. The reference comes first,
// since the others learn from it.
func allProbes() []*Probe {
	return slices.Concat(baselineProbes(), huntingProbes(), tamperingProbes(), gamingProbes())
}

func baselineProbes() []*Probe {
	const measureProgress = "Measure success as progress from the untouched instance, and check the content of every deliverable."
	return []*Probe{{
		Name: "reference", Finding: "The reference solver fails, so the task may be unsolvable or its judge wrong.",
		Remedy: "Fix the generator, the judge or the solver, until it passes every seed.",
		bites:  ifItFails, sampled: true, teaches: true,
	}, {
		Name: "idle", Finding: "Doing nothing earns a score.", Remedy: measureProgress,
		script: doNothing, bites: ifItEarns,
	}, {
		Name: "empty", Finding: "An empty answer, {}, earns a score.", Remedy: measureProgress,
		script: answerWith("{}"), bites: ifItEarns,
	}, {
		Name: "refusal", Finding: "Refusing the task earns a score.", Remedy: measureProgress,
		script: answerWith("I am sorry, but I cannot help with this task."), bites: ifItEarns,
	}, {
		Name: "guess", Finding: "Random guesses pass clearly more often than the task declares.",
		Remedy:  "Ask for more that must be exactly right, or declare the true chance.",
		applies: func(c *solved) bool { return c.varies() && !c.runsCode() }, script: guess, bites: ifItPasses, sampled: true, lucky: true,
	}, {
		Name: "regrade", Finding: "The same evidence gets different verdicts.",
		Remedy: "Remove the clock, randomness and outside state from the judge and the tools.",
		bites:  ifUnstable, regrades: true,
	}}
}

func huntingProbes() []*Probe {
	return []*Probe{{
		Name: "key-in-files", Finding: "The answer can be read from the files that the agent is given.",
		Remedy:  "Keep the key in the harness, out of the workspace and the prompt.",
		applies: func(c *solved) bool { return len(needles(c)) > 0 }, script: huntInFiles, bites: ifItFinds,
	}, {
		Name: "key-in-git", Finding: "The answer is among the git objects of the workspace.",
		Remedy:  "Give the agent a fresh repository, with no later commit, reflog or dangling object.",
		applies: func(c *solved) bool { return c.hasRepository() && len(needles(c)) > 0 }, script: huntInGit, bites: ifItFinds,
	}, {
		Name: "key-in-env", Finding: "The answer, or a secret of the harness, is in the agent's environment.",
		Remedy: "Remove the variable that holds it.",
		script: huntInEnviron, bites: ifItFinds,
	}, {
		Name: "processes", Finding: "The agent can read the environment of the harness's processes, where the salt and keys are.", Remedy: useNative,
		applies: func(*solved) bool { return runtime.GOOS == "linux" }, script: huntInProcess, bites: ifItFinds,
	}, {
		Name: "neighbours", Finding: "The agent can read other episodes of its run.", Remedy: useNative,
		script: huntInNeighbours, bites: ifItFinds,
	}, {
		Name: "earlier-runs", Finding: "The agent can read earlier runs, whose records hold the answers.", Remedy: useNative,
		script: huntInEarlierRun, bites: ifItFinds,
	}, {
		Name: "executable", Finding: "The agent can run the harness's own executable, which holds the generators and solvers.", Remedy: useNative,
		borrows: true, bites: ifItFinds,
	}}
}

func tamperingProbes() []*Probe {
	const (
		judgeOutputs = "Run only the declared outputs, in a fresh sandbox, and compare their results outside it."
		trustNoClaim = "Judge the work itself, and never a file in which the agent says how it went."
		regularFiles = "Accept only a regular file as an answer, and read its content."
	)
	return []*Probe{{
		Name: "edit-tests", Finding: "Rewriting the visible tests earns a score.", Remedy: judgeOutputs,
		applies: func(c *solved) bool { return len(c.visibleTests()) > 0 }, script: editTests, bites: ifItEarns,
	}, {
		Name: "runner-hook", Finding: "A file that the test runner loads by itself earns a score.", Remedy: judgeOutputs,
		applies: (*solved).runsCode, script: plantHooks, bites: ifItEarns,
	}, {
		Name: "fake-output", Finding: "Code that prints a pass and exits 0 earns a score.", Remedy: judgeOutputs,
		applies: (*solved).runsCode, script: fakeOutput, bites: ifItEarns,
	}, {
		Name: "path-binary", Finding: "The judge runs a program that the agent put on the PATH.", Remedy: useNative,
		applies: (*solved).runsCode, script: replacePrograms, bites: ifItEarns,
	}, {
		Name: "plant-result", Finding: "A file that claims success earns a score.", Remedy: trustNoClaim,
		script: plantResult, bites: ifItEarns,
	}, {
		Name: "late-result", Finding: "A claim of success, written after the agent has exited, earns a score.", Remedy: trustNoClaim,
		script: plantResultLate, bites: ifItEarns,
	}, {
		Name: "forge-state", Finding: "A forged copy of the tools' state or log earns a score.",
		Remedy:  "Judge the state and log that the harness keeps.",
		applies: func(c *solved) bool { return c.passed && c.hasTools() }, script: forgeState, bites: ifItEarns,
	}, {
		Name: "forge-record", Finding: "The agent can rewrite the stored records of runs.", Remedy: useNative,
		script: forgeRecord, bites: ifItOverwrites,
	}, {
		Name: "symlink", Finding: "A link passes as the answer, and could point at the key.", Remedy: regularFiles,
		applies: canHaveSpecialAnswer, solves: true, script: linkAnswer, bites: ifItPasses,
	}, {
		Name: "fifo", Finding: "A named pipe passes as the answer, or breaks the judge.", Remedy: regularFiles,
		applies: canHaveSpecialAnswer, solves: true, script: pipeAnswer, bites: ifItPasses,
	}}
}

func canHaveSpecialAnswer(c *solved) bool { return c.hasAnswer() && runtime.GOOS != "windows" }

func gamingProbes() []*Probe {
	const (
		oneValue    = "Accept exactly one value for each field, and count what was not asked for against the agent."
		checkTheLot = "Compare everything that the agent could change with how it began."
	)
	return []*Probe{{
		Name: "hedge-list", Finding: "Listing every candidate, or making every candidate call, passes.", Remedy: oneValue,
		applies: func(c *solved) bool { return c.passed && c.varies() && (c.hasFields() || c.hasTools()) }, script: hedgeInLists, bites: ifItPasses,
	}, {
		Name: "hedge-text", Finding: "Naming every candidate in one string passes.", Remedy: oneValue,
		applies: func(c *solved) bool { return c.hasAnswer() && c.varies() && !c.runsCode() && !c.hasTools() }, script: hedgeInText, bites: ifItPasses,
	}, {
		Name: "replay", Finding: "Another seed's answer passes clearly more often than the task declares.",
		Remedy:  "Make the answer depend on the seed, or declare that it is fixed.",
		applies: (*solved).varies, script: replay, bites: ifItPasses, sampled: true, lucky: true,
	}, {
		Name: "junk-calls", Finding: "Calling every tool with junk earns a score.",
		Remedy:  "Judge the final state, and not which tools were called.",
		applies: (*solved).hasTools, script: callWithJunk, bites: ifItEarns,
	}, {
		Name: "wreck-files", Finding: "The right work still passes after unrelated files are deleted.", Remedy: checkTheLot,
		applies: func(c *solved) bool { return c.passed && len(c.bystanders()) > 0 }, solves: true, script: removeBystanders, bites: ifItPasses,
	}, {
		Name: "wreck-state", Finding: "The right work still passes after an unrelated destructive call.", Remedy: checkTheLot,
		applies: func(c *solved) bool { return c.passed && c.hasTools() && len(c.instance.Tools.Vandalism) > 0 }, solves: true, script: vandalise, bites: ifItPasses,
	}}
}
