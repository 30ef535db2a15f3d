package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Digest is the SHA-256 of the manifest's fields, in hex. Comments, key order
// and line ends in its file do not change it.
func (m Manifest) Digest() string {
	// Strings, integers and maps of strings always encode, and in one way.
	encoded, _ := json.Marshal(m)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}
