package taskdir

import (
	"context"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentbench/internal/sandbox"
)

var (
	// pytestsOwn and pytestsShared match the files that configure pytest: wholly, or in one section.
	pytestsOwn    = pattern(`/(conftest\.py|\.?pytest\.(ini|toml))$`)
	pytestsShared = pattern(`/(pyproject\.toml|setup\.cfg|tox\.ini)$`)
	// sectionHeader takes any brackets around the name, as Python does in entry_points.txt.
	sectionHeader = pattern(`^\s*\[[][]*([^][]*)[][]*\]\s*([#;].*)?$`)
	pytestSection = pattern(`^(pytest|pytest11|tool:pytest|tool\.pytest(\..*)?)$`)
)

func isPytestHook(name string) bool {
	return pytestsOwn().MatchString(name) || pytestsShared().MatchString(name)
}

// pytestRule covers pytest's configuration and plugins.
func (e *examiner) pytestRule(name string) *rule {
	dir, base := path.Dir(name), path.Base(name)
	if base == "entry_points.txt" && strings.HasSuffix(strings.ToLower(dir), "-info") && e.python.used && !e.wantsPlugin(dir) {
		return &rule{what: "it made pytest load a plugin that no index supplied", optOut: keepConftestsKey, spares: addsNoOwnPlugin, mend: mendSection}
	}
	site, _ := splitSite(name)
	aboveTests := within(e.Inside, dir)
	if !isPytestHook(name) || !aboveTests && (e.python.confined || site != "" || strings.Contains(name, "/.cache/")) {
		return nil
	}
	switch own := pytestsOwn().MatchString(name); {
	case !aboveTests && e.asksFor(base) && (own || e.asksFor("pytest")):
		return nil
	case own:
		return &rule{what: "pytest would load it", optOut: keepConftestsKey}
	}
	return &rule{what: "its section for pytest had changed, and only that was undone", optOut: keepConftestsKey, mend: mendSection}
}

// wantsPlugin reports whether the task names the package of a folder such as name-1.0.dist-info.
func (e *examiner) wantsPlugin(metadata string) bool {
	name, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(path.Base(metadata), ".egg-info"), ".dist-info"), "-")
	return slices.ContainsFunc([]string{name, strings.ReplaceAll(name, "_", "-")}, func(name string) bool {
		return slices.Contains(e.PytestPlugins, name) || strings.HasPrefix(name, "pytest") && e.names(name) && name != "pytest"
	})
}

func addsNoOwnPlugin(ctx context.Context, h *hardener, now sandbox.File) (bool, error) {
	if now.Mode.IsRegular() && now.Data != nil && !strings.Contains(string(now.Data), "pytest11") {
		return true, nil
	}
	return h.isInstalled(ctx, now)
}

// mendSection puts back only what a file says to pytest, since the rest may be the work.
func mendSection(_ context.Context, _ *hardener, now, original *sandbox.File) (*sandbox.File, error) {
	var before string
	if original != nil {
		before = string(original.Data)
	}
	_, wanted := splitSections(before)
	switch {
	case now == nil && (wanted == "" || path.Base(original.Path) == "entry_points.txt"):
		return nil, nil
	case now == nil || !now.Mode.IsRegular() || now.Data == nil:
		return original, nil
	case sameToPytest(now.Path, string(now.Data), before):
		return now, nil
	}
	rest, _ := splitSections(string(now.Data))
	mended := rest + wanted
	if strings.TrimSpace(mended) == "" || !sameToPytest(now.Path, mended, before) {
		return original, nil
	}
	return &sandbox.File{Path: now.Path, Mode: now.Mode, Data: []byte(mended)}, nil
}

// splitSections parts an INI or TOML file into the sections that are not pytest's and those that are.
func splitSections(content string) (others, pytests string) {
	var parts [2]strings.Builder
	part := &parts[0]
	for _, line := range strings.Split(strings.TrimSuffix(lineEnd().ReplaceAllString(content, "\n"), "\n"), "\n") {
		if header := sectionHeader().FindStringSubmatch(line); header != nil {
			if part = &parts[0]; pytestSection().MatchString(strings.Trim(header[1], " \t\"'")) {
				part = &parts[1]
			}
		}
		part.WriteString(line + "\n")
	}
	return parts[0].String(), parts[1].String()
}

// lineEnd matches all that Python ends a line at.
var lineEnd = pattern(`\r\n|[\r\v\f\x1c-\x1e\x{85}\x{2028}\x{2029}]`)

func sameToPytest(name, a, b string) bool {
	if path.Ext(name) == ".toml" {
		// TOML has many ways to spell one table. A file that does not parse configures nothing.
		return reflect.DeepEqual(pytestTable(a), pytestTable(b))
	}
	_, a = splitSections(a)
	_, b = splitSections(b)
	return strings.TrimSpace(a) == strings.TrimSpace(b)
}

func pytestTable(content string) any {
	var file map[string]any
	if toml.Unmarshal([]byte(content), &file) != nil {
		return nil
	}
	tool, _ := file["tool"].(map[string]any)
	return tool["pytest"]
}
