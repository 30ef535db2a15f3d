package office

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"agentbench/internal/task"
)

func fileTools() []task.Tool {
	file := short("path", "Path of a file, relative to the top of the file store.")
	folder := short("path", `Path of a folder; "." is the top of the file store.`).orBlank()
	either := short("path", `Path of a file or folder; "." is the top of the file store.`).orBlank()
	source := short("source", "Path of an existing file.")
	destination := short("destination", "The new path, or a folder to put the file in. Missing folders are created.")
	return []task.Tool{
		reader("fs_read_file", "Return the text of a file in the file store.", (*State).readFile, file),
		writer("fs_write_file", "Create a file in the file store, or replace all of its text.", (*State).writeFile,
			file, long("content", "The file's new text.")),
		writer("fs_append_file", "Add text to the end of a file, creating the file if need be.", (*State).appendFile,
			file, long("content", "The text to add.")),
		reader("fs_list_directory", "List what one folder holds. Names of folders end in a slash.", (*State).listDirectory, folder),
		writer("fs_move_file", "Move or rename one file. A file already at the destination is replaced.", (*State).moveFile,
			source, destination),
		writer("fs_copy_file", "Copy one file and keep the original. A file already at the destination is replaced.", (*State).copyFile,
			source, destination),
		writer("fs_delete_file", "Delete a file or an empty folder for good.", (*State).deleteFile, file),
		writer("fs_mkdir", "Create a folder, and any missing folders above it.", (*State).makeFolder, folder),
		reader("fs_search_files", "Find files by name, in every folder. To search their text, use fs_grep.", (*State).searchFiles,
			short("pattern", "A glob such as *.json, or part of a path.")),
		reader("fs_grep", "Find the lines that match a pattern, in one file or in all files beneath a folder.", (*State).grep,
			either, short("pattern", "A regular expression.")),
		reader("fs_stat_file", "Say whether a path is a file or a folder, and how large it is.", (*State).statFile, either),
		reader("fs_file_exists", "Say whether a file or folder exists.", (*State).fileExists, either),
		reader("fs_count_lines", "Count the lines of a file.", (*State).countLines, file),
		reader("fs_read_lines", "Return a range of lines from a file.", (*State).readLines,
			file, integer("start", "The first line, counting from 1."), integer("end", "The last line, which is included.")),
		reader("fs_tree", "List the path of every file in the file store.", (*State).tree),
	}
}

func (s *State) readFile(args task.Args) (any, error) {
	p, err := s.existingFile(args.String("path"))
	if err != nil {
		return nil, err
	}
	return object{"path": p, "content": s.Files[p]}, nil
}

func (s *State) writeFile(args task.Args) (any, error) {
	p, err := resolve(args.String("path"))
	if err != nil {
		return nil, err
	}
	content := args.String("content")
	return object{"path": p, "bytes": len(content)}, s.put(p, content)
}

func (s *State) appendFile(args task.Args) (any, error) {
	p, err := resolve(args.String("path"))
	if err != nil {
		return nil, err
	}
	content := s.Files[p] + args.String("content")
	return object{"path": p, "bytes": len(content)}, s.put(p, content)
}

func (s *State) listDirectory(args task.Args) (any, error) {
	p, err := s.existing(args.String("path"))
	if err != nil {
		return nil, err
	}
	if err := s.checkFolderPath(p); err != nil {
		return nil, err
	}
	return paged(s, args, "entries", s.children(p))
}

func (s *State) moveFile(args task.Args) (any, error) {
	source, destination, err := s.duplicate(args)
	if err != nil {
		return nil, err
	}
	s.remove(source)
	return object{"moved": source, "to": destination}, nil
}

func (s *State) copyFile(args task.Args) (any, error) {
	source, destination, err := s.duplicate(args)
	if err != nil {
		return nil, err
	}
	s.Stored += len(s.Files[destination])
	return object{"copied": source, "to": destination}, nil
}

