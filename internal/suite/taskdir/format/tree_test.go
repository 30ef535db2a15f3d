package format

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"agentbench/internal/testenv"
)

func TestDigestCoversWhatARunCanUse(t *testing.T) {
	base := harbor("").with(files{
		"tests/shared": "-> ../common/lib", "common/lib/a": "1",
	})
	want := base.read(t).Digest
	same(t, base.with(files{
		"README.md": "", "runs/1/run.json": "", ".git/HEAD": "", "tests/__pycache__/a.pyc": "", "tests/.test.sh.swp": "", "tests/test.sh~": "", "environment/.DS_Store": "",
	}).read(t).Digest, want)
	for _, change := range []files{
		{"tests/test.sh": "false\n"}, {"task.toml": "\n"}, {"solution/solve.sh": ""}, {"environment/.dockerignore": ""},
		{"common/lib/a": "2"}, {"common/lib/a": absent, "common/lib/b": "1"},
	} {
		if base.with(change).read(t).Digest == want {
			t.Errorf("%v is not covered", change)
		}
	}
	composed := base.with(files{"environment/docker-compose.yaml": "build: .."})
	if composed.with(files{"Dockerfile": ""}).read(t).Digest == composed.read(t).Digest {
		t.Error("what Compose builds from is not covered")
	}
	dir := base.write(t)
	for mode, isSame := range map[os.FileMode]bool{0o600: true, 0o755: false} {
		must(t, os.Chmod(filepath.Join(dir, "tests/test.sh"), mode))
		f, err := Read(dir)
		must(t, err)
		same(t, f.Digest == want, isSame)
	}
}

func TestLinksThatLeaveAreRefused(t *testing.T) {
	outside := files{"canary": "canary = [", "test.sh": ""}.write(t)
	for name, changes := range map[string]files{
		"task.toml":               {"task.toml": "-> " + outside + "/canary"},
		"environment/Dockerfile":  {"environment/Dockerfile": "-> " + outside + "/canary"},
		"tests":                   {"tests/test.sh": absent, "tests": "-> " + outside},
		"environment/deep/up":     {"environment/deep/up": "-> ../../.."},
		"tests/top":               {"tests/top": "-> .."},
		"tests/dangling":          {"tests/dangling": "-> ../../absent"},
		"tests/secrets":           {"tests/secrets": "-> ../.env", ".env": "canary"},
		"tests/__pycache__/a.pyc": {"tests/__pycache__/a.pyc": "-> " + outside + "/canary"},
		"common/out":              {"tests/common": "-> ../common", "common/out": "-> " + outside},
	} {
		harbor("").with(changes).wantProblems(t, "sum/"+name+": a link leads from here out of")
	}
	harbor("").with(files{"tests/a/self": "-> .."}).wantProblems(t, "tests: a link in this folder leads back to it")
}

func TestLinksInsideAreFollowed(t *testing.T) {
	f := taskMD("").with(files{"tests": "-> verifier", "environment/.#Dockerfile": "-> user@host.1", "environment/later": "-> built"}).read(t)
	same(t, f.Steps[0].Verifier.Sources, []string{"./verifier"})
}

func TestAPipeDoesNotHang(t *testing.T) {
	dir := harbor("").with(files{"instruction.md": absent}).write(t)
	must(t, exec.Command(testenv.Program(t, "mkfifo"), filepath.Join(dir, "instruction.md")).Run())
	if _, err := Read(dir); err == nil {
		t.Error("the pipe was read")
	}
}

func BenchmarkRead(b *testing.B) {
	for _, folder := range []files{fullHarbor(), fullTaskMD()} {
		dir := folder.write(b)
		b.Run(string(folder.read(b).Kind), func(b *testing.B) {
			for b.Loop() {
				_, err := Read(dir)
				must(b, err)
			}
		})
	}
}
