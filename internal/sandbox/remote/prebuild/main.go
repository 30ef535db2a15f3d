// Command prebuild replaces the guests in a folder by those of today's source.
// A harness that is built afterwards carries them, and needs no Go to run.
package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"

	"agentbench/internal/sandbox/guest"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: prebuild FOLDER")
	}
	if err := prebuild(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func prebuild(dir string) error {
	old, err := filepath.Glob(filepath.Join(dir, "guest-*.gz"))
	if err != nil {
		return err
	}
	for _, file := range old {
		if err := os.Remove(file); err != nil {
			return err
		}
	}
	for _, arch := range guest.Architectures() {
		program, err := guest.Compile(context.Background(), arch, nil)
		if err != nil {
			return err
		}
		if err := writePacked(filepath.Join(dir, guest.Name(arch)+".gz"), program); err != nil {
			return err
		}
	}
	return nil
}

func writePacked(file string, data []byte) error {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(data)
	if err := errors.Join(err, w.Close()); err != nil {
		return err
	}
	return os.WriteFile(file, packed.Bytes(), 0o644)
}
