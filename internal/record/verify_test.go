package record

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestAnyChangedByteIsNamed(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	mismatches := func() []Mismatch {
		v, err := Verify(dir)
		must(t, err)
		return v.Mismatches
	}
	if got := mismatches(); len(got) > 0 {
		t.Fatalf("the frozen sample does not verify: %v", got)
	}
	rng := rand.New(rand.NewPCG(9, 10))
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		path := filepath.Join(dir, name)
		original, err := os.ReadFile(path)
		must(t, err)
		edits := [][]byte{[]byte(string(original) + " ")}
		for at := range original {
			// The seal is checked by other means than a digest, so try far more of it.
			if (name == SealFile && at%4 == 0) || rng.IntN(len(original)) < 2 {
				edited := []byte(string(original))
				edited[at] ^= 1 << rng.IntN(8)
				edits = append(edits, edited)
			}
		}
		for _, edited := range edits {
			must(t, os.WriteFile(path, edited, 0o644))
			if got := mismatches(); len(got) != 1 || got[0].Path != name || got[0].Kind != Changed {
				t.Fatalf("after a change to %s: %v", name, got)
			}
		}
		return os.WriteFile(path, original, 0o644)
	}))
}

func TestVerifyFollowsNoLink(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "run"), os.DirFS("testdata/v1")))
	const file = "data_margin_hotspots_seed1_run1/prompt.md"
	must(t, os.Rename(filepath.Join(dir, "run", file), filepath.Join(dir, "outside")))
	must(t, os.Symlink(filepath.Join(dir, "outside"), filepath.Join(dir, "run", file)))
	if v, err := Verify(filepath.Join(dir, "run")); err != nil || len(v.Mismatches) != 1 || v.Mismatches[0].Path != file {
		t.Errorf("%+v, %v", v, err)
	}
}
