package registry

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentbench/internal/text"
)

const (
	listTimeout  = 20 * time.Second
	fetchTimeout = 2 * time.Minute
	maxGitOutput = 64 << 20

	// loginVariable carries a URL's credentials to git, off its command line.
	loginVariable = "AGENTBENCH_GIT_AUTHORIZATION"
)

// A clone is a throw-away bare repository. Nothing is checked out, so no
// filter, link or submodule of the source has any effect.
type clone struct {
	dir          string
	repo         repository
	options, env []string
}

func newClone(ctx context.Context, dir string, repo repository, environ []string) (*clone, error) {
	c := &clone{dir: dir, repo: repo, env: gitEnviron(environ)}
	c.options = []string{"--git-dir=" + dir, "-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	if repo.login != nil {
		password, _ := repo.login.Password()
		c.env = append(c.env, loginVariable+"=Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte(repo.login.Username()+":"+password)))
		// Git would send the header on to wherever it is redirected.
		c.options = append(c.options, "--config-env=http.extraHeader="+loginVariable, "-c", "http.followRedirects=false")
	}
	c.remove()
	_, err := c.git(ctx, listTimeout, nil, "init", "--quiet", "--bare", "--template=")
	return c, err
}

// gitEnviron forbids prompts, and drops what would point git at the user's
// own repository, as when we are run from one of its hooks.
func gitEnviron(environ []string) []string {
	local := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_NAMESPACE"}
	env := slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(local, name)
	})
	return append(env, "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
}

// remove may leave files; the next fetch tries again.
func (c *clone) remove() { _ = os.RemoveAll(c.dir) }

// listRef asks the server where the ref points. A commit needs no asking.
func (c *clone) listRef(ctx context.Context) (string, error) {
	if c.repo.isPinned() {
		return "", nil
	}
	listing, err := c.git(ctx, listTimeout, nil, "ls-remote", "--", c.repo.url, c.repo.ref)
	if err == nil && len(listing) == 0 {
		err = fmt.Errorf("it has no %s: name a branch, a tag or a commit of 40 digits", c.repo.ref)
	}
	return string(listing), err
}

func (c *clone) download(ctx context.Context) (snapshot, error) {
	if _, err := c.git(ctx, fetchTimeout, nil, "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", c.repo.url, c.repo.ref); err != nil {
		return snapshot{}, err
	}
	commit, err := c.git(ctx, listTimeout, nil, "rev-parse", "--verify", "FETCH_HEAD^{commit}")
	if err != nil {
		return snapshot{}, err
	}
	files, err := c.readManifests(ctx)
	return snapshot{Commit: string(bytes.TrimSpace(commit)), Files: files}, err
}

func (c *clone) readManifests(ctx context.Context) (files []snapshotFile, err error) {
	tree, err := c.git(ctx, listTimeout, nil, "ls-tree", "-r", "-z", "--full-tree", "FETCH_HEAD")
	if err != nil {
		return nil, err
	}
	var objects []byte
	for entry := range strings.SplitSeq(string(tree), "\x00") {
		// "MODE TYPE OBJECT\tPATH", where a regular file's mode starts with 100.
		if about, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(about, "100") && isManifest(path) {
			files = append(files, snapshotFile{Path: path})
			objects = append(objects, about[strings.LastIndexByte(about, ' ')+1:]+"\n"...)
		}
	}
	contents, err := c.git(ctx, listTimeout, objects, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	for i := range files {
		header, rest, _ := bytes.Cut(contents, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git did not fetch %s", files[i].Path)
		}
		files[i].Data, contents = rest[:size], rest[size+1:]
	}
	// The order of a walk, which decides between two of one name.
	slices.SortFunc(files, func(a, b snapshotFile) int {
		return slices.Compare(strings.Split(a.Path, "/"), strings.Split(b.Path, "/"))
	})
	return files, nil
}

func (c *clone) git(ctx context.Context, timeout time.Duration, stdin []byte, args ...string) ([]byte, error) {
	stdout, stderr, err := program{
		path: "git", args: slices.Concat(c.options, args), env: c.env, stdin: stdin, timeout: timeout, maxOutput: maxGitOutput,
	}.run(ctx)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not installed: install it, or set AGENTBENCH_AGENTS_SOURCE to a folder")
	}
	if _, exited := errors.AsType[*exec.ExitError](err); exited && stderr != "" {
		return nil, fmt.Errorf("git: %s", text.Line(strings.Join(strings.Fields(stderr), " "), 300))
	}
	return stdout, err
}
