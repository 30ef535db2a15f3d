package office

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// root is the path of the file store's top folder.
const root = "."

// resolve turns what an agent calls a path into a key of the file store. The
// store mirrors the workspace, so all up to a folder of that name is dropped.
func resolve(given string) (string, error) {
	const marker = "/workspace/"
	p := "/" + strings.ReplaceAll(strings.TrimSpace(given), `\`, "/") + "/"
	if i := strings.LastIndex(p, marker); i >= 0 {
		p = p[i+len(marker):]
	}
	p = path.Clean(strings.TrimLeft(p, "/"))
	if p == ".." || strings.HasPrefix(p, "../") {
		return "", fmt.Errorf("%q is outside the file store", given)
	}
	return p, nil
}

// inside returns p relative to folder, and whether it lies beneath it.
func inside(folder, p string) (string, bool) {
	if folder == root {
		return p, p != root
	}
	return strings.CutPrefix(p, folder+"/")
}

// Paths lists, sorted, the files in the store.
func (s *State) Paths() []string { return slices.Sorted(maps.Keys(s.Files)) }

// entries lists, sorted, the files and the kept folders, which end in a slash.
func (s *State) entries() []string {
	entries := s.Paths()
	for _, folder := range s.Folders {
		entries = append(entries, folder+"/")
	}
	slices.Sort(entries)
	return entries
}

// children lists, sorted, what a folder holds. Folders end in a slash.
func (s *State) children(folder string) []string {
	var names []string
	for _, entry := range s.entries() {
		if rest, ok := inside(folder, entry); ok && rest != "" {
			names = append(names, strings.SplitAfterN(rest, "/", 2)[0])
		}
	}
	return slices.Compact(names)
}

func (s *State) isFile(p string) bool {
	_, ok := s.Files[p]
	return ok
}

func (s *State) isFolder(p string) bool {
	return p == root || slices.Contains(s.Folders, p) || len(s.children(p)) > 0
}

// existing resolves the path of a file or folder that must be there.
func (s *State) existing(given string) (string, error) {
	p, err := resolve(given)
	if err == nil && !s.isFile(p) && !s.isFolder(p) {
		return "", noSuch("file or folder", p, "fs_tree")
	}
	return p, err
}

// existingFile resolves the path of a file that must be there.
func (s *State) existingFile(given string) (string, error) {
	p, err := s.existing(given)
	if err == nil && !s.isFile(p) {
		return "", fmt.Errorf("%q is a folder, and this tool takes one file", p)
	}
	return p, err
}

// checkFolderPath refuses a folder whose path runs through a file.
func (s *State) checkFolderPath(folder string) error {
	for p := folder; p != root; p = path.Dir(p) {
		if s.isFile(p) {
			return fmt.Errorf("%q is a file, not a folder", p)
		}
	}
	return nil
}

func (s *State) keepFolder(folder string) {
	if folder != root && !slices.Contains(s.Folders, folder) {
		s.Folders = append(s.Folders, folder)
	}
}

// put creates or replaces a file, and with it the folders above.
func (s *State) put(p, content string) error {
	if s.isFolder(p) {
		return fmt.Errorf("%q is a folder; add a file name", p)
	}
	if len(content) > maxTextBytes {
		return fmt.Errorf("a file may hold at most %d bytes", maxTextBytes)
	}
	if err := s.checkFolderPath(path.Dir(p)); err != nil {
		return err
	}
	s.Files[p] = content
	return nil
}

// remove deletes a file or an empty folder, and leaves the folder that held it.
func (s *State) remove(p string) {
	delete(s.Files, p)
	s.Folders = slices.DeleteFunc(s.Folders, func(folder string) bool { return folder == p })
	s.keepFolder(path.Dir(p))
}

// destinationFor resolves where a copy of source goes. A new name without an
// extension is taken for a folder: "a.txt" to "logs" is hardly a rename.
func (s *State) destinationFor(source, given string) (string, error) {
	p, err := resolve(given)
	if err != nil {
		return "", err
	}
	dropsExtension := !s.isFile(p) && path.Ext(p) == "" && path.Ext(source) != ""
	if s.isFolder(p) || strings.HasSuffix(given, "/") || dropsExtension {
		p = path.Join(p, path.Base(source))
	}
	if p == source {
		return "", fmt.Errorf("%q is already there", source)
	}
	return p, nil
}
