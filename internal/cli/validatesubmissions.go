package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"agentbench/internal/submission"
	"agentbench/internal/text"
)

func newValidateSubmissions() *cobra.Command {
	var trust trustFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "validate-submissions",
		Short: "Check every submission in a folder",
		Long: `Check each .json file as build-leaderboard does: its id, its figures against its
episodes, its signatures, and that no run is there twice. It exits 1 if any is
invalid. An unsigned file is valid.`,
		Example: "  agentbench validate-submissions",
		Args:    noArguments,
		RunE: func(*cobra.Command, []string) error {
			all, err := trust.checkFolder()
			if err != nil {
				return err
			}
			if len(all) == 0 {
				warn(trust.submissionsDir + " holds no submissions")
			}
			return printValidation(all, asJSON)
		},
	}
	trust.addFlags(cmd)
	addJSONFlag(cmd, &asJSON)
	allowPrefixes(cmd, "submissions-dir", "signing-key-env", "json")
	return cmd
}

func printValidation(all []submission.Checked, asJSON bool) error {
	var faults, notes []string
	statuses := map[submission.Status]int{}
	for _, c := range all {
		if c.Err != nil {
			faults = append(faults, c.Err.Error())
			continue
		}
		trust := c.Entry.Trust
		if statuses[trust.Status]++; trust.Reason != submission.ReasonUnsigned && trust.Reason != string(trust.Status) {
			notes = append(notes, describeChecked(c))
		}
	}
	style := styleFor(os.Stdout)
	mark, verdict := style.Good("✓"), error(nil)
	if len(faults) > 0 {
		mark, verdict = style.Bad("✗"), &exitError{code: exitCheckFailed}
	}
	if asJSON {
		results := make([]map[string]any, len(all))
		for i, c := range all {
			results[i] = checkedJSON(c)
		}
		return cmp.Or(printJSON(map[string]any{"count": len(all), "valid": len(all) - len(faults), "invalid": len(faults), "results": results}), verdict)
	}
	fmt.Print(listSome(notes), listSome(faults))
	fmt.Printf("%s %s: %d verified, %d signed, %d community, %d invalid\n", mark, text.Count(len(all), "submission"),
		statuses[submission.Verified], statuses[submission.Signed], statuses[submission.Community], len(faults))
	return verdict
}

func checkedJSON(c submission.Checked) map[string]any {
	result := map[string]any{"path": c.Path, "valid": c.Err == nil, "verification_reason": c.Reason}
	if c.Err != nil {
		result["error"] = c.Err.Error()
		return result
	}
	trust := c.Entry.Trust
	result["submission_id"], result["agent_name"] = c.Entry.ID, c.Entry.Claimed.Name
	result["verified"], result["verification_status"], result["held_out"] = trust.Status == submission.Verified, trust.Status, trust.HeldOut
	for name, value := range map[string]string{"key_id": trust.KeyID, "key_name": trust.KeyName, "basis": string(trust.Basis)} {
		if result[name] = nil; value != "" {
			result[name] = value
		}
	}
	return result
}
