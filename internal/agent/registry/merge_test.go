package registry

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A tree maps slash-separated paths to contents.
type tree map[string]string

func (files tree) writeTo(t *testing.T, root string) string {
	t.Helper()
	for path, content := range files {
		path = filepath.Join(root, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func (files tree) write(t *testing.T) string { return files.writeTo(t, t.TempDir()) }

// declare writes a manifest whose launch_cmd tells it from others of its name.
func declare(name, launch string, aliases ...string) string {
	source := fmt.Sprintf("contract_version = '1.0'\nname = %q\ninstall_cmd = ''\nlaunch_cmd = %q\n", name, launch)
	if len(aliases) > 0 {
		source += "aliases = ['" + strings.Join(aliases, "', '") + "']\n"
	}
	return source
}

// A subject is a registry and all that it has said.
type subject struct {
	*Registry
	said, warned []string
}

func tryOpen(t *testing.T, config Config) (s *subject, err error) {
	s = &subject{}
	config.Reserved = []string{"reference", "oracle"}
	config.Say = func(message string) { s.said = append(s.said, message) }
	config.Warn = func(message string) { s.warned = append(s.warned, message) }
	s.Registry, err = Open(t.Context(), config)
	return s, err
}

func open(t *testing.T, config Config) *subject {
	t.Helper()
	s, err := tryOpen(t, config)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *subject) find(t *testing.T, name string) Entry {
	t.Helper()
	entry, err := s.Find(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return entry
}

func (s *subject) missed(t *testing.T, name string) string {
	t.Helper()
	entry, err := s.Find(t.Context(), name)
	if err == nil {
		t.Fatalf("%s is found, as %s", name, entry.Name)
	}
	return err.Error()
}

func wantMatch(t *testing.T, got any, pattern string) {
	t.Helper()
	if !regexp.MustCompile("(?s)" + pattern).MatchString(fmt.Sprint(got)) {
		t.Errorf("got %v, want %s", got, pattern)
	}
}

// An outcome is a fatal error, or else the warnings and what each name launches.
type outcome struct {
	fatal, warning string
	launches       map[string]string
}

func (want outcome) check(t *testing.T, config Config) {
	s, err := tryOpen(t, config)
	if want.fatal != "" {
		wantMatch(t, err, want.fatal)
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	s.missed(t, "absent")
	for name, launch := range want.launches {
		if got, _ := s.Lookup(name); got.LaunchCmd != launch {
			t.Errorf("%s launches %q, want %q", name, got.LaunchCmd, launch)
		}
	}
	if wantMatch(t, s.warned, want.warning); want.warning == "" && len(s.warned) > 0 {
		t.Errorf("warned %q", s.warned)
	}
}

func TestCollisions(t *testing.T) {
	type launches = map[string]string
	builtin := open(t, Config{})
	claude, gemini := builtin.find(t, "claude").LaunchCmd, builtin.find(t, "gemini").LaunchCmd
	for _, row := range []struct {
		name        string
		a, b        string
		dir, source outcome
	}{
		{
			"invalid manifest", "name = 1", declare("b", "B"),
			outcome{fatal: `a.manifest.toml:1: contract_version is missing`},
			outcome{warning: `Skipped .*a.manifest.toml:1`, launches: launches{"b": "B"}},
		},
		{
			"name declared twice", declare("x", "A"), declare("x", "B", "late"),
			outcome{fatal: `b.manifest.toml: the name "x" is also declared in .*a.manifest.toml`},
			outcome{launches: launches{"x": "A", "late": ""}},
		},
		{
			"name is a registered name", declare("claude-agent-acp", "A", "extra"), declare("b", "B"),
			outcome{launches: launches{"claude-agent-acp": "A", "claude": "A", "extra": "A"}},
			outcome{launches: launches{"claude-agent-acp": claude, "extra": "", "b": "B"}},
		},
		{
			"name is another's alias", declare("claude", "A"), declare("b", "B"),
			outcome{fatal: `the name "claude" is an alias of claude-agent-acp`},
			outcome{launches: launches{"claude": claude, "b": "B"}},
		},
		{
			"alias is another's name", declare("a", "A", "gemini", "free"), declare("b", "B"),
			outcome{fatal: `the alias "gemini" belongs to gemini`},
			outcome{launches: launches{"gemini": gemini, "a": "A", "free": "A"}},
		},
		{
			"alias is another's alias", declare("a", "A", "claude"), declare("b", "B"),
			outcome{fatal: `the alias "claude" belongs to claude-agent-acp`},
			outcome{launches: launches{"claude": claude, "a": "A"}},
		},
		{
			"alias declared twice", declare("a", "A", "x"), declare("b", "B", "x"),
			outcome{fatal: `b.manifest.toml: the alias "x" belongs to a`},
			outcome{launches: launches{"x": "A", "b": "B"}},
		},
		{
			"alias is a later name", declare("a", "A", "b"), declare("b", "B"),
			outcome{fatal: `a.manifest.toml: the alias "b" belongs to b`},
			outcome{launches: launches{"a": "A", "b": "B"}},
		},
		{
			"name is reserved", declare("reference", "A"), declare("b", "B"),
			outcome{fatal: `the name "reference" is reserved`},
			outcome{launches: launches{"reference": "", "b": "B"}},
		},
		{
			"alias is reserved", declare("a", "A", "oracle"), declare("b", "B"),
			outcome{fatal: `the alias "oracle" is reserved`},
			outcome{launches: launches{"oracle": "", "a": "A"}},
		},
	} {
		root := tree{"a/manifest.toml": row.a, "b/manifest.toml": row.b}.write(t)
		t.Run(row.name+"/dir", func(t *testing.T) { row.dir.check(t, Config{Dir: root}) })
		t.Run(row.name+"/source", func(t *testing.T) { row.source.check(t, Config{Source: root}) })
	}
	missing := filepath.Join(t.TempDir(), "missing")
	t.Run("root missing/dir", func(t *testing.T) { outcome{}.check(t, Config{Dir: missing}) })
	t.Run("root missing/source", func(t *testing.T) {
		outcome{warning: "missing is not a folder"}.check(t, Config{Source: missing})
	})
}

func TestReplacementKeepsWhatAManifestCannotSay(t *testing.T) {
	before := open(t, Config{}).find(t, "claude").Extras
	root := tree{"a/manifest.toml": declare("claude-agent-acp", "A")}.write(t)
	after := open(t, Config{Dir: root}).find(t, "claude").Extras
	if len(after.CredentialFiles) == 0 || !slices.Equal(after.CredentialFiles, before.CredentialFiles) || after.EffortOption != before.EffortOption {
		t.Errorf("got %+v, had %+v", after, before)
	}
	if !before.Relocatable || after.Relocatable {
		t.Errorf("relocatable went from %v to %v", before.Relocatable, after.Relocatable)
	}
}

func TestTrustDependsOnOrigin(t *testing.T) {
	root := tree{"a/manifest.toml": declare("a", "A") + "[agentbench]\nrelocatable = true\ncredential_files = ['.a/key']"}.write(t)
	if got := open(t, Config{Dir: root}).find(t, "a").Extras; got.Relocatable || len(got.CredentialFiles) != 1 {
		t.Errorf("from the folder: %+v", got)
	}
	if got := open(t, Config{Source: root}).find(t, "a").Extras; got.Relocatable || len(got.CredentialFiles) != 0 {
		t.Errorf("from the source: %+v", got)
	}
}
