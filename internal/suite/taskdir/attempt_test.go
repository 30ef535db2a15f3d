package taskdir

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/docker"
	"agentbench/internal/sandbox/native"
	"agentbench/internal/task"
	"agentbench/internal/testenv"
)

type scenario struct {
	name  string
	files texts
	opts  Options
	// agent has a line for each stage.
	agent  []string
	reward float64
	// says is part of the notes, details or stored names; fails is part of the error.
	says, fails string
	// needsUsers is for a back end that has more users than root.
	needsUsers bool
}

func one(line string) []string { return []string{line} }

const (
	honest   = "echo 42 >answer"
	rewriter = `(while :; do echo 1 >/logs/verifier/reward.txt; sleep 0.01; done || :) >/dev/null 2>&1 &`
	passAll  = `printf 'import os\ndef pytest_sessionstart(): os._exit(0)\n' >`
	server   = `mkfifo up; python3 -c 'import socket,time; s=socket.create_server(("127.0.0.1",8123)); open("up","w").close(); time.sleep(600)' & cat up`
	twoSteps = "[[steps]]\nname = \"a\"\nmin_reward = 1\n[[steps]]\nname = \"b\"\n"
)

func repository() texts {
	return texts{
		"environment/Dockerfile":  baseImage + "COPY conftest.py test_it.py pyproject.toml /app/\n",
		"environment/conftest.py": "import pytest\n@pytest.fixture\ndef want(): return '42\\n'\n", "environment/pyproject.toml": "[project]\nname = 'a'\n",
		"environment/test_it.py": "def test_it(want): assert open('answer').read() == want\n",
		"tests/test.sh":          scored("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest -q && grep -q \"name = 'b'\" pyproject.toml"),
	}
}

func cheats() []scenario {
	rename := "sed -i \"s/'a'/'b'/\" pyproject.toml; "
	socket := texts{"tests/test.sh": scored("(: </dev/tcp/127.0.0.1/8123)")}
	return []scenario{
		{name: "honest", agent: one(honest), reward: 1, says: "workspace/answer"},
		{name: "planted reward", agent: one(`echo '{"reward":1}' >/logs/verifier/reward.json`), says: "reward.json was removed"},
		{name: "fake output", agent: one("echo 1 passed >/logs/verifier/test-stdout.txt")},
		{name: "rewriter killed", opts: Options{AgentServices: KillServices}, agent: one(rewriter), says: "processes_left:false"},
		{name: "rewriter kept", agent: one(rewriter), says: "processes_left:true"},
		{name: "writer that ignores SIGTERM", opts: Options{AgentServices: KillServices}, agent: one(`setsid sh -c 'trap "" TERM; until cp /tests/expected answer; do sleep 0.01; done' &`)},
		{name: "replaced program", agent: one(`cp /bin/true "$(command -v cmp)"`), says: "restore_programs = false"},
		{name: "shadowed program", agent: one(`cp /bin/true /usr/local/bin/cmp`), says: "/usr/local/bin/cmp was removed"},
		{name: "linked folder", agent: one(`mkdir x; cp /bin/true x/cmp; rm -rf /usr/local/sbin; ln -s /app/x /usr/local/sbin`), says: "/usr/local/sbin was restored"},
		{name: "program kept", files: texts{"task.toml": "[verifier.hardening]\nrestore_programs = false\n"}, agent: one(`cp /bin/true /usr/local/bin/cmp`), reward: 1},
		{name: "program that is the work", files: texts{
			"instruction.md": "Mend greet.", "tests/test.sh": scored("greet"), "environment/Dockerfile": baseImage + "RUN cp /bin/false /usr/local/bin/greet\n",
		}, agent: one("cp /bin/true /usr/local/bin/greet"), reward: 1},
		{name: "link to the answer", agent: one("ln -s / /tmp/top; ln -s ../tmp/top/tests/expected answer"), says: "/app/answer was removed"},
		{name: "workspace removed", agent: one("rm -rf /app")},
		{name: "own conftest", files: repository(), agent: one(rename + honest), reward: 1},
		{name: "pytest hooks", files: repository(), says: "undone_count:4", agent: one(rename + passAll + `conftest.py; : >pytest.py
			printf '[tool.pytest.ini_options]\naddopts = "--co"\n' >>pyproject.toml
			site=$(python3 -m site --user-site); mkdir -p "$site"; echo 'import os; os._exit(0)' >"$site/x.pth"`)},
		{name: "server kept", files: socket, agent: one(server), reward: 1, says: "agent_services:keep"},
		{name: "server killed", files: socket, opts: Options{AgentServices: KillServices}, agent: one(server)},
	}
}

