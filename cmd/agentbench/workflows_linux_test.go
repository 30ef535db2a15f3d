package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentbench/internal/testenv"
)

const submissionsFolder = "leaderboard/submissions/"

// shellIn runs commands in a folder, with no git configuration but a name.
func shellIn(t *testing.T, dir, script string, variables ...string) string {
	t.Helper()
	shell := exec.CommandContext(t.Context(), "bash", "-ec", script)
	shell.Dir = dir
	shell.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.test", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.test",
	}, variables...)
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return strings.TrimSpace(string(output))
}

// sampleSubmissions makes three folders of one submission each, signed with the
// HMAC key "secret": old, new, and again, which is new's run submitted later.
func sampleSubmissions(t *testing.T) string {
	dir := t.TempDir()
	shellIn(t, dir, `run() { agentbench run `+badAgent+` --seed $1 --sandbox host --quiet; }
		submit() {
			agentbench submit --summary runs/latest/summary.json --submissions-dir $1 --signing-key-env KEY --agent-name idle \
				--agent-version $1 --organization x --creator x --framework x --model none --runtime x --integration builtin
		}
		run 2; submit old; run 3; submit new; submit again`, "KEY=secret")
	return dir
}

// A history's script starts on the branch pr, just forked from main. It has
// $S, the submissions folder; $OLD, a file there; and $NEW, a valid file to add.
const historyPrelude = `S=leaderboard/submissions; OLD=$(echo $S/[0-9a-f]*.json); NEW=$(echo "$SAMPLES"/new/*.json)
	save() { git add -A; git commit -qm change --allow-empty; }
	add() { cp "$NEW" $S; save; }
	add_again() { cp "$SAMPLES"/again/*.json $S; save; }
	on() { git switch -q "$1"; }
	move_main() { on main; echo later >>README.md; save; on pr; }
	`

type pullRequests struct{ samples, base string }

func newPullRequests(t *testing.T) pullRequests {
	testenv.Program(t, "git")
	p := pullRequests{sampleSubmissions(t), t.TempDir()}
	shellIn(t, p.base, `git init -qb main --template=; mkdir -p .github/workflows `+submissionsFolder+`
		cp "$SAMPLES"/old/*.json `+submissionsFolder+`; echo '{' >`+submissionsFolder+`long-broken.json
		echo first >README.md; echo 'on: push' >.github/workflows/ci.yml
		git add -A; git commit -qm first; git switch -qc pr`, "SAMPLES="+p.samples)
	return p
}

// open makes the history, and returns the job that judges it, in a clone of main.
func (p pullRequests) open(t *testing.T, history string) (j *githubJob, head string) {
	origin := t.TempDir()
	must(t, os.CopyFS(origin, os.DirFS(p.base)))
	head = shellIn(t, origin, historyPrelude+"{ "+history+"\n} >/dev/null 2>&1; git update-ref refs/pull/7/head pr; git rev-parse pr", "SAMPLES="+p.samples)
	pull := object{"number": 7, "state": "open", "draft": false, "base": object{"ref": "main"}, "head": object{"sha": head}}
	j = newGithubJob(t, "pull_request_target", object{"pull_request": pull})
	j.answer("pulls/7", pull)
	shellIn(t, j.workspace, `git init -q --template=; git remote add origin "$ORIGIN"`, "ORIGIN="+origin)
	return j, head
}

func (j *githubJob) autoMerge(wantedExit int) string {
	j.t.Helper()
	return j.runWorkflow("auto-merge-submissions.yml", "merge", wantedExit)
}

func TestGithubAutoMerge(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	p := newPullRequests(t)
	t.Run("accepts", p.testAccepted)
	t.Run("refuses", p.testRefused)
	t.Run("races", p.testRaces)
}

func (p pullRequests) testAccepted(t *testing.T) {
	for name, history := range map[string]string{
		"an added file":            `add`,
		"a base that moved on":     `add; move_main`,
		"a merge of the base":      `add; move_main; git merge --no-edit main`,
		"a board's first file":     `on main; git rm -r leaderboard; save; git switch -C pr; mkdir -p $S; add`,
		"a change that was undone": `echo x >README.md; save; git revert --no-edit HEAD; add`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j, head := p.open(t, history)
			j.autoMerge(0)
			mustMatch(t, "the requests", j.writes(), `^PUT pulls/7/merge \{"sha": "`+head+`", "merge_method": "squash".*\nPOST .*\*\*Merged`)
		})
	}
}

