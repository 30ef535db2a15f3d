package record

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentbench/internal/jsonfmt"
	"agentbench/internal/text"
)

// A Mismatch is one file that is not as the run left it.
type Mismatch struct {
	// Path is slash-separated, and relative to the run folder.
	Path   string `json:"path"`
	Kind   string `json:"kind"`
	Detail string `json:"detail,omitempty"`
}

// The kinds of Mismatch.
const (
	Changed = "changed"
	Added   = "added"
	Removed = "removed"
	// Inconsistent is a file that has its digest, but does not follow from the others.
	Inconsistent = "inconsistent"
)

// A Verification is the result of Verify.
type Verification struct {
	Files      int
	Mismatches []Mismatch
	// Run and Summary are set if every file has its digest, and the Records can
	// be read. The Summary is derived afresh.
	Run     *Run
	Summary *Summary
}

// Verify checks a run folder against its Seal and its Records, and then the
// stored summary against the Records. It follows no link and runs nothing.
// An error means that there is no ended run to check.
func Verify(dir string) (*Verification, error) {
	dir = resolveLatest(dir)
	if !hasFile(dir, SealFile) && !hasFile(dir, SummaryFile) {
		if hasFile(dir, ManifestFile) {
			return nil, fmt.Errorf("%s has not ended: finish it with agentbench run --resume", dir)
		}
		return nil, errNoRun(dir)
	}
	if !hasFile(dir, SealFile) && !hasFile(dir, ManifestFile) {
		return nil, fmt.Errorf("%s has a summary but no digests, as runs of AgentBench 0.2.9 do: only a new run can be checked", dir)
	}
	v := &Verification{}
	seal, err := v.readSeal(dir)
	if seal == nil {
		return v, err
	}
	if err := v.checkFiles(dir, seal); err != nil || len(v.Mismatches) > 0 {
		return v, err
	}
	v.checkSummary(dir, seal)
	return v, nil
}

func (v *Verification) note(path, kind, detail string) {
	v.Mismatches = append(v.Mismatches, Mismatch{path, kind, detail})
}

func (v *Verification) readSeal(dir string) (*Seal, error) {
	path := filepath.Join(dir, SealFile)
	data, err := readRegular(path, maxJSONBytes)
	if errors.Is(err, fs.ErrNotExist) {
		v.note(SealFile, Removed, "")
		return nil, nil
	}
	var seal Seal
	if err == nil && decodeJSON(path, data, &seal) == nil {
		if whole, _ := seal.encode(); bytes.Equal(whole, data) {
			if err := checkVersion(path, seal.FormatVersion); err != nil {
				return nil, err
			}
			return &seal, nil
		}
	}
	v.note(SealFile, Changed, "so nothing else can be checked")
	return nil, nil
}

func (v *Verification) checkFiles(dir string, seal *Seal) error {
	found, err := digestTree(dir)
	if err != nil {
		return err
	}
	delete(found, SealFile)
	v.Files = len(found) + 1
	if found[lockFile] == emptyDigest {
		delete(found, lockFile) // Windows cannot remove it.
	}
	expected := map[string]string{}
	maps.Copy(expected, seal.Unfinished)
	maps.Copy(expected, seal.Files)
	// Without its Record, nothing can be said of an episode's other files.
	unlisted := map[string]bool{}
	for name, digest := range seal.Files {
		if path.Base(name) != RecordFile {
			continue
		}
		var listed struct{ Evidence map[string]string }
		if found[name] != digest {
			unlisted[path.Dir(name)] = true
		} else if _, err := readJSON(filepath.Join(dir, name), &listed); err != nil {
			v.note(name, Inconsistent, "it is no record")
		}
		for file, digest := range listed.Evidence {
			expected[path.Dir(name)+"/"+file] = digest
		}
	}
	v.compare(expected, found, unlisted)
	return nil
}

func (v *Verification) compare(expected, found map[string]string, unlisted map[string]bool) {
	for name, want := range expected {
		if got, present := found[name]; !present {
			v.note(name, Removed, "")
		} else if got != want || got == notRegular {
			v.note(name, Changed, "")
		}
	}
	for name := range found {
		folder, _, _ := strings.Cut(name, "/")
		if _, listed := expected[name]; !listed && !unlisted[folder] {
			v.note(name, Added, "")
		}
	}
	sortByPath(v.Mismatches)
}

func sortByPath(mismatches []Mismatch) {
	slices.SortFunc(mismatches, func(a, b Mismatch) int { return strings.Compare(a.Path, b.Path) })
}

const notRegular = "not a regular file"

// digestTree maps everything below dir but its folders to a digest, or to notRegular.
func digestTree(dir string) (map[string]string, error) {
	digests := map[string]string{}
	return digests, filepath.WalkDir(dir+string(os.PathSeparator), func(file string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		name, err := filepath.Rel(dir, file)
		if name = filepath.ToSlash(name); err != nil || !d.Type().IsRegular() {
			digests[name] = notRegular
			return err
		}
		digests[name], err = digestFile(file)
		return err
	})
}

func (v *Verification) checkSummary(dir string, seal *Seal) {
	r, err := Open(dir)
	if err != nil {
		v.note(ManifestFile, Inconsistent, err.Error())
		return
	}
	derived, err := r.Summarize()
	if err != nil {
		v.note(ManifestFile, Inconsistent, err.Error())
		return
	}
	v.Run, v.Summary = r, derived
	if derived.EvidenceRoot != seal.EvidenceRoot || !listsOnly(seal, derived) {
		v.note(SealFile, Inconsistent, "it does not list the plan's records, or their root")
	}
	stored, err := readRegular(filepath.Join(dir, SummaryFile), maxJSONBytes)
	var origin struct {
		RunDir string `json:"run_dir"`
	}
	if err == nil {
		err = decodeJSON(SummaryFile, stored, &origin)
	}
	if err != nil {
		v.note(SummaryFile, Inconsistent, err.Error())
		return
	}
	// Byte for byte, since readers differ on repeated, missing and miscased keys.
	// A release that adds a field must leave it out here for the runs that predate it.
	if fresh, _ := jsonfmt.Indented(derived.movedTo(origin.RunDir)); !bytes.Equal(stored, fresh) {
		v.note(SummaryFile, Inconsistent, describeDifference(stored, fresh)+" does not follow from the records")
	}
}

func listsOnly(seal *Seal, s *Summary) bool {
	files := map[string]string{ManifestFile: "", SummaryFile: "", MarkdownFile: ""}
	for _, row := range s.Rows {
		files[path.Join(row.Folder, RecordFile)] = ""
	}
	for name := range seal.Files {
		if _, planned := files[name]; !planned && path.Base(name) == RecordFile {
			return false
		}
		delete(files, name)
	}
	return len(files) == 0
}

// describeDifference quotes the first line of stored that fresh does not have in its place.
func describeDifference(stored, fresh []byte) string {
	shared := 0
	for shared < min(len(stored), len(fresh)) && stored[shared] == fresh[shared] {
		shared++
	}
	start := bytes.LastIndexByte(stored[:shared], '\n') + 1
	line, _, _ := bytes.Cut(stored[start:], []byte("\n"))
	return fmt.Sprintf("line %d, %s", 1+bytes.Count(stored[:start], []byte("\n")), text.Line(strings.TrimSuffix(string(line), ","), 60)+",")
}
