package daytonatest

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"agentbench/internal/sandbox"
)

// A build is shared by all sandboxes with one BuildInfo. Its result is set when done is closed.
type build struct {
	log   journal
	done  chan struct{}
	image sandbox.Image
	err   error
}

// Builds counts the distinct images that were asked for.
func (s *Server) Builds() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.builds)
}

// buildOf is called with the Server locked.
func (s *Server) buildOf(info BuildInfo) *build {
	key := fmt.Sprint(info.DockerfileContent, slices.Sorted(slices.Values(info.ContextHashes)))
	if b := s.builds[key]; b != nil {
		return b
	}
	b := &build{done: make(chan struct{})}
	s.builds[key] = b
	dir := s.t.TempDir()
	s.work.Go(func() {
		defer close(b.done)
		gathered := s.gather(dir, info)
		instructions, err := os.ReadFile(filepath.Join(dir, "Dockerfile"))
		if b.err = errors.Join(gathered, err); b.err == nil {
			b.image, b.err = s.backend.Build(s.ctx, sandbox.Recipe{Context: dir, Dockerfile: string(instructions)}, &b.log)
		}
	})
	return b
}

// gather makes one context of the Dockerfile and every archive, each over the last.
func (s *Server) gather(dir string, info BuildInfo) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.WriteFile("Dockerfile", []byte(info.DockerfileContent), 0o644); err != nil {
		return err
	}
	for _, hash := range info.ContextHashes {
		s.mu.Lock()
		archive, stored := s.objects[path.Join(objectPrefix, hash, "context.tar")]
		s.mu.Unlock()
		if !stored {
			return errors.New("the storage has no context with hash " + hash)
		}
		if err := unpack(root, tar.NewReader(bytes.NewReader(archive))); err != nil {
			return err
		}
	}
	return nil
}

// unpack drops folders and makes an empty file of a link, as Daytona's builder does.
func unpack(root *os.Root, archive *tar.Reader) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if header.Typeflag == tar.TypeDir {
			continue
		}
		content, err := io.ReadAll(archive)
		err = errors.Join(err, root.MkdirAll(path.Dir(header.Name), 0o755), root.WriteFile(header.Name, content, header.FileInfo().Mode().Perm()))
		if err != nil {
			return err
		}
	}
}
