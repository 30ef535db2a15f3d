package cli

import (
	"cmp"
	"context"
	"fmt"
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

// An execution is the flags and steps that run and ab share.
type execution struct {
	selection
	conditions
	outputDir, resume                 string
	keepGoing, quiet, verbose, asJSON bool
}

func (x *execution) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.SortFlags = false
	x.selection.addFlags(cmd)
	x.conditions.addFlags(cmd)
	f.StringVar(&x.outputDir, "output-dir", record.DefaultOutputDir, "the `FOLDER` that holds runs")
	f.StringVar(&x.resume, "resume", "", "finish the `RUN` in that folder, as it was planned")
	f.BoolVar(&x.keepGoing, "keep-going", false, "go on though the first three episodes crash at once")
	f.BoolVarP(&x.quiet, "quiet", "q", false, "show no progress")
	f.BoolVarP(&x.verbose, "verbose", "v", false, "show the agent's output, and each episode's notes")
	addJSONFlag(cmd, &x.asJSON)
	_ = cmd.MarkFlagDirname("resume")
}

// manifest describes a new run of the agent that one of flags names.
func (x *execution) manifest(cmd *cobra.Command, flags []agentFlag) (m record.Manifest, _ error) {
	var agentErr, settingsErr error
	m.Agent, agentErr = chosenAgent(cmd, flags)
	m.Settings, settingsErr = x.settings(cmd)
	err := cmp.Or(agentErr, x.selection.apply(&m), settingsErr, checkMounts(m.Settings.Mounts, x.outputDir))
	return m, err
}

// runToResume opens the run that --resume names. It refuses the flags that
// would change its plan, which are all but those here and in alsoAllowed.
func (x *execution) runToResume(cmd *cobra.Command, alsoAllowed ...string) (*record.Run, error) {
	allowed := append(alsoAllowed, "resume", "output-dir", "concurrency", "agent-env", "salt-env", "keep-going", "quiet", "verbose", "json")
	err := x.sandboxing.apply(&record.Settings{})
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(allowed, flag.Name) {
			err = fmt.Errorf("--resume finishes a run as it was planned, so --%s cannot change it: drop one of them", flag.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	store, err := record.Open(record.Unfinished(findRun(x.resume, x.outputDir)))
	if err == nil && !cmd.Flags().Changed("concurrency") {
		x.concurrency = store.Manifest.Settings.Concurrency
	}
	return store, err
}

// findRun takes a path, or the name of a run in outputDir.
func findRun(name, outputDir string) string {
	if _, err := os.Stat(name); err != nil && filepath.Base(name) == name {
		return filepath.Join(outputDir, name)
	}
	return name
}

func (x *execution) announce(format string, args ...any) {
	if !x.quiet {
		fmt.Fprintln(os.Stderr, text.Inert(fmt.Sprintf(format, args...)))
	}
}

// execute works through the arms' plan, with progress on stderr. Gauge may be nil.
func (x *execution) execute(ctx context.Context, opts run.Options, gauge func(int) string, arms ...run.Arm) error {
	opts.Concurrency, opts.KeepGoing = x.concurrency, x.keepGoing
	if !x.quiet {
		progress := console.New(console.Options{Out: os.Stderr, Style: styleFor(os.Stderr), Size: terminalSize(os.Stderr), Verbose: x.verbose, Gauge: gauge})
		defer progress.Close()
		opts.Progress = progress
	}
	return run.Execute(ctx, opts, arms...)
}

// summarizeAndSeal ends a run, complete or not, and makes it the latest. The
// Summary may be there though it could not be stored.
func summarizeAndSeal(store *record.Run) (*record.Summary, error) {
	summary, err := store.Summarize()
	if err != nil {
		return nil, err
	}
	if err := store.Seal(summary, report.Markdown(summary, report.SuiteOrder)); err != nil {
		return summary, err
	}
	if err := store.MarkLatest(); err != nil {
		warn(err.Error())
	}
	return summary, nil
}