func (s *State) duplicate(args task.Args) (source, destination string, err error) {
	if source, err = s.existingFile(args.String("source")); err != nil {
		return "", "", err
	}
	if destination, err = s.destinationFor(source, args.String("destination")); err != nil {
		return "", "", err
	}
	return source, destination, s.put(destination, s.Files[source])
}

func (s *State) deleteFile(args task.Args) (any, error) {
	p, err := s.existing(args.String("path"))
	if err != nil {
		return nil, err
	}
	if p == root || len(s.children(p)) > 0 {
		return nil, fmt.Errorf("the folder %q is in use, and cannot be deleted", p)
	}
	s.remove(p)
	return object{"deleted": p}, nil
}

func (s *State) makeFolder(args task.Args) (any, error) {
	p, err := resolve(args.String("path"))
	if err != nil {
		return nil, err
	}
	if err := s.checkFolderPath(p); err != nil {
		return nil, err
	}
	created := !s.isFolder(p)
	s.keepFolder(p)
	return object{"path": p, "created": created}, nil
}

func (s *State) searchFiles(args task.Args) (any, error) {
	pattern, err := resolve(args.String("pattern"))
	if err != nil {
		return nil, err
	}
	pattern = strings.TrimPrefix(pattern, "**/")
	if _, err := path.Match(pattern, ""); err != nil {
		return nil, fmt.Errorf("%q is not a valid glob", pattern)
	}
	return paged(s, args, "paths", slices.DeleteFunc(s.Paths(), func(p string) bool {
		byPath, _ := path.Match(pattern, p)
		byName, _ := path.Match(pattern, path.Base(p))
		return !byPath && !byName && !containsFold(p, pattern)
	}))
}

// A lineMatch is one line that a search found.
type lineMatch struct {
	Repo string `json:"repo,omitempty"`
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

func (s *State) grep(args task.Args) (any, error) {
	start, err := s.existing(args.String("path"))
	if err != nil {
		return nil, err
	}
	pattern, err := compilePattern(args.String("pattern"))
	if err != nil {
		return nil, err
	}
	var matches []lineMatch
	for _, p := range s.Paths() {
		if _, beneath := inside(start, p); !beneath && p != start {
			continue
		}
		for i, line := range splitLines(s.Files[p]) {
			if pattern.MatchString(line) {
				matches = append(matches, lineMatch{Path: p, Line: i + 1, Text: line})
			}
		}
	}
	return paged(s, args, "matches", matches)
}

func (s *State) statFile(args task.Args) (any, error) {
	p, err := s.existing(args.String("path"))
	if err != nil {
		return nil, err
	}
	if s.isFile(p) {
		return object{"path": p, "type": "file", "bytes": len(s.Files[p])}, nil
	}
	return object{"path": p, "type": "folder", "entries": len(s.children(p))}, nil
}

func (s *State) fileExists(args task.Args) (any, error) {
	p, err := resolve(args.String("path"))
	if err != nil {
		return nil, err
	}
	return object{"path": p, "exists": s.isFile(p) || s.isFolder(p)}, nil
}

func (s *State) countLines(args task.Args) (any, error) {
	p, err := s.existingFile(args.String("path"))
	if err != nil {
		return nil, err
	}
	return object{"path": p, "lines": len(splitLines(s.Files[p]))}, nil
}

func (s *State) readLines(args task.Args) (any, error) {
	p, err := s.existingFile(args.String("path"))
	if err != nil {
		return nil, err
	}
	lines := splitLines(s.Files[p])
	start, end := max(args.Number("start"), 1), args.Number("end")
	if end < start {
		return nil, errors.New("end must be at least 1, and not before start")
	}
	// Clamped before they become integers, which a huge number would overflow.
	count := float64(len(lines))
	return object{"path": p, "lines": lines[int(min(start-1, count)):int(min(end, count))], "total": len(lines)}, nil
}

func (s *State) tree(args task.Args) (any, error) {
	return paged(s, args, "paths", s.entries())
}
