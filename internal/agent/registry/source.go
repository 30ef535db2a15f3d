package registry

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// DefaultSource is BenchFlow's public repository of manifests.
const DefaultSource = "benchflow-ai/agents@main"

// autoload fills gaps from the source. Whatever goes wrong is only a warning.
func (r *Registry) autoload(ctx context.Context) {
	spec := strings.TrimSpace(r.config.Source)
	if slices.Contains([]string{"", "off", "0", "none", "disabled", "false"}, strings.ToLower(spec)) {
		r.consulted = "disabled"
		return
	}
	shown, found, err := r.readSource(ctx, spec)
	r.consulted = "'" + shown + "'"
	if err != nil && ctx.Err() == nil {
		r.fail("Agents source failed: %v", err)
	}
	// Clashes are expected: the public repository repeats the built-in names.
	r.mergeLeniently(found)
}

func (r *Registry) readSource(ctx context.Context, spec string) (shown string, found []candidate, err error) {
	if folder := expandHome(spec, r.config.Home); isFolder(folder) || filepath.IsAbs(folder) || strings.ContainsAny(spec[:1], ".~") {
		found, err = readFolder(folder, Source)
		return spec, found, err
	}
	repo, err := parseRepository(spec)
	if err != nil {
		// There is no telling which part of it is a password.
		return "…", nil, err
	}
	kept, err := r.fetchCached(ctx, repo)
	for _, file := range kept.Files {
		found = append(found, parse(repo.shown+"/"+file.Path, file.Data, Origin{Source, repo.shown, kept.Commit}))
	}
	return repo.shown, found, err
}

// A repository is a git source. Only login holds credentials.
type repository struct {
	url, ref, shown string
	login           *url.Userinfo
}

var errBadSource = errors.New("it is no folder, owner/repo[@ref], git URL[@ref] or off: correct AGENTBENCH_AGENTS_SOURCE or BENCHFLOW_AGENTS_SOURCE")

// parseRepository admits nothing that git could take for an option, a refspec
// or a transport helper.
func parseRepository(spec string) (repo repository, err error) {
	server, path, login, ok := splitServer(spec)
	path, ref, hasRef := strings.Cut(path, "@")
	if !ok || path == "" || path[0] == '-' || (hasRef && !isWord(ref, "/+@")) {
		return repository{}, errBadSource
	}
	repo = repository{url: server + path, ref: "HEAD", shown: server + path, login: login}
	if server == "" {
		owner, name, _ := strings.Cut(path, "/")
		if !isWord(owner, "") || !isWord(name, "") {
			return repository{}, errBadSource
		}
		repo.url = "https://github.com/" + strings.TrimSuffix(path, ".git") + ".git"
	}
	if hasRef {
		repo.ref, repo.shown = ref, repo.shown+"@"+ref
	}
	return repo, nil
}

// splitServer takes "scheme://host" or "user@host:" off the front, if one is there.
func splitServer(spec string) (server, path string, login *url.Userinfo, ok bool) {
	if !strings.Contains(spec, "://") {
		account, path, isSSH := strings.Cut(spec, ":")
		if !isSSH {
			return "", spec, nil, true
		}
		user, host, _ := strings.Cut(account, "@")
		return account + ":", path, nil, isWord(user, "") && isWord(host, "")
	}
	u, err := url.Parse(spec)
	if err != nil || strings.ContainsAny(spec, "?#") || (u.Scheme != "file" && !isWord(u.Host, ":[]")) {
		return "", "", nil, false
	}
	server = u.Scheme + "://" + u.Host
	switch user := u.User.Username(); {
	case u.Scheme == "https" || u.Scheme == "http":
		return server, u.EscapedPath(), u.User, true
	case u.Scheme == "ssh" && user != "":
		return "ssh://" + user + "@" + u.Host, u.EscapedPath(), nil, isWord(user, "")
	}
	return server, u.EscapedPath(), nil, u.Scheme == "ssh" || u.Scheme == "git" || u.Scheme == "file"
}

// isWord allows ASCII letters, digits, . _ - and the extra characters, but no leading - or +.
func isWord(s, extra string) bool {
	allowed := func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("._-"+extra, r)
	}
	return s != "" && s[0] != '-' && s[0] != '+' && strings.TrimFunc(s, allowed) == ""
}

// isPinned reports whether the ref is a commit, which can never change.
func (repo repository) isPinned() bool {
	return len(repo.ref) == 40 && strings.Trim(strings.ToLower(repo.ref), "0123456789abcdef") == ""
}
