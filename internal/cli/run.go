package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentbench/internal/console"
	"agentbench/internal/record"
	"agentbench/internal/report"
	"agentbench/internal/run"
	"agentbench/internal/text"
)

type runFlags struct {
	selection
	conditions
	outputDir, resume      string
	failFast, keepGoing    bool
	quiet, verbose, asJSON bool
}

func newRun() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run an agent on a suite's tasks, and score it",
		Long: `Run an agent on a suite's tasks, each in a fresh sandbox, and score it.

Exit status: 0 done, even with a low score; 2 bad input; 3 some episodes have
no score because of errors; 130 interrupted.`,
		Example: `  # See that everything works, with the built-in solver
  agentbench run --agent reference

  # An ordinary tool: it gets the prompt on stdin, in the workspace
  agentbench run --agent-cli "claude -p --mcp-config {mcp_config}" --task "mcp.*"

  # Your own adapter, on more seeds, with faults injected
  agentbench run --agent-python my_agent.py --seeds 1-20 --chaos

  # Finish a run that was stopped
  agentbench run --resume runs/latest`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	addAgentFlags(cmd)
	flags.selection.addFlags(cmd)
	flags.conditions.addFlags(cmd)
	f.StringVar(&flags.outputDir, "output-dir", record.DefaultOutputDir, "the `FOLDER` that holds runs")
	f.StringVar(&flags.resume, "resume", "", "finish the `RUN` in that folder, as it was planned")
	f.BoolVar(&flags.failFast, "fail-fast", false, "stop at the first episode that does not pass")
	f.BoolVar(&flags.keepGoing, "keep-going", false, "go on though the first three episodes crash at once")
	f.BoolVarP(&flags.quiet, "quiet", "q", false, "show no progress")
	f.BoolVarP(&flags.verbose, "verbose", "v", false, "show the agent's output, and each episode's notes")
	addJSONFlag(cmd, &flags.asJSON)
	_ = cmd.MarkFlagDirname("resume")
	allowPrefixes(cmd, "agent-exec", "agent-python", "agent-command", "suite", "output-dir", "task", "seed", "repeat",
		"fail-fast", "chaos", "chaos-rate", "cost-model", "verbose", "json")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command) error {
	// With one at a time, "the first" failure is the first in the plan.
	if f.failFast && !cmd.Flags().Changed("concurrency") {
		_ = cmd.Flags().Set("concurrency", "1")
	}
	open := f.start
	if cmd.Flags().Changed("resume") {
		open = f.reopen
	}
	h, err := open(cmd)
	if err != nil {
		return err
	}
	defer h.Close()

	progress := f.newConsole(h.Store)
	runErr := run.Execute(cmd.Context(), h.Store, &h.Runner, run.Options{
		Concurrency: f.concurrency, FailFast: f.failFast, KeepGoing: f.keepGoing, Progress: progress,
	})
	progress.Close()
	if refusal, refused := errors.AsType[*run.Refusal](runErr); refused {
		return refusal
	}
	summary, err := h.Store.Summarize()
	if err != nil {
		return err
	}
	if err := f.conclude(h.Store, summary); err != nil {
		runErr = cmp.Or(runErr, err)
	}
	return h.explainEnd(cmd.Context(), summary, runErr)
}

func (f *runFlags) start(cmd *cobra.Command) (*harness, error) {
	var m record.Manifest
	var agentErr, settingsErr error
	m.Agent, agentErr = chosenAgent(cmd)
	m.Settings, settingsErr = f.settings(cmd)
	if err := cmp.Or(agentErr, f.selection.apply(&m), settingsErr, checkMounts(m.Settings.Mounts, f.outputDir)); err != nil {
		return nil, err
	}
	return startRun(cmd.Context(), f.outputDir, m, f.given.AgentEnv)
}

func (f *runFlags) reopen(cmd *cobra.Command) (*harness, error) {
	allowed := []string{"resume", "output-dir", "concurrency", "agent-env", "salt-env", "fail-fast", "keep-going", "quiet", "verbose", "json"}
	err := f.sandboxing.apply(&record.Settings{})
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(allowed, flag.Name) {
			err = fmt.Errorf("--resume finishes a run as it was planned, so --%s cannot change it: drop one of them", flag.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	h, err := resumeRun(cmd.Context(), record.Unfinished(findRun(f.resume, f.outputDir)), f.given.AgentEnv, f.saltEnv)
	if err == nil && !cmd.Flags().Changed("concurrency") {
		f.concurrency = h.Store.Manifest.Settings.Concurrency
	}
	return h, err
}

// findRun takes a path, or the name of a run in outputDir.
func findRun(name, outputDir string) string {
	if _, err := os.Stat(name); err != nil && filepath.Base(name) == name {
		return filepath.Join(outputDir, name)
	}
	return name
}

func (f *runFlags) newConsole(store *record.Run) *console.Console {
	if f.quiet {
		return console.New(console.Options{Out: io.Discard})
	}
	m := store.Manifest
	fmt.Fprintf(os.Stderr, "Running %s on %s in the %s sandbox, into %s\n",
		text.Line(m.Agent.Name, 40), text.Count(m.Plan.Len(), "episode"), text.Line(m.Settings.Sandbox, 20), text.Inert(store.Dir))
	return console.New(console.Options{Out: os.Stderr, Style: styleFor(os.Stderr), Size: terminalSize(os.Stderr), Verbose: f.verbose})
}

// conclude stores and prints the summary, complete or not.
func (f *runFlags) conclude(store *record.Run, summary *record.Summary) error {
	sealErr := seal(store, summary)
	if f.asJSON {
		return cmp.Or(sealErr, printJSON(summary))
	}
	if !f.quiet {
		fmt.Fprintln(os.Stderr)
	}
	fmt.Print(report.Terminal(summary, styleFor(os.Stdout)))
	return sealErr
}

// seal ends a run, and makes it the latest.
func seal(store *record.Run, summary *record.Summary) error {
	if err := store.Seal(summary, report.Markdown(summary, report.SuiteOrder)); err != nil {
		return err
	}
	if err := store.MarkLatest(); err != nil {
		warn(err.Error())
	}
	return nil
}
