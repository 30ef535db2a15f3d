package suite

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"agentbench/internal/document"
	"agentbench/internal/score"
	"agentbench/internal/task"
	"agentbench/internal/testenv"
	"agentbench/internal/text"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return text.Decode(data)
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

func loadText(t *testing.T, name, content string) (*Suite, error) {
	t.Helper()
	return Load(filepath.Join(folderOf(t, map[string]string{name: content}), name))
}

func TestSuiteFile(t *testing.T) {
	s := mustLoad(t, "testdata/sample.yaml")
	want := task.Info{
		ID: "margins", Title: "Margins", Family: "data_pipeline", Scenario: "margin_hotspots", Difficulty: "easy",
		Description: "Find the best margin.", Tags: []string{"data", "quick"}, DefaultSeeds: []int64{1, 2},
		Budget:  task.Budget{MaxRuntimeSeconds: 30, MaxToolCalls: new(4)},
		Chaos:   &task.Chaos{FailureRate: 0.5, FailureTypes: []string{"429", "timeout"}, MaxFailuresPerTool: 2, Seed: new(int64(7))},
		Version: mustLoad(t, "core").Entries[0].Info.Version,
	}
	if !reflect.DeepEqual(s.Entries[0].Info, want) {
		t.Errorf("got %+v", s.Entries[0].Info)
	}
	if bare := s.Entries[1].Info; bare.Budget != (task.Budget{MaxRuntimeSeconds: 120}) || bare.Chaos != nil || len(bare.DefaultSeeds) != 0 {
		t.Errorf("defaults: %+v", bare)
	}
	if s.Name != "Café checks" || s.Version != "1.0" || !reflect.DeepEqual(s.Weights, score.Weights{"success": 0.8, "efficiency": 0.2}) {
		t.Errorf("got %+v", s)
	}
}

