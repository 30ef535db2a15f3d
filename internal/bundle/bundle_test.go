package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"agentbench/internal/record"
)

const sampleRun, sampleEpisode = "../record/testdata/v1", "data_margin_hotspots_seed1_run1"

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func copyOfSample(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "run")
	check(t, os.CopyFS(dir, os.DirFS(sampleRun)))
	return dir
}

func packed(t *testing.T, runDir string) []byte {
	t.Helper()
	var b bytes.Buffer
	check(t, Pack(runDir, &b))
	return b.Bytes()
}

// unpacked gives the run a folder of its own, in which anything else is an escape.
func unpacked(t *testing.T, bundle []byte) (dir string, err error) {
	file := filepath.Join(t.TempDir(), "run.tar.gz")
	check(t, os.WriteFile(file, bundle, 0o644))
	dir = filepath.Join(t.TempDir(), "run")
	err = Unpack(file, dir)
	if beside, _ := os.ReadDir(filepath.Dir(dir)); len(beside) != 1 {
		t.Errorf("it wrote outside its folder: %v", beside)
	}
	if left, _ := os.ReadDir(dir); err != nil && len(left) > 0 {
		t.Errorf("it failed and left %v", left)
	}
	return dir, err
}

func gzipped(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(data)
	_ = w.Close()
	return b.Bytes()
}

// tarOf writes headers alone, with no content and no end.
func tarOf(t testing.TB, headers ...tar.Header) []byte {
	var b bytes.Buffer
	for _, h := range headers {
		check(t, tar.NewWriter(&b).WriteHeader(&h))
	}
	return b.Bytes()
}

func TestRoundTrip(t *testing.T) {
	run, empty := copyOfSample(t), filepath.Join(sampleEpisode, "workspace", "empty", "too")
	check(t, os.MkdirAll(filepath.Join(run, empty), 0o700))
	bundle := packed(t, run)
	dir, err := unpacked(t, bundle)
	check(t, err)
	if v, err := record.Verify(dir); err != nil || len(v.Mismatches) > 0 {
		t.Errorf("%+v, %v", v, err)
	}
	if info, err := os.Stat(filepath.Join(dir, empty)); err != nil || !info.IsDir() {
		t.Errorf("the empty folder: %v", err)
	}
	seal := filepath.Join(dir, record.SealFile)
	check(t, os.Chtimes(seal, time.Unix(1e9, 0), time.Unix(1e9, 0)), os.Chmod(seal, 0o600))
	if !bytes.Equal(packed(t, dir), bundle) {
		t.Error("the same run gave other bytes")
	}
}

func TestNamesAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such names or modes")
	}
	long := strings.Repeat("é/", 200) + `a\b: c`
	var b bytes.Buffer
	check(t, pack(fstest.MapFS{long: {Data: []byte("x")}, "tool": {Mode: 0o777 | fs.ModeSetuid}}, &b))
	dir, err := unpacked(t, b.Bytes())
	check(t, err)
	for name, runs := range map[string]bool{long: false, "tool": true} {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil || info.Mode()&^0o755 != 0 || (info.Mode()&0o100 != 0) != runs {
			t.Errorf("%.20s: %v, %v", name, info, err)
		}
	}
}

func TestPackTakesOnlyWhatWasSealed(t *testing.T) {
	run := copyOfSample(t)
	check(t, os.WriteFile(filepath.Join(run, ".env"), nil, 0o600))
	if err := Pack(run, io.Discard); err == nil || !strings.Contains(err.Error(), "not as it was sealed") {
		t.Errorf("a run with a stray file: %v", err)
	}
	if Pack(t.TempDir(), io.Discard) == nil {
		t.Error("an empty folder was packed")
	}
}

func TestUnpackRefuses(t *testing.T) {
	of := func(headers ...tar.Header) []byte { return gzipped(tarOf(t, headers...)) }
	file, folder := tar.Header{Name: "a"}, tar.Header{Name: "a/"}
	good := packed(t, sampleRun)
	badChecksum := bytes.Clone(good)
	badChecksum[len(good)-6]++
	sparse := tarOf(t, tar.Header{Name: "a", PAXRecords: map[string]string{"GNU.spars_.size": "9"}})
	for name, c := range map[string]struct {
		bundle []byte
		want   string
	}{
		"parent":        {of(file, tar.Header{Name: "../out"}), "not a plain path"},
		"hidden parent": {of(folder, tar.Header{Name: "a/../../out"}), "not a plain path"},
		"absolute":      {of(tar.Header{Name: filepath.ToSlash(t.TempDir()) + "/out"}), "not a plain path"},
		"long name":     {of(tar.Header{Name: strings.Repeat("a/", 600)}), "longer than 1024"},
		"symbolic link": {of(tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: ".."}), "neither"},
		"hard link":     {of(file, tar.Header{Name: "b", Typeflag: tar.TypeLink, Linkname: "a"}), "neither"},
		"pipe":          {of(tar.Header{Name: "a", Typeflag: tar.TypeFifo}), "neither"},
		"sparse":        {gzipped(bytes.Replace(sparse, []byte("spars_"), []byte("sparse"), 1)), "sparse"},
		"file twice":    {of(file, tar.Header{Name: "./a"}), "twice"},
		"folder twice":  {of(folder, folder), "twice"},
		"no folder":     {of(tar.Header{Name: "a/b"}), "before the entry for its folder"},
		"huge file":     {of(tar.Header{Name: "a", Size: freeBytes + 1}), "more than the limit"},
		"endless zeros": {bytes.Repeat(gzipped(make([]byte, 1<<20)), freeBytes>>20+1), "more than the limit"},
		"many entries":  {bytes.Repeat(gzipped(bytes.Repeat(tarOf(t, file), 1000)), maxEntries/1000+1), "more than 200000"},
		"not gzip":      {[]byte("{}"), "no .tar.gz"},
		"cut short":     {good[:len(good)/2], "damaged"},
		"bad checksum":  {badChecksum, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := unpacked(t, c.bundle); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "run.tar.gz") {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
}

func TestUnpackLeavesAUsedFolderAlone(t *testing.T) {
	dir := copyOfSample(t)
	seal := filepath.Join(dir, record.SealFile)
	if err := Unpack(seal, dir); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("got %v", err)
	}
	_, err := os.Stat(seal)
	check(t, err)
}

// FuzzUnpack varies the tar stream, since gzip's checksum would stop any change to the bundle.
func FuzzUnpack(f *testing.F) {
	f.Add(tarOf(f, tar.Header{Name: "./"}, tar.Header{Name: "./a/"}, tar.Header{Name: "./a/é", Mode: 0o4777}))
	f.Add(tarOf(f, tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: ".."}, tar.Header{Name: "a/b"}))
	f.Add(tarOf(f, tar.Header{Name: "../é"}))
	f.Fuzz(func(t *testing.T, stream []byte) {
		dir, _ := unpacked(t, gzipped(stream))
		check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode()&^(fs.ModeDir|fs.ModePerm) != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			return err
		}))
	})
}
