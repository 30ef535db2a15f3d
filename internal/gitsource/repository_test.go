package gitsource

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for spec, want := range map[string][3]string{
		"benchflow-ai/agents@main":          {"https://github.com/benchflow-ai/agents.git", "main", "benchflow-ai/agents@main"},
		"o/r.git":                           {"https://github.com/o/r.git", "HEAD", "o/r.git"},
		"o/r@pkg@1.0":                       {"https://github.com/o/r.git", "pkg@1.0", "o/r@pkg@1.0"},
		"https://u:p@example.com:8/r@a/b":   {"https://example.com:8/r", "a/b", "https://example.com:8/r@a/b"},
		"https://token@example.com/r":       {"https://example.com/r", "HEAD", "https://example.com/r"},
		"git@example.com:o/r.git@v1":        {"git@example.com:o/r.git", "v1", "git@example.com:o/r.git@v1"},
		"ssh://git:secret@example.com:22/r": {"ssh://git@example.com:22/r", "HEAD", "ssh://git@example.com:22/r"},
	} {
		if repo, ok := Parse(spec); !ok || [3]string{repo.URL, repo.Ref, repo.Shown} != want {
			t.Errorf("%s: got %+v, %v", spec, repo, ok)
		}
	}
	for _, spec := range []string{
		"word", "o/r/more", "o/r@", "-o/r", "o/r@--option", "o/r@a:b", "o/r@+a", "o/r@*", "ext::command", "ext://example.com/r",
		"ssh://-option/r", "ssh://-option@example.com/r", "git@example.com:-r", "user:secret@example.com/r",
		"https://u:se/cret@example.com/r", "https://example.com/r?token=secret", "https://example.com",
	} {
		if repo, ok := Parse(spec); ok {
			t.Errorf("%s is accepted, as %+v", spec, repo)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, spec := range []string{"benchflow-ai/agents@main", "https://u:p@example.com/r@v1", "git@example.com:o/r", "file:///r"} {
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		repo, ok := Parse(spec)
		if ok && (repo.URL[0] == '-' || repo.Ref[0] == '-' || strings.ContainsAny(repo.Ref, ":* \n")) {
			t.Errorf("accepted %+v", repo)
		}
	})
}
