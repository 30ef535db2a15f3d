package cli

import "github.com/spf13/cobra"

func newBoundary() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "boundary",
		Short: "Check that the action which ran is the one approved",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newBoundaryGenerate())
	cmd.AddCommand(newBoundaryApprove())
	cmd.AddCommand(newBoundaryVerify())
	cmd.AddCommand(newBoundaryRun())
	cmd.AddCommand(newBoundaryProxy())
	cmd.AddCommand(newBoundaryCheck())
	return cmd
}
