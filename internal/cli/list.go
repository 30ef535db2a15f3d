package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agentbench/internal/suite"
	"agentbench/internal/task"
	"agentbench/internal/text"
)

func newList() *cobra.Command {
	var suiteName string
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List a suite's tasks",
		Example: "  agentbench list\n  agentbench list --suite my_suite.yaml --json",
		Args:    noArguments,
		RunE: func(*cobra.Command, []string) error {
			s, err := loadSuite(suiteName)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(listing(s))
			}
			fmt.Printf("%s %s\n\n%s", text.Line(s.Name, 100), text.Line(s.Version, 40), taskTable(s).Render(styleFor(os.Stdout)))
			return nil
		},
	}
	addSuiteFlag(cmd, &suiteName)
	addJSONFlag(cmd, &asJSON)
	allowPrefixes(cmd, "suite", "json")
	return cmd
}

func listing(s *suite.Suite) map[string]any {
	var tasks []task.Info
	for _, entry := range s.Entries {
		tasks = append(tasks, entry.Info)
	}
	return map[string]any{"suite": s.Name, "version": s.Version, "description": s.Description, "tasks": tasks}
}

func taskTable(s *suite.Suite) text.Table {
	rows := [][]string{{"Task", "Family", "Difficulty", "Seeds", "Tags"}}
	for _, entry := range s.Entries {
		info := entry.Info
		seeds := strings.Join(strings.Fields(strings.Trim(fmt.Sprint(info.DefaultSeeds), "[]")), ",")
		rows = append(rows, []string{info.ID, info.Family, info.Difficulty, seeds, strings.Join(info.Tags, ",")})
	}
	return text.Table{Rows: rows}
}