func TestEverySpellingGivesTheSameSuite(t *testing.T) {
	yaml, json := sample(t, "sample.yaml"), sample(t, "sample.json")
	wide := func(s string) string {
		data, err := binary.Append(nil, binary.BigEndian, utf16.Encode([]rune("\uFEFF"+s)))
		must(t, err)
		return string(data)
	}
	want := mustLoad(t, "testdata/sample.yaml")
	for name, content := range map[string]string{
		"plain.json":     json,
		"flow.yaml":      json,
		"windows.YML":    "\uFEFF" + strings.ReplaceAll(yaml, "\n", "\r\n"),
		"windows.JSON":   "\uFEFF" + strings.ReplaceAll(strings.ReplaceAll(json, "  ", "\t"), "\n", "\r\n"),
		"wide.yaml":      wide(yaml),
		"wide.json":      wide(json),
		"shouting.yaml":  regexp.MustCompile(`\w+:`).ReplaceAllStringFunc(yaml, strings.ToUpper),
		"number.yaml":    strings.Replace(yaml, `"1.0"`, "1.0", 1),
		"number.json":    strings.Replace(json, `"1.0"`, "1.0", 1),
		"quoted.yaml":    strings.NewReplacer("30", `"30"`, "0.8", `'0.8'`, ": 4", ": 4.0", "seed: 7", "seed: !!int 7").Replace(yaml),
		"marked.yaml":    "%YAML 1.2\n---\n# A comment.\n" + yaml + "...\n",
		"block.yaml":     strings.Replace(yaml, "Fix the limiter.", ">\n      Fix the\n      limiter.", 1),
		"merged.yaml":    strings.NewReplacer("title: Margins", "<<: &base {title: Margins}", "title: Limiter", "title: Limiter\n    <<: [*base]").Replace(yaml),
		"overruled.yaml": strings.Replace(yaml, "suite:", "suite:\n  weights: {safety: 1}", 1),
	} {
		got, err := loadText(t, name, content)
		if err != nil || got.Fingerprint() != want.Fingerprint() || got.ContentFingerprint(1) != want.ContentFingerprint(1) || len(got.Warnings) > 0 {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestFolderMergesInNameOrder(t *testing.T) {
	yaml := sample(t, "sample.yaml")
	_, tasks, _ := strings.Cut(yaml, "tasks:")
	s := mustLoad(t, folderOf(t, map[string]string{
		"a.yaml": yaml, "b.yml": "tasks:" + strings.ReplaceAll(tasks, "id: ", "id: more-"), "empty.yaml": "# Later.",
		"z.JSON": `{"version": 2, "weights": {"success": 1}}`, "notes.txt": "{", "._a.yaml": "\x00",
	}))
	if s.Name != "Café checks" || s.Version != "2" || !reflect.DeepEqual(s.Weights, score.Weights{"success": 1, "efficiency": 0.2}) ||
		!slices.Equal(idsOf(s.Entries), []string{"margins", "limiter", "more-margins", "more-limiter"}) {
		t.Errorf("got %+v", s)
	}
	s = mustLoad(t, folderOf(t, map[string]string{"a.yaml": "tasks:" + tasks}))
	if s.Name != "AgentBench Combined Suite" || s.Version != "0.2.7" || !reflect.DeepEqual(s.Weights, score.DefaultWeights()) {
		t.Errorf("defaults: %+v", s)
	}
	_, err := Load(folderOf(t, map[string]string{"a.yaml": yaml, "b.yaml": yaml}))
	wantError(t, err, "a.yaml:11; give each task its own")
	_, err = Load(t.TempDir())
	wantError(t, err, "holds no .yaml")
}

func TestErrorsNameTheLineAndTheRemedy(t *testing.T) {
	for _, c := range [][4]string{
		{"yaml", "    title: Limiter\n", "", ":26: this task has no title; it needs id, title"},
		{"yaml", "title: Limiter", "titel: Limiter", `:27: this task has no title; is "titel" meant`},
		{"yaml", "title: Limiter", "title: [Limiter]", ":27: title must be text, but it is a list"},
		{"yaml", "title: Limiter", "title: A\n    Title: B", `:28: key "title" is already on line 27`},
		{"yaml", "title: Limiter", "title: a: b", ":27: not valid YAML"},
		{"yaml", "title: Limiter", "title: *other", `:27: alias "other" has no anchor`},
		{"yaml", "title: Limiter", "title: !include x", `:27: tag "!include"`},
		{"yaml", "[data, quick]", "data", ":17: tags must be a list"},
		{"yaml", "[1, 2]", "[1.5]", ":18: a seed must be a whole number"},
		{"yaml", "repo_patch", "repo_pach", `:28: scenario "rate_limit_boundary" is in family "repo_patch"`},
		{"yaml", "margin_hotspots", "margin_hotspot", `:14: unknown scenario "margin_hotspot"; did you mean "margin_hotspots"?`},
		{"yaml", "repo_patch\n    scenario: rate_limit_boundary", "repo\n    scenario: x", `:28: unknown family "repo"; did you mean "repo_patch"?`},
		{"yaml", "id: limiter", "id: margins", `:26: id "margins" is already used`},
		{"yaml", "id: limiter", `id: "a\e[2J"`, `:26: id "a\x1b[2J" has a control character`},
		{"yaml", "id: limiter", `id: " "`, ":26: an id must be 1 to 128 bytes"},
		{"yaml", "seconds: 30", "seconds: 0", ":20: max_runtime_seconds must be a whole number from 1"},
		{"yaml", "success: 0.8", "success: -1", ":7: the weight of success must be a number from 0"},
		{"yaml", "success: 0.8", "success:", ":7: the weight of success must be a number from 0 to 1000000, but it is empty"},
		{"yaml", "Café checks", `"a\nb"`, `:2: name "a\nb" has a control character`},
		{"yaml", "success: 0.8", "success: NaN", ":7: the weight of success must be a number from 0"},
		{"yaml", "0.8\n  efficiency: 0.2", "0", ":7: every weight is 0"},
		{"yaml", "rate: 0.5", "rate: 15", ":23: failure_rate must be a number from 0 to 1"},
		{"yaml", "429", "503", `:24: unknown failure type "503"`},
		{"yaml", "429, timeout", "", ":24: failure_types is empty"},
		{"yaml", "tasks:", "task:", `:10: ignoring unknown key "task"; did you mean "tasks"?`},
		{"yaml", "tasks:", "---\ntasks:", ":11: a second YAML document"},
		{"yaml", "é", "\xe9", ":2: the text is not UTF-8"},
		{"json", `"version": "1.0",`, "", ":1: this JSON suite has no version"},
		{"json", `"1.0",`, `"1.0"`, ":4: not valid JSON"},
		{"json", `"easy"`, "{}", ":15: difficulty must be text, but it is a mapping"},
	} {
		content := strings.Replace(sample(t, "sample."+c[0]), c[1], c[2], 1)
		_, err := loadText(t, "s."+c[0], content)
		wantError(t, err, "s."+c[0]+c[3])
	}
	_, err := loadText(t, "empty.yaml", "")
	wantError(t, err, "empty.yaml: the suite has no tasks")
	_, err = loadText(t, "tabs.yaml", "suite:\n\tname: x\n")
	wantError(t, err, "replace tabs")
}

func TestLikelyMistakesWarn(t *testing.T) {
	s, err := loadText(t, "s.yaml", strings.NewReplacer("tags:", "tag:", "[1, 2]", "[1, 1]").Replace(sample(t, "sample.yaml")))
	must(t, err)
	if len(s.Warnings) != 2 || !strings.HasSuffix(s.Warnings[0], `s.yaml:17: ignoring unknown key "tag"; did you mean "tags"?`) {
		t.Errorf("got %q", s.Warnings)
	}
}

func TestHostileFilesAreRefusedByName(t *testing.T) {
	var bomb, staircase strings.Builder
	bomb.WriteString("a0: &a0 []\n")
	for i := range 300 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		fmt.Fprintf(&staircase, "%*sa:\n", i, "")
	}
	for _, c := range [][3]string{
		{"large.yaml", strings.Repeat(" ", document.MaxBytes+1), "larger than the limit of 16 MiB"},
		{"bomb.yaml", bomb.String(), "aliases expand"},
		{"loop.yaml", "tasks: &a [*a]", "has no anchor before it"},
		{"brackets.yaml", strings.Repeat("[", document.MaxBytes), "deeper than 200"},
		{"dashes.yaml", strings.Repeat("- ", 1000), "deeper than 200"},
		{"mixed.yaml", "[" + strings.Repeat("- ", 1000) + "]", "deeper than 200"},
		{"staircase.yaml", staircase.String(), "deeper than 200"},
		{"keys.yaml", strings.Repeat("a: 1\n", 5000), "more than 1000 keys"},
		{"braces.yaml", "{" + strings.Repeat("a,", 5000) + "}", "more than 1000 keys"},
		{"directive.yaml", "%TAG !! x\n---\n!!map ", "%TAG directives are not supported"},
		{"key.yaml", strings.Repeat("a", 5000) + ": 1", "longer than 1024"},
		{"items.yaml", "[" + strings.Repeat("1,", 200_000), "more than 200000 lines"},
		{"brackets.json", strings.Repeat("[", document.MaxBytes), "deeper than 200"},
		{"closed.json", strings.Repeat("[", 201) + strings.Repeat("]", 201), "deeper than 200"},
	} {
		_, err := loadText(t, c[0], c[1])
		wantError(t, err, c[2])
		wantError(t, err, c[0])
	}
}

func TestAPipeDoesNotHang(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe.yaml")
	must(t, exec.Command(testenv.Program(t, "mkfifo"), pipe).Run())
	for _, path := range []string{pipe, filepath.Dir(pipe)} {
		_, err := Load(path)
		wantError(t, err, "pipe.yaml: not a regular file")
	}
}

func FuzzSuiteFile(f *testing.F) {
	f.Add(sample(f, "sample.yaml"), false)
	f.Add(sample(f, "sample.json"), true)
	f.Add("a: &a {b: !!str 1}\ntasks:\n- <<: *a\n  ? id\n  : |\n    x\n", false)
	f.Fuzz(func(t *testing.T, content string, asJSON bool) {
		name := map[bool]string{false: "s.yaml", true: "s.json"}[asJSON]
		var s *Suite
		root, err := parse(name, []byte(content))
		if err == nil {
			r := newReader(name, "")
			r.addFile(root, asJSON)
			s, err = r.finish()
		}
		if err == nil {
			_, _ = s.Fingerprint(), s.ContentFingerprint(1)
		} else if message := err.Error(); !strings.HasPrefix(message, name) || message != text.Inert(message) {
			t.Errorf("error %q", message)
		}
	})
}