func (p pullRequests) testRefused(t *testing.T) {
	const (
		notPlain = "is not a .json file directly in"
		entry    = `git update-index --add --cacheinfo `
	)
	for _, c := range []struct{ name, history, says string }{
		{"nothing", `save`, "adds no submission"},
		{"an edit", `echo >>$OLD; add`, "is edited"},
		{"a change of mode", `chmod +x $OLD; add`, "is edited"},
		{"a deletion", `rm $OLD; add`, "is deleted"},
		{"a rename", `mv $OLD $S/moved.json; save`, "is deleted or renamed"},
		{"a symlink", `ln -s "$NEW" $S; save`, "mode 120000"},
		{"a symlink for the folder", `rm -r $S; ln -s "$SAMPLES/new" $S; save`, notPlain},
		{"a submodule", entry + `160000,$(git rev-parse HEAD),$S/module.json; git commit -m module`, "mode 160000"},
		{"an executable", `install -m 755 "$NEW" $S; save`, "mode 100755"},
		{"a nested path", `mkdir $S/sub; cp "$NEW" $S/sub; save`, notPlain},
		{"an empty folder", `add; empty=$(git mktree </dev/null)
			git reset $(git commit-tree -p HEAD -m empty $({ git ls-tree HEAD; printf '040000 tree %s\tx\n' $empty; } | git mktree))`, "` x ` " + notPlain},
		{"a hidden name", `cp "$NEW" $S/.json; save`, notPlain},
		{"a name that ends a line", `cp "$NEW" $S/$'a.json\n'; save`, notPlain},
		{"a hostile name", "cp \"$NEW\" $S/$'$(touch ran)`\\n::error::@all <img>\\xff.json'; save", "- `` " + submissionsFolder + `\$\(touch ran\)` + "`" + `\\n::error::@all <img>\\xff.json ` + "`` is not"},
		{"a name in other letters", `cp "$NEW" $S/LONG-broken.json; save`, "already taken"},
		{"too many files", `for i in {1..11}; do cp "$NEW" $S/$i.json; done; save`, "11 paths"},
		{"too large a file", `add; printf '%1048576s' >>$S/${NEW##*/}; save`, "larger than"},
		{"an invalid file", `echo '{}' >$S/empty.json; add`, "Not valid: .*empty.json"},
		{"a copy", `cp $OLD $S/copy.json; save`, "Not valid: .*copy.json"},
		{"two of one run", `add; add_again`, "Not valid: .*duplicate"},
		{"a duplicate of what the base gained", `add_again; on main; add`, "Not valid: .*duplicate"},
		{"a duplicate that would oust the base's", `add; on main; add_again`, "Not valid: .*duplicate"},
		{"a name that the base gained", `add; on main; echo later >README.md; add`, "already taken"},
		{"a new key", `mkdir leaderboard/keys; echo key >leaderboard/keys/mine.json; add`, "keys/mine.json ` " + notPlain},
		{"a change of a key", `on main; mkdir leaderboard/keys; echo a >leaderboard/keys/k; save; git switch -C pr; echo b >leaderboard/keys/k; add`, "keys/k ` is edited"},
		{"a workflow", `echo evil >.github/workflows/ci.yml; add`, "ci.yml ` is edited"},
		{"a workflow behind a base that moved on", `echo evil >.github/workflows/ci.yml; save; add; move_main`, "ci.yml ` is edited"},
		{"a workflow in a merge commit", `add; move_main; git merge --no-commit main; echo evil >.github/workflows/ci.yml; save`, "ci.yml ` is edited"},
		{"a deletion on a merged branch", `git switch -c side; rm $OLD; save; on pr; add; git merge --no-edit side`, "is deleted"},
		{"a merge that undoes the base", `add; move_main; git merge -s ours --no-edit main`, "README.md ` is edited"},
		{"two starting points", `save; move_main; git branch was main; on main; git merge --no-edit pr; on pr; git merge --no-edit was; add`, "no single starting point"},
		{"no starting point", `git checkout --orphan other; add; git branch -f pr`, "no single starting point"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			j, _ := p.open(t, c.history)
			mustMatch(t, "the log", j.autoMerge(0), "not (?m)^::error")
			mustMatch(t, "the summary", j.summary(), c.says)
			mustMatch(t, "the requests", j.writes(), `^POST issues/7/comments .*Not merged.*\n$`)
			mustMatch(t, "the workspace", shellIn(t, j.workspace, "echo *"), `^\*$`)
		})
	}
}

