package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"agentbench/internal/record"
	"agentbench/internal/report"
)

func newReport() *cobra.Command {
	var path string
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "report [RUN]",
		Short:   "Print a run's report as Markdown",
		Example: "  agentbench report\n  agentbench report runs/20260330-100000 --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				if cmd.Flags().Changed("summary") {
					return errors.New("name the run once: as an argument, or with --summary")
				}
				path = findRun(args[0], record.DefaultOutputDir)
			}
			summary, document, err := record.ReadSummary(path)
			switch {
			case errors.Is(err, fs.ErrNotExist):
				return fmt.Errorf("%w: name a run that has ended, or make one with agentbench run", err)
			case err != nil:
				return err
			case asJSON:
				return printJSON(document)
			}
			fmt.Print(report.Markdown(summary, report.NameOrder))
			return nil
		},
	}
	cmd.Flags().StringVar(&path, "summary", filepath.Join(record.DefaultOutputDir, "latest", record.SummaryFile), "a summary `FILE`, or a run's folder")
	addJSONFlag(cmd, &asJSON)
	allowPrefixes(cmd, "summary", "json")
	return cmd
}
