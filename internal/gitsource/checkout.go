package gitsource

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"agentbench/internal/text"
)

// checkoutTimeout allows for a benchmark with gigabytes of data.
const checkoutTimeout = time.Hour

// Options say what to check out.
type Options struct {
	// Repo is a folder of the host, owner/name on GitHub, or a URL.
	Repo string
	// Ref is a branch, a tag or a commit; the default branch if empty.
	Ref string
	// Path is the only folder that is checked out; the top if empty.
	Path     string
	CacheDir string
	// Env is git's environment.
	Env []string
}

// Checkout returns a cached folder with the files of Path, which has that
// folder's name, or the repository's. The caller must not change it. A commit
// that is named in full and is in the cache needs neither git nor a network.
func Checkout(ctx context.Context, o Options) (dir, commit, publicURL string, err error) {
	c, err := newCheckout(o)
	if err != nil {
		return "", "", "", err
	}
	if commit = strings.ToLower(c.repo.Ref); !c.repo.IsPinned() || !isFolder(c.dir(commit)) {
		commit, err = c.refresh(ctx, o.Env)
	}
	if errors.Is(err, ErrNoGit) {
		err = fmt.Errorf("%w; install it, or download the tasks and use --tasks-dir", err)
	}
	if err != nil {
		return "", "", "", fmt.Errorf("cannot fetch %s: %w", text.Inert(c.repo.Shown), err)
	}
	return c.dir(commit), commit, c.repo.URL, nil
}

// A checkout is one folder of one repository, at any commit.
type checkout struct {
	repo Repository
	// folder is slash-separated, and empty for the top.
	folder string
	// base starts the names of all its files in the cache.
	base string
}

func newCheckout(o Options) (checkout, error) {
	repo, err := locate(strings.TrimSpace(o.Repo), strings.TrimSpace(o.Ref))
	if err != nil {
		return checkout{}, err
	}
	folder := path.Clean(strings.Trim(filepath.ToSlash(o.Path), "/"))
	if !filepath.IsLocal(folder) {
		return checkout{}, fmt.Errorf("--source-path %q leaves the repository; give a folder below its top", text.Clip(o.Path, 200))
	}
	if folder == "." {
		folder = ""
	}
	if o.CacheDir == "" {
		return checkout{}, errors.New("there is no cache folder to fetch into; set HOME")
	}
	key := sha256.Sum256([]byte(repo.URL + "\n" + folder))
	base, err := filepath.Abs(filepath.Join(o.CacheDir, fmt.Sprintf("%x", key[:8])))
	return checkout{repo, folder, base}, err
}

func locate(spec, ref string) (Repository, error) {
	repo, ok := Parse(spec)
	if absolute, err := filepath.Abs(spec); err == nil && isFolder(spec) {
		repo, ok = Repository{URL: absolute, Ref: "HEAD", Shown: spec}, true
	} else if strings.HasPrefix(spec, ".") {
		ok = false
	}
	switch {
	case !ok:
		// There is no telling which part of it is a password.
		return Repository{}, errors.New("--source-repo is no folder that exists, owner/name on GitHub or git URL; correct it")
	case ref == "":
		return repo, nil
	case !isRef(ref):
		return Repository{}, fmt.Errorf("--source-ref %q is no branch, tag or commit; name one", text.Clip(ref, 200))
	case repo.Ref != "HEAD":
		return Repository{}, errors.New("--source-repo ends in @ and a ref, and --source-ref gives one too; remove one of the two")
	}
	repo.Ref = ref
	return repo, nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// dir ends in the name that the folder has upstream, as a task is called by it.
func (c checkout) dir(commit string) string {
	address := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(c.repo.URL), "/"), ".git"), "/")
	name := cmp.Or(c.folder, address)
	if name = name[strings.LastIndexAny(name, "/:")+1:]; name == "." || !filepath.IsLocal(name) {
		name = "repository"
	}
	return filepath.Join(c.base+"-"+commit, name)
}

// refresh returns the commit that the ref now points to, once that is in the cache.
func (c checkout) refresh(ctx context.Context, environ []string) (string, error) {
	clone, err := Open(ctx, c.base, c.repo, environ, checkoutTimeout)
	if err != nil {
		return "", err
	}
	defer clone.Close()
	listing, err := clone.ListRef(ctx)
	if err != nil {
		return "", err
	}
	// While the server says the same of a ref, its commit is the same.
	memo := fmt.Sprintf("%s-%x.commit", c.base, sha256.Sum256([]byte(c.repo.Ref+"\n"+listing)))
	if commit, err := os.ReadFile(memo); err == nil && isFolder(c.dir(string(commit))) {
		return string(commit), nil
	}
	commit, err := clone.Fetch(ctx)
	if err == nil && !isFolder(c.dir(commit)) {
		err = c.store(ctx, clone, c.dir(commit))
	}
	if err != nil {
		return "", err
	}
	return commit, os.WriteFile(memo, []byte(commit), 0o600)
}

// store renames, so that dir is whole or absent.
func (c checkout) store(ctx context.Context, clone *Clone, dir string) error {
	entries, err := clone.Entries(ctx)
	if err != nil {
		return err
	}
	if entries, err = below(c.folder, entries); err != nil {
		return err
	}
	staging := filepath.Join(clone.dir, "tree")
	if err := extract(ctx, clone, entries, staging); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	return os.Rename(staging, dir)
}

// below returns the entries of a folder, with paths that start there.
func below(folder string, all []Entry) (entries []Entry, err error) {
	if folder == "" {
		return all, nil
	}
	for _, e := range all {
		if e.Path == folder {
			return nil, fmt.Errorf("--source-path %q is a file, a link or a submodule; give a folder", text.Clip(folder, 200))
		}
		if rest, ok := strings.CutPrefix(e.Path, folder+"/"); ok {
			e.Path = rest
			entries = append(entries, e)
		}
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("it has no folder %q; %s", text.Clip(folder, 200), suggestFolder(folder, all))
	}
	return entries, nil
}

func suggestFolder(wanted string, entries []Entry) string {
	var folders []string
	seen := map[string]bool{".": true}
	for _, e := range entries {
		for folder := path.Dir(e.Path); !seen[folder]; folder = path.Dir(folder) {
			folders, seen[folder] = append(folders, folder), true
		}
	}
	if nearest, near := text.Nearest(wanted, folders); near {
		return fmt.Sprintf("did you mean %q?", text.Clip(nearest, 200))
	}
	return "correct --source-path"
}