func (p pullRequests) testRaces(t *testing.T) {
	for name, change := range map[string]object{
		"a later push": {"head": object{"sha": strings.Repeat("b", 40)}},
		"another base": {"base": object{"ref": "release"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j, head := p.open(t, "add")
			pull := object{"state": "open", "draft": false, "base": object{"ref": "main"}, "head": object{"sha": head}}
			maps.Copy(pull, change)
			j.answer("pulls/7", pull)
			mustMatch(t, "the log", j.autoMerge(0), "has changed since")
			mustMatch(t, "the requests", j.writes(), "^$")
		})
	}
	t.Run("the base gains the file during the check", func(t *testing.T) {
		t.Parallel()
		j, _ := p.open(t, "add; git switch -c later main; echo later >README.md; add")
		binary, err := exec.LookPath("agentbench")
		must(t, err)
		wrapper := filepath.Join(t.TempDir(), "agentbench")
		script := fmt.Sprintf("#!/bin/sh\ngit -C %q branch -qf main later\nexec %q \"$@\"\n", shellIn(t, j.workspace, "git remote get-url origin"), binary)
		shellIn(t, j.workspace, `printf %s "$SCRIPT" >"$TO"; chmod +x "$TO"`, "SCRIPT="+script, "TO="+wrapper)
		j.env["PATH"] = filepath.Dir(wrapper) + ":" + j.env["PATH"]
		j.autoMerge(0)
		mustMatch(t, "the requests", j.writes(), `^POST .*already taken.*\n$`)
	})
	t.Run("GitHub refuses the merge", func(t *testing.T) {
		t.Parallel()
		j, _ := p.open(t, "add")
		j.refuse("PUT")
		j.autoMerge(2)
		mustMatch(t, "the requests", j.writes(), `^POST .*because of an error.*HTTP 403`)
	})
}

func TestGithubValidatesAndPublishes(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	samples := sampleSubmissions(t)
	pushed, uploads := firstPush(t)
	must(t, os.CopyFS(filepath.Join(pushed.workspace, submissionsFolder), os.DirFS(samples+"/new")))
	pushed.runWorkflow("validate-submissions.yml", "validate", 0)
	pushed.write(filepath.Join(pushed.workspace, submissionsFolder, "broken.json"), "{")
	pushed.runWorkflow("validate-submissions.yml", "validate", 1)

	const runs, stored = "actions/workflows/eval.yml/runs?branch=main&status=completed&per_page=100&page=1", "actions/runs/10/artifacts?name=agentbench-compare"
	// lastRun lists it below newer runs that must not count.
	lastRun := func(conclusion, verdict string) func(*githubJob) {
		return func(j *githubJob) {
			run, superseded := j.pastRun(10, "schedule", "main", ownRepository), j.pastRun(11, "push", "main", ownRepository)
			run["conclusion"], superseded["conclusion"] = conclusion, "cancelled"
			j.answer(runs, object{"workflow_runs": []object{j.pastRun(12, "pull_request", "main", forkRepository), superseded, run}})
			artifacts := []object{}
			if verdict != "" {
				artifacts = append(artifacts, j.artifact(run, "verdict.json", verdict))
			}
			j.answer(stored, object{"artifacts": artifacts})
		}
	}
	for _, c := range []struct {
		name           string
		github         func(*githubJob)
		secret, status string
	}{
		{"No regression", lastRun("success", `{"result": "passed", "summary": "s", "regression_count": 0}`), "secret", `(?s)"good".*"regression_count": 0.*runs/10"`},
		{"Regression", lastRun("success", `{"result": "regression", "summary": "s", "regression_count": 2}`), "", `(?s)"bad".*"regression_count": 2`},
		{"No baseline", lastRun("success", pushed.read(uploads["agentbench-compare"]+"/verdict.json")), "", `(?s)"warn".*"regression_count": null`},
		{"Error", lastRun("failure", ""), "", `(?s)"warn".*failed before`},
		{"Unknown", lastRun("success", ""), "", "has expired"},
		{"Unknown", func(j *githubJob) { j.answer(runs, object{"workflow_runs": []object{}}) }, "", `(?s)not run yet.*"run_url": null`},
		{"Unknown", func(*githubJob) {}, "", "could not be fetched"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			j := newGithubJob(t, "workflow_run", nil)
			must(t, os.CopyFS(filepath.Join(j.workspace, submissionsFolder), os.DirFS(samples+"/new")))
			j.write(filepath.Join(j.workspace, submissionsFolder, "broken.json"), "{")
			c.github(j)
			j.contexts["secrets.LEADERBOARD_SIGNING_KEY"] = c.secret
			j.runWorkflow("publish-leaderboard.yml", "publish", 0)
			site := filepath.Join(j.workspace, "leaderboard/site")
			mustMatch(t, "ci_status.json", j.read(site+"/ci_status.json"), c.status)
			mustMatch(t, "index.html", j.read(site+"/index.html"), c.name)
			mustMatch(t, "leaderboard.json", j.read(site+"/leaderboard.json"), fmt.Sprintf(`"verified": ?%v`, c.secret != ""))
		})
	}
}
