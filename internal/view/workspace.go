package view

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agentbench/internal/text"
)

const (
	mostFiles = 50
	// mostDiffBytes is the largest file that is compared or shown.
	mostDiffBytes   = 1 << 20
	mostDiffLines   = 400
	mostLineLetters = 500
)

// A workspace is the files that a stage changed or, without its originals, all that it left.
type workspace struct {
	Files []fileView
	// Total includes the files past mostFiles.
	Total int
}

type fileView struct {
	Name, Href string
	// Change is "added", "removed", "changed", or empty if that is unknown.
	Change         string
	Lines          []diffLine
	Added, Removed int
	// Note says what is not shown.
	Note string
}

type diffLine struct{ Tone, Text string }

func diffWorkspace(folder *episodeFolder, dir string, names, changed []string, initial map[string]string) workspace {
	w := workspace{Total: len(changed)}
	for _, name := range changed[:min(len(changed), mostFiles)] {
		before, given := initial[name]
		file, after := fileView{Name: name, Change: "removed"}, ""
		if _, kept := slices.BinarySearch(names, name); kept {
			if file, after = readFile(folder, dir, name); given {
				file.Change = "changed"
			} else {
				file.Change = "added"
			}
		}
		if file.Note == "" {
			file.diff(before, after)
		}
		w.Files = append(w.Files, file)
	}
	return w
}

func listWorkspace(folder *episodeFolder, dir string, names []string) workspace {
	w := workspace{Total: len(names)}
	for _, name := range names[:min(len(names), mostFiles)] {
		file, content := readFile(folder, dir, name)
		for line := range strings.Lines(content) {
			file.addLine("", line)
		}
		w.Files = append(w.Files, file)
	}
	return w
}

func readFile(folder *episodeFolder, dir, name string) (file fileView, content string) {
	e := folder.excerpt(path.Join(dir, name), mostDiffBytes)
	file = fileView{Name: name, Href: e.Href, Note: e.Problem}
	switch {
	case e.Problem != "":
	case e.Cut:
		file.Note = fmt.Sprintf("Larger than %d MiB.", mostDiffBytes>>20)
	case e.Href == "":
		file.Note = "The stored copy is gone."
	default:
		content = e.Text
	}
	return file, content
}

func (f *fileView) diff(before, after string) {
	unified, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil {
		f.Note = err.Error()
		return
	}
	for _, hunk := range unified.Hunks {
		if f.Change == "changed" {
			f.addLine("neutral", fmt.Sprintf("line %d", hunk.FromLine))
		}
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Insert:
				f.Added++
				f.addLine("added", line.Content)
			case udiff.Delete:
				f.Removed++
				f.addLine("removed", line.Content)
			case udiff.Equal:
				f.addLine("", line.Content)
			}
		}
	}
}

func (f *fileView) addLine(tone, line string) {
	if len(f.Lines) < mostDiffLines {
		f.Lines = append(f.Lines, diffLine{tone, text.Clip(strings.TrimSuffix(line, "\n"), mostLineLetters)})
	} else if f.Note == "" {
		f.Note = fmt.Sprintf("Only the first %d lines are shown.", mostDiffLines)
	}
}

// noteOmitted explains the entries, such as links, that the harness did not store.
func (w *workspace) noteOmitted(dir string, omitted map[string]string) {
	for i, file := range w.Files {
		if reason, found := omitted[path.Join(dir, file.Name)]; found {
			w.Files[i].Note = "Not stored: " + reason + "."
		}
	}
}

// filesIn lists what lies below dir, for a run that has no list of its own.
func (f *episodeFolder) filesIn(dir string) (names []string) {
	_ = fs.WalkDir(f.root.FS(), dir, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && !entry.IsDir() {
			names = append(names, strings.TrimPrefix(name, dir+"/"))
		}
		return nil
	})
	return names
}
