package submission

import (
	"maps"
	"path/filepath"
	"strings"
	"time"

	"agentbench/internal/signing"
)

// A Claim is the submitter's part of a submission.
type Claim struct {
	Identity
	Website, SourceURL string
	// Verified is 0.2.9's flag. It is stored, and never read.
	Verified bool
	At       time.Time
}

// Signers sign a new submission, each if it is set.
type Signers struct {
	HMACKey, HMACKeyID string
	Author             *signing.PrivateKey
}

// Make returns a submission whose Path is in dir. It is neither checked nor stored.
func Make(dir string, source *Source, claim Claim, signers Signers) (*File, error) {
	verification := maps.Clone(source.hashes)
	verification["verified"], verification["verification_status"] = claim.Verified, Community
	if signers.HMACKey != "" || signers.Author != nil {
		verification["verification_status"] = Signed
	}
	value, err := decoded(object{
		"submitted_at": isoFormat(claim.At), "agent": claim.Identity, "run": source.run, "verification": verification,
		"links": object{"website": orNull(claim.Website), "source_url": orNull(claim.SourceURL)},
	})
	if err != nil {
		return nil, err
	}
	doc := rootNode(value)
	id := idOf(doc)
	f := &File{Path: filepath.Join(dir, id+extension), doc: doc.object()}
	f.doc["submission_id"] = id
	if f.doc["benchmark_card"], err = decoded(cardOf(doc.get("run"))); err != nil {
		return nil, err
	}
	if signers.HMACKey != "" {
		doc.get("verification").object()["signature"] = object{"algorithm": hmacAlgorithm, "key_id": signers.HMACKeyID, "signature": hmacOf(f.doc, signers.HMACKey)}
	}
	if signers.Author != nil {
		err = f.sign(signers.Author, statement{Role: authorRole, SignedAt: claim.At})
	}
	return f, err
}

// isoFormat writes a time in UTC as Python's method of that name does.
func isoFormat(t time.Time) string {
	return strings.Replace(t.UTC().Format("2006-01-02T15:04:05.000000-07:00"), ".000000", "", 1)
}
