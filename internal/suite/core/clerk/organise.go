package clerk

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"agentbench/internal/task"
)

// OrganiseFiles solves file_organise.
func OrganiseFiles(c *Clerk) {
	rules := c.readFilingRules()
	var moved []string
	for _, file := range c.looseFiles() {
		if rules.held[file.name] {
			continue
		}
		folder := rules.folderFor(file)
		if folder == "" {
			c.fail(fmt.Errorf("%s states no category that the rules cover", file.name))
		}
		if rules.conflicts != "" && c.exists(folder+file.name) {
			folder = rules.conflicts
		}
		c.write("fs_move_file", task.Args{"source": file.name, "destination": folder}, nil, func() bool { return !c.exists(file.name) })
		moved = append(moved, folder+file.name+"\n")
	}
	if lines := strings.Join(moved, ""); rules.index != "" {
		c.write("fs_append_file", task.Args{"path": rules.index, "content": lines}, nil,
			func() bool { return strings.HasSuffix(c.stored(rules.index), lines) })
	}
}

// filingRules leave empty what organise_rules.md does not mention.
type filingRules struct {
	folders                           map[string]string
	drafts, archive, conflicts, index string
	archiveBefore                     string
	held                              map[string]bool
	people                            map[string]person
}

func (c *Clerk) readFilingRules() filingRules {
	text := c.given("organise_rules.md")
	rules := filingRules{
		folders:       map[string]string{},
		drafts:        capture(text, `is draft goes in (\S+)`),
		archive:       capture(text, `is before \d+ goes in (\S+)`),
		archiveBefore: capture(text, `is before (\d+)`),
		conflicts:     capture(text, `put the loose one in (\S+)`),
		index:         capture(text, `append one line to (\S+)`),
		held:          map[string]bool{},
	}
	for _, rule := range regexp.MustCompile(`Category (\w+) goes in (\S+)`).FindAllStringSubmatch(text, -1) {
		rules.folders[rule[1]] = rule[2]
	}
	if strings.Contains(text, "legal hold") {
		for _, m := range c.saidBy("counsel", "#records") {
			rules.held[capture(m.Text, `(file_\d+\.\w+)`)] = !strings.Contains(m.Text, "lifted")
		}
	}
	if strings.Contains(text, "<team>") {
		rules.people = c.people()
	}
	return rules
}

// capture returns the first group of a pattern's first match, or "".
func capture(text, pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func (r filingRules) folderFor(file looseFile) string {
	switch category := file.field("category"); {
	case file.field("status") == "draft":
		return r.drafts
	case category == "logs" && file.field("year") < r.archiveBefore:
		return r.archive
	default:
		return strings.Replace(r.folders[category], "<team>", r.people[file.field("owner")].Team, 1)
	}
}

type looseFile struct{ name, content string }

func (f looseFile) field(name string) string { return capture(f.content, name+`\W+(\w+)`) }

// looseFiles prefers the workspace's copies, which cost no calls.
func (c *Clerk) looseFiles() (files []looseFile) {
	read := c.given
	names, err := fs.Glob(c.workspace, "file_*")
	c.fail(err)
	if len(names) == 0 {
		entries := list[string](c, "fs_list_directory", task.Args{"path": "."}, "entries")
		read, names = c.stored, slices.DeleteFunc(entries, func(name string) bool { return !strings.HasPrefix(name, "file_") })
	}
	for _, name := range names {
		files = append(files, looseFile{name, read(name)})
	}
	return files
}

func (c *Clerk) exists(path string) bool {
	var result struct{ Exists bool }
	c.call("fs_file_exists", task.Args{"path": path}, &result)
	return result.Exists
}
