package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/goccy/go-yaml"

	"agentbench/internal/testenv"
)

type object = map[string]any

// A githubJob runs the shell steps of action.yml or a workflow as a runner
// would, against the fakes in testdata/github.
type githubJob struct {
	t              *testing.T
	workspace, api string
	env            map[string]string
	// contexts has the value of each ${{ expression }}.
	contexts map[string]string
}

type githubStep struct {
	Name, ID, If, Uses, Run string
	Env                     map[string]string
	With                    object
}

type githubFile struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []githubStep }
	Jobs   map[string]struct{ Steps []githubStep }
}

func readGithubFile(t *testing.T, name string) (file githubFile) {
	content, err := os.ReadFile(filepath.Join("../..", name))
	must(t, err)
	must(t, yaml.Unmarshal(content, &file))
	return file
}

// pythonFolder leads past a version manager's shim, which is slow to start.
var pythonFolder = sync.OnceValue(func() string {
	path, _ := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	return filepath.Dir(string(path))
})

func newGithubJob(t *testing.T, eventName string, event object) *githubJob {
	needs(t, "python")
	testenv.Program(t, "bash")
	fakes, err := filepath.Abs("testdata/github")
	must(t, err)
	temp, action := t.TempDir(), t.TempDir()
	// A copy, so that go test sees when a script changes.
	must(t, os.CopyFS(filepath.Join(action, ".github"), os.DirFS("../../.github")))
	j := &githubJob{t: t, workspace: action, api: t.TempDir(), contexts: map[string]string{"github.token": "the-job-token"}}
	j.env = map[string]string{
		"PATH": fakes + ":" + pythonFolder() + ":" + os.Getenv("PATH"), "HOME": temp, "RUNNER_TEMP": temp,
		"AGENTBENCH_AGENTS_SOURCE": "off", "FAKE_API": j.api, "GITHUB_ACTION_PATH": action,
		"GITHUB_SERVER_URL": "https://github.test", "GITHUB_REPOSITORY": "owner/repo", "GITHUB_RUN_ID": "900",
		"GITHUB_EVENT_NAME": eventName, "GITHUB_REF": "refs/heads/main", "GITHUB_REF_NAME": "main",
		"GITHUB_EVENT_PATH": temp + "/event", "GITHUB_OUTPUT": temp + "/output", "GITHUB_STEP_SUMMARY": temp + "/summary",
	}
	payload := object{}
	maps.Copy(payload, event)
	if eventName != "schedule" {
		payload["repository"] = object{"default_branch": "main"}
	}
	if payload["pull_request"] != nil {
		j.env["GITHUB_REF"] = "refs/pull/7/merge"
		j.answer("issues/7/comments?per_page=100&page=1", []any{})
	}
	j.write(j.env["GITHUB_EVENT_PATH"], j.encode(payload))
	return j
}

func (j *githubJob) write(path, content string) {
	must(j.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(j.t, os.WriteFile(path, []byte(content), 0o644))
}

func (j *githubJob) read(path string) string {
	content, err := os.ReadFile(path)
	if !os.IsNotExist(err) {
		must(j.t, err)
	}
	return string(content)
}

func (j *githubJob) encode(value any) string {
	encoded, err := json.Marshal(value)
	must(j.t, err)
	return string(encoded)
}

func (j *githubJob) answer(path string, value any) {
	j.write(filepath.Join(j.api, path+".answer"), j.encode(value))
}

func (j *githubJob) refuse(method string) { j.write(filepath.Join(j.api, "refused "+method), "") }

// writes has a line for each request but a GET: its method, path and body.
func (j *githubJob) writes() string { return j.read(filepath.Join(j.api, "writes")) }

func (j *githubJob) summary() string { return j.read(j.env["GITHUB_STEP_SUMMARY"]) }

// pastRun makes a run of owner/repo known, and returns it. Its code came from the repository headRepository.
func (j *githubJob) pastRun(id int, event, branch string, headRepository int) object {
	run := object{
		"id": id, "event": event, "head_branch": branch, "conclusion": "success",
		"repository": object{"id": ownRepository}, "head_repository": object{"id": headRepository},
	}
	j.answer(fmt.Sprint("actions/runs/", id), run)
	return run
}

const ownRepository, forkRepository = 1, 2

// artifact makes a run's artifact of one file known, and returns it.
func (j *githubJob) artifact(run object, name, content string) object {
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	file, err := files.Create(name)
	must(j.t, err)
	_, err = file.Write([]byte(content))
	must(j.t, err)
	must(j.t, files.Close())
	id := 1000 + run["id"].(int)
	j.write(filepath.Join(j.api, fmt.Sprintf("actions/artifacts/%d/zip.answer", id)), archive.String())
	return object{"id": id, "expired": false, "workflow_run": object{
		"id": run["id"], "head_branch": run["head_branch"], "head_sha": strings.Repeat("a", 40),
		"repository_id": ownRepository, "head_repository_id": run["head_repository"].(object)["id"],
	}}
}

func (j *githubJob) expand(text string) string {
	return regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(text, func(expression string) string {
		return j.contexts[strings.Trim(expression, "${} ")]
	})
}

// runSteps stops at the first step that fails. It leaves out the build, since the test binary is agentbench.
func (j *githubJob) runSteps(steps []githubStep) (log string, exitCode int) {
	for _, step := range steps {
		if step.Run == "" || step.Name == "Build agentbench" || exitCode != 0 {
			continue
		}
		shell := exec.CommandContext(j.t.Context(), "bash", "-e", "-c", step.Run)
		shell.Dir = j.workspace
		for name, value := range j.env {
			shell.Env = append(shell.Env, name+"="+value)
		}
		for name, value := range step.Env {
			shell.Env = append(shell.Env, name+"="+j.expand(value))
		}
		output, _ := shell.CombinedOutput()
		log, exitCode = log+string(output), shell.ProcessState.ExitCode()
		for line := range strings.Lines(j.read(j.env["GITHUB_OUTPUT"])) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			j.contexts["steps."+step.ID+".outputs."+name] = value
		}
	}
	return log, exitCode
}

func (j *githubJob) runWorkflow(name, job string, wantedExit int) (log string) {
	j.t.Helper()
	log, exitCode := j.runSteps(readGithubFile(j.t, ".github/workflows/"+name).Jobs[job].Steps)
	if exitCode != wantedExit {
		j.t.Fatalf("exit code %d, want %d:\n%s", exitCode, wantedExit, log)
	}
	return log
}

func mustMatch(t *testing.T, what, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		pattern, unwanted := strings.CutPrefix(pattern, "not ")
		if regexp.MustCompile(pattern).MatchString(text) == unwanted {
			t.Errorf("%s: match of %q is %v:\n%s", what, pattern, unwanted, text)
		}
	}
}

func TestGithubExpressionsReachNoShell(t *testing.T) {
	workflows, err := fs.Glob(os.DirFS("../.."), ".github/workflows/*.yml")
	must(t, err)
	for _, name := range append(workflows, "action.yml") {
		file := readGithubFile(t, name)
		steps := file.Runs.Steps
		for _, job := range file.Jobs {
			steps = append(steps, job.Steps...)
		}
		if len(steps) == 0 {
			t.Errorf("%s has no steps", name)
		}
		for _, step := range steps {
			// actionlint does not read an action's scripts, so they stay one line long.
			mustMatch(t, name, step.Run, `not \$\{\{`, `not \n`)
			if strings.HasPrefix(step.Uses, "actions/checkout@") {
				mustMatch(t, name+"'s checkout", fmt.Sprint(step.With), `persist-credentials:false`, `not \$\{\{`)
			}
		}
	}
}
