package command

import (
	"path"

	"agentbench/internal/agent"
	"agentbench/internal/sandbox"
)

const (
	// promptName is the one placeholder whose value is free text.
	promptName  = "prompt"
	workDirName = "work_dir"

	// RepoDir is where an agent that is an image finds the user's current folder.
	RepoDir = "/agentbench_host_repo"
)

// placeholders gives every placeholder's value for a job.
func placeholders(job agent.Job, workDir string) map[string]string {
	container := agent.PathsIn(sandbox.RunDir)
	return map[string]string{
		"task_file":   job.Paths.TaskFile,
		"prompt_file": job.Paths.PromptFile,
		"workspace":   job.Paths.Workspace,
		"result_file": job.Paths.ResultFile,
		"run_dir":     job.Paths.RunDir,
		"mcp_config":  path.Join(job.Paths.RunDir, mcpConfigFile),
		workDirName:   workDir,
		promptName:    job.Prompt,

		// For commands that start a container of their own.
		"docker_host_run_dir":      job.Paths.RunDir,
		"docker_host_repo":         workDir,
		"docker_container_run_dir": container.RunDir,
		"docker_task_file":         container.TaskFile,
		"docker_prompt_file":       container.PromptFile,
		"docker_workspace":         container.Workspace,
		"docker_result_file":       container.ResultFile,
		"docker_repo":              RepoDir,
	}
}
