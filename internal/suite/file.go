package suite

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"agentbench/internal/text"
)

const (
	maxFileBytes = 16 << 20
	maxNesting   = 200
)

func loadPath(path string, isFolder bool) (*Suite, error) {
	r, files := newReader(path, "AgentBench Suite"), []string{path}
	if isFolder {
		var err error
		if files, err = suiteFilesIn(path); err != nil {
			return nil, err
		}
		r = newReader(path, "AgentBench Combined Suite")
	}
	for _, file := range files {
		data, err := readFile(file)
		if err != nil {
			return nil, err
		}
		root, err := parse(file, data)
		if err != nil {
			return nil, err
		}
		r.addFile(root, !isFolder && isJSON(file))
	}
	return r.finish()
}

// suiteFilesIn lists a folder's suite files in name order.
func suiteFilesIn(folder string) (files []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("cannot read the suite: %w", err)
	}
	for _, entry := range entries {
		// Editors and archivers leave hidden companions, such as ._tasks.yaml.
		if !entry.IsDir() && isSuiteFile(entry.Name()) && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	if len(files) == 0 {
		return nil, place{file: folder}.errorf("the folder holds no .yaml, .yml or .json file; its subfolders are not searched")
	}
	return files, nil
}

func isSuiteFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

func isJSON(name string) bool { return strings.EqualFold(filepath.Ext(name), ".json") }

func readFile(path string) ([]byte, error) {
	switch data, err := text.ReadFile(path, maxFileBytes); {
	case errors.Is(err, text.ErrNotRegular):
		return nil, fmt.Errorf("%w; save the suite to one", err)
	case errors.Is(err, text.ErrTooLarge):
		return nil, fmt.Errorf("%w; split it into a folder of suite files", err)
	case err != nil:
		return nil, fmt.Errorf("cannot read the suite: %w", err)
	default:
		return data, nil
	}
}

func parse(file string, data []byte) (*node, error) {
	source, line := text.Decode(data), 0
	for content := range strings.Lines(source) {
		line++
		if !utf8.ValidString(content) || strings.ContainsRune(content, 0) {
			return nil, place{file, line}.errorf("the text is not UTF-8 or UTF-16; save the file as UTF-8")
		}
	}
	switch {
	case strings.TrimSpace(source) == "":
		return &node{place: place{file: file}}, nil
	case isJSON(file):
		return parseJSON(file, source)
	}
	return parseYAML(file, source)
}