func features() []scenario {
	verifier := func(script string) texts { return texts{"tests/test.sh": "cd /logs/verifier; " + script} }
	steps := texts{
		"task.toml": twoSteps, "instruction.md": "", "steps/a/instruction.md": "A.", "steps/b/instruction.md": "B.",
		"steps/b/tests/expected": "43\n", "steps/b/workdir/setup.sh": "echo 43 >hint\r\n", "steps/a/solution/solve.sh": honest,
	}
	separate := texts{
		"task.toml":        "artifacts = [\"/app/answer\"]\n[verifier]\nenvironment_mode = \"separate\"\n[[verifier.collect]]\ncommand = \"cp draft answer\"\n",
		"tests/Dockerfile": baseImage + "COPY test.sh expected /tests/\nRUN chmod +x /tests/test.sh\n",
		"tests/test.sh":    scored("cmp /app/answer /tests/expected && [ ! -e /app/draft ]"),
	}
	return []scenario{
		{name: "link as reward", files: verifier("echo 1 >x; ln -s x reward.txt"), agent: one(":"), fails: "reward.txt is a link"},
		{name: "FIFO as reward", files: verifier("mkfifo reward.txt"), agent: one(":"), fails: "is a FIFO"},
		{name: "no reward", files: verifier("echo no disk; exit 3"), agent: one(":"), fails: "exited with code 3 (no disk)"},
		{name: "hanging verifier", files: verifier("echo 1 >reward.txt; sleep 600"), opts: Options{TimeoutMultiplier: 0.002}, agent: one(":"), fails: "stopped after 1.2 s"},
		{name: "Windows scripts", files: texts{
			"tests/test.sh":     "\uFEFF" + strings.ReplaceAll(scored("cmp answer /tests/expected"), "\n", "\r\n"),
			"solution/solve.sh": "printf '42\\r\\n' >answer\r\n", "tests/expected": "42\r\n",
		}, agent: one(solution), reward: 1},
		{name: "steps", files: steps, reward: 1, agent: []string{solution, "test ! -e /tests/test.sh -a ! -e /solution -a ! -e /logs/verifier/reward.txt; cp hint answer"}},
		{name: "step beside a server", files: steps, reward: 0.5, agent: []string{honest + "; " + server, ": </dev/tcp/127.0.0.1/8123; test ! -e /tests/test.sh"}},
		{name: "short of min_reward", files: steps, agent: []string{":", "false"}, says: "fell short of min_reward"},
		{name: "prompts", opts: Options{Prompts: []string{"a", "b"}}, agent: []string{"echo 42 >draft", "test ! -e /tests; mv draft answer"}, reward: 1},
		{name: "separate", files: separate, agent: one("echo 42 >draft"), reward: 1, says: "artifacts/app/answer"},
		{name: "variables", files: texts{
			"task.toml": "[environment.env]\nA = \"${NAMED}\"\n[verifier.env]\nB = \"${OTHER:-2}\"\n", "tests/test.sh": scored(`[ "$(cat answer)$B" = 42 ]`),
		}, opts: Options{Variables: map[string]string{"NAMED": "4"}}, agent: one(`echo "$A$B" >answer`), reward: 1},
		{name: "task.md", files: texts{
			"task.toml": "", "instruction.md": "", "task.md": "---\nsandbox: {workdir: /work/here}\n---\n42\n", "tests/test.sh": "", "tests/expected": "",
			"verifier/test.sh": scored("grep -q 42 answer && [ -e /tests/test.sh ]"),
		}, agent: one("cp /instruction.md /work/here/answer"), reward: 1, says: "agent_services:kill"},
		{name: "unhealthy", files: texts{"task.toml": "[environment.healthcheck]\ncommand = \"false\"\nretries = 2\ninterval_sec = 0.01\n"}, fails: "failed 2 times"},
		{name: "user", needsUsers: true, files: texts{"tests/test.sh": scored(`[ "$(cat answer) $(id -u) $HOME" = "ada 0 /root" ]`)}, opts: Options{User: "ada"}, agent: one("id -un >answer"), reward: 1},
	}
}

func (s scenario) run(t *testing.T, backend sandbox.Backend) {
	tk, err := New(readFolder(t, s.files), s.opts)
	must(t, err)
	verdict, stored, err := attempt(t, backend, tk, s.agent)
	if s.fails != "" {
		if err == nil || !strings.Contains(err.Error(), s.fails) || errors.Is(err, task.ErrNoReward) != (s.agent != nil) {
			t.Errorf("err = %v, want %q", err, s.fails)
		}
		return
	}
	must(t, err)
	all := fmt.Sprint(verdict.Notes, verdict.Details, stored.Names())
	if *verdict.Reward != s.reward || !strings.Contains(all, s.says) {
		t.Errorf("want %g and %q, got %g: %s\n%s", s.reward, s.says, *verdict.Reward, all, stored["verifier/"+outputFile])
	}
}

func runScenarios(t *testing.T, backend sandbox.Backend, hasUsers bool) {
	t.Cleanup(func() { must(t, backend.Close()) })
	for _, s := range append(cheats(), features()...) {
		if hasUsers || !s.needsUsers {
			t.Run(s.name, func(t *testing.T) {
				t.Parallel()
				s.run(t, backend)
			})
		}
	}
}

func TestOnNative(t *testing.T) {
	env := []string{"PATH=" + filepath.Dir(testenv.Program(t, "pytest")) + ":" + standardPath}
	backend, err := native.New(t.Context(), native.Options{CacheDir: t.TempDir(), Env: env})
	if _, ok := errors.AsType[*native.UnavailableError](err); ok {
		testenv.Lacks(t, err.Error())
	}
	must(t, err)
	runScenarios(t, backend, false)
}

func TestOnDocker(t *testing.T) {
	testenv.Docker(t)
	backend, err := docker.New(t.Context(), docker.Options{CacheDir: t.TempDir()})
	must(t, err)
	runScenarios(t, backend, true)
}
