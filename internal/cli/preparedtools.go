package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"agentbench/internal/agent"
	"agentbench/internal/jsonfmt"
	"agentbench/internal/record"
	"agentbench/internal/suite"
	"agentbench/internal/task"
	"agentbench/internal/tools"
)

// preparedToolsCommand answers one MCP message for a prepared episode, which
// has no running harness. The state is rebuilt from the log of earlier calls.
const preparedToolsCommand = "prepared-tools"

func newPreparedTools() *cobra.Command {
	return &cobra.Command{
		Use: preparedToolsCommand + " FOLDER", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return answerPrepared(cmd.Context(), args[0]) },
	}
}

func answerPrepared(ctx context.Context, dir string) error {
	box, err := preparedToolbox(dir)
	if err != nil {
		return fmt.Errorf("%w: run agentbench prepare again", err)
	}
	lock := flock.New(filepath.Join(dir, "tools.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	logPath := filepath.Join(dir, record.ToolLogFile)
	var log []task.ToolCall
	if err := readJSONFile(logPath, &log); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var reply bytes.Buffer
	if log, err = tools.AnswerOnce(ctx, box, tools.Options{}, log, os.Stdin, &reply); err != nil {
		return err
	}
	data, err := jsonfmt.Indented(log)
	if err == nil {
		err = os.WriteFile(logPath, data, 0o644)
	}
	if err == nil {
		_, err = reply.WriteTo(os.Stdout)
	}
	return err
}

func preparedToolbox(dir string) (*task.Toolbox, error) {
	var card struct {
		task.Info
		Seed  int64 `json:"seed"`
		Level int   `json:"level"`
	}
	if err := readJSONFile(filepath.Join(dir, agent.TaskFile), &card); err != nil {
		return nil, err
	}
	entry, err := suite.Bind(card.Info)
	if err := cmp.Or(err, checkLevel(card.Level)); err != nil {
		return nil, err
	}
	instance, err := entry.Task.New(task.Params{Seed: card.Seed, Level: card.Level})
	if err != nil {
		return nil, err
	}
	if instance.Tools == nil {
		return nil, fmt.Errorf("task %s has no tools", card.ID)
	}
	return instance.Tools, nil
}

func readJSONFile(path string, v any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
