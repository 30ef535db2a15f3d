package dockerfile

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentbench/internal/sandbox"
)

// folderOf makes files from pairs of name and content. A content that starts with "->" makes a link.
func folderOf(t *testing.T, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		file := filepath.Join(dir, pair[0])
		succeed(t, os.MkdirAll(filepath.Dir(file), 0o700))
		if target, isLink := strings.CutPrefix(pair[1], "->"); isLink {
			succeed(t, os.Symlink(target, file))
		} else {
			succeed(t, os.WriteFile(file, []byte(pair[1]), 0o600))
		}
	}
	return dir
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unpacked describes the archive of c, one entry to a line.
func unpacked(t *testing.T, c Context) string {
	t.Helper()
	var archive bytes.Buffer
	succeed(t, c.WriteTar(&archive))
	var lines []string
	for r := tar.NewReader(&archive); ; {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(lines, "\n")
		}
		succeed(t, err)
		content, err := io.ReadAll(r)
		succeed(t, err)
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %o %s%s", h.Name, h.Mode, h.Linkname, content)))
	}
}

func TestListLeavesOut(t *testing.T) {
	outside := folderOf(t, "answer", "secret")
	dir := folderOf(t,
		".dockerignore", "\ufeff# comment\r\n**/*.log\r\nbuild\r\ncache\r\n!build/keep\r\n.dockerignore\r\n",
		"a.log", "", "src/b.log", "", "src/main", "m", "build/keep", "k", "build/drop", "", "cache/x", "",
		"skills/s", "", "runs/r", "", "out", "->"+outside, "alias", "->runs")
	files, err := List(sandbox.Recipe{Context: dir, Omit: []string{"skills"}, Hidden: []string{filepath.Dir(dir), filepath.Join(dir, "alias")}})
	succeed(t, err)
	want := "build/ 700\nbuild/keep 600 k\nout 777 " + outside + "\nsrc/ 700\nsrc/main 600 m"
	if got := unpacked(t, files); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestListNamesBadPattern(t *testing.T) {
	_, err := List(sandbox.Recipe{Context: folderOf(t, ".dockerignore", "fine\n[oops\n")})
	if err == nil || !strings.Contains(err.Error(), ".dockerignore:2: ") {
		t.Errorf("err = %v", err)
	}
}

func TestDigestFollowsContentAlone(t *testing.T) {
	digest := func(dir string, also ...string) string {
		files, err := List(sandbox.Recipe{Context: dir})
		succeed(t, err)
		sum, err := files.Digest(also...)
		succeed(t, err)
		return sum
	}
	first, old, executable := digest(folderOf(t, "a", "1")), folderOf(t, "a", "1"), folderOf(t, "a", "1")
	succeed(t, os.Chtimes(filepath.Join(old, "a"), time.Unix(1, 0), time.Unix(1, 0)))
	succeed(t, os.Chmod(filepath.Join(executable, "a"), 0o700))
	if digest(old) != first {
		t.Error("the place or the time changed the digest")
	}
	for change, sum := range map[string]string{
		"content": digest(folderOf(t, "a", "2")), "name": digest(folderOf(t, "b", "1")),
		"link": digest(folderOf(t, "a", "->1")), "mode": digest(executable), "parent": digest(old, "sha256:1"),
	} {
		if sum == first {
			t.Errorf("another %s left the digest as it was", change)
		}
	}
}

func TestShrunkenFileIsAnError(t *testing.T) {
	dir := folderOf(t, "a", "long")
	files, err := List(sandbox.Recipe{Context: dir})
	succeed(t, err)
	succeed(t, os.Truncate(filepath.Join(dir, "a"), 1))
	if err := files.WriteTar(io.Discard); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("err = %v", err)
	}
}

func TestRenderCopies(t *testing.T) {
	dir := folderOf(t, "agent.py", "a", ".env", "secret")
	hidden := []string{filepath.Join(dir, ".env")}
	layer := sandbox.Layer{Copies: []sandbox.Copy{{From: dir, Inside: "/opt/$it's"}, {From: "/usr/local", FromImage: "node:22", Inside: "/n"}}}
	instructions, files, err := Render(layer, "p", "", hidden)
	succeed(t, err)
	if want := `COPY ["p-copy-0","/opt/\\$it\\'s"]` + "\n" + `COPY --from=node:22 ["/usr/local","/n"]` + "\n"; instructions != want {
		t.Errorf("got\n%swant\n%s", instructions, want)
	}
	if got, want := unpacked(t, files), "p-copy-0/ 755\np-copy-0/agent.py 644 a"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for _, bad := range []sandbox.Copy{{From: hidden[0]}, {From: filepath.Join(dir, "missing")}, {FromImage: "a\nRUN b"}} {
		if _, _, err := Render(sandbox.Layer{Name: "--agent-copy", Copies: []sandbox.Copy{bad}}, "p", "", hidden); err == nil || !strings.HasPrefix(err.Error(), "--agent-copy: ") {
			t.Errorf("%+v: err = %v", bad, err)
		}
	}
}

func TestBases(t *testing.T) {
	const stages = "ARG V=1\nFROM go:$V AS Build\nRUN <<E\nFROM none\nE\nFROM build\nFROM scratch\n" +
		"FROM --platform=$BUILDPLATFORM cross\nFROM a:1-$TARGETARCH\nfrom \\\n debian\nFROM debian\n"
	for _, c := range []struct {
		args         []string
		target, want string
	}{{nil, "", "go:1 debian"}, {[]string{"V=2"}, "", "go:2 debian"}, {nil, "build", "go:1"}} {
		if got := strings.Join(Bases(stages, c.args, c.target), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func FuzzBases(f *testing.F) {
	f.Add("ARG V=1\nFROM go:${V:-2} AS b\nFROM b\n")
	f.Fuzz(func(t *testing.T, dockerfile string) {
		for _, base := range Bases(dockerfile, nil, "") {
			succeed(t, CheckImageName(base))
		}
	})
}
