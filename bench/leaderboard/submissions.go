package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"agentbench/internal/record"
	"agentbench/internal/signing"
	"agentbench/internal/submission"
)

const submissionsDir = "leaderboard/submissions"

// makeSubmissions copies two real runs of the core suite under n names. Each
// copy has one Ed25519 signature, and half of them are by a trusted key.
func makeSubmissions(dir string, n int) error {
	var sources [2]*submission.Source
	var keys [2]*signing.PrivateKey
	var err error
	for i, agent := range []string{"reference", "idle"} {
		if sources[i], err = runAgent(dir, agent); err != nil {
			return err
		}
		if keys[i], err = signing.Generate(); err != nil {
			return err
		}
	}
	trusted := signing.TrustedKey{Name: "bench", Public: keys[0].Public()}
	keysDir := filepath.Join(dir, "leaderboard", "keys")
	if err := errors.Join(os.MkdirAll(keysDir, 0o755), trusted.Save(filepath.Join(keysDir, "bench.json"))); err != nil {
		return err
	}
	for i := range n {
		if err := submitCopy(filepath.Join(dir, submissionsDir), i, sources[i/2%2], keys[i%2]); err != nil {
			return err
		}
	}
	return nil
}

func runAgent(dir, agent string) (*submission.Source, error) {
	if _, err := agentbench(dir, "run", "--agent", agent); err != nil {
		return nil, err
	}
	v, err := record.Verify(filepath.Join(dir, record.DefaultOutputDir, "latest"))
	if err != nil {
		return nil, err
	}
	return submission.FromRun(v)
}

func submitCopy(dir string, i int, source *submission.Source, key *signing.PrivateKey) error {
	name := fmt.Sprint("agent ", i)
	file, err := submission.Make(dir, source, submission.Claim{At: time.Now(), Website: "https://example.com/", Identity: submission.Identity{
		Name: name, Version: "1", Organization: fmt.Sprint("team ", i%100), Creator: "bench",
		Framework: "built-in", Model: submission.NoModel, Runtime: "go", Integration: "built-in",
	}}, submission.Signers{})
	if err != nil {
		return err
	}
	if file, err = withOwnHashes(file, name); err != nil {
		return err
	}
	if err := file.Attest(key, submission.Attestation{Basis: submission.Vouched}, time.Now()); err != nil {
		return err
	}
	return file.Save()
}

// withOwnHashes keeps a copy from being refused as a duplicate of its run.
func withOwnHashes(file *submission.File, name string) (*submission.File, error) {
	data, err := file.Encode()
	if err != nil {
		return nil, err
	}
	hashes, _ := file.Document()["verification"].(map[string]any)
	for _, field := range []string{"summary_hash", "evidence_root"} {
		data = bytes.Replace(data, fmt.Append(nil, hashes[field]), []byte(record.Digest([]byte(name+field))), 1)
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(file.Path), 0o755), os.WriteFile(file.Path, data, 0o644)); err != nil {
		return nil, err
	}
	return submission.Open(file.Path)
}
