// Package gitsource fetches a stranger's git repository with no prompt, hook,
// filter or submodule, and with no credential on a command line.
package gitsource

import (
	"net/url"
	"strings"
)

// A Repository is a git source. Only login holds credentials.
type Repository struct {
	// Shown is as the user wrote it.
	URL, Ref, Shown string
	login           *url.Userinfo
}

// Parse reads owner/name on GitHub or a URL, with an optional @ref. It admits
// nothing that git could take for an option, a refspec or a transport helper.
func Parse(spec string) (repo Repository, ok bool) {
	server, path, login, ok := splitServer(spec)
	path, ref, hasRef := strings.Cut(path, "@")
	if !ok || path == "" || path[0] == '-' || (hasRef && !isRef(ref)) {
		return Repository{}, false
	}
	repo = Repository{URL: server + path, Ref: "HEAD", Shown: server + path, login: login}
	if server == "" {
		owner, name, _ := strings.Cut(path, "/")
		if !isWord(owner, "") || !isWord(name, "") {
			return Repository{}, false
		}
		repo.URL = "https://github.com/" + strings.TrimSuffix(path, ".git") + ".git"
	}
	if hasRef {
		repo.Ref, repo.Shown = ref, repo.Shown+"@"+ref
	}
	return repo, true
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

func isRef(s string) bool { return isWord(s, "/+@") }

// isWord allows ASCII letters, digits, . _ - and the extra characters, but no leading - or +.
func isWord(s, extra string) bool {
	allowed := func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("._-"+extra, r)
	}
	return s != "" && s[0] != '-' && s[0] != '+' && strings.TrimFunc(s, allowed) == ""
}

// IsPinned reports whether the ref is a commit, which can never change.
func (repo Repository) IsPinned() bool {
	return len(repo.Ref) == 40 && strings.Trim(strings.ToLower(repo.Ref), "0123456789abcdef") == ""
}
