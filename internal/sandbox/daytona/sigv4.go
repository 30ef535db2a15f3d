package daytona

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// storageKeys are temporary credentials for S3.
type storageKeys struct {
	AccessKey    string `json:"accessKey"`
	Secret       string `json:"secret"`
	SessionToken string `json:"sessionToken"`
	Region       string `json:"region"`
}

// sign adds AWS Signature Version 4 to r, which has no query. It covers every
// header that r has, and payload is the SHA-256 of its body in hex.
func (k storageKeys) sign(r *http.Request, payload string, now time.Time) {
	stamp := now.UTC().Format("20060102T150405Z")
	r.Header.Set("X-Amz-Date", stamp)
	r.Header.Set("X-Amz-Content-Sha256", payload)
	if k.SessionToken != "" {
		r.Header.Set("X-Amz-Security-Token", k.SessionToken)
	}
	names, lines := canonicalHeaders(r)
	canonical := strings.Join([]string{r.Method, escapePath(r.URL.Path), "", lines, names, payload}, "\n")

	scope := []string{stamp[:8], k.Region, "s3", "aws4_request"}
	statement := strings.Join([]string{"AWS4-HMAC-SHA256", stamp, strings.Join(scope, "/"), sha256Hex(canonical)}, "\n")
	key := []byte("AWS4" + k.Secret)
	for _, part := range scope {
		key = mac(key, part)
	}
	r.Header.Set("Authorization", fmt.Sprintf("AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%x",
		k.AccessKey, strings.Join(scope, "/"), names, mac(key, statement)))
}

func canonicalHeaders(r *http.Request) (names, lines string) {
	values := map[string]string{"host": r.Host}
	for name := range r.Header {
		values[strings.ToLower(name)] = r.Header.Get(name)
	}
	sorted := slices.Sorted(maps.Keys(values))
	for _, name := range sorted {
		lines += name + ":" + values[name] + "\n"
	}
	return strings.Join(sorted, ";"), lines
}

// escapePath escapes more than package url does, as S3 requires.
func escapePath(path string) string {
	var out strings.Builder
	for _, c := range []byte(path) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("-._~/", c) >= 0 {
			out.WriteByte(c)
		} else {
			fmt.Fprintf(&out, "%%%02X", c)
		}
	}
	return out.String()
}

func mac(key []byte, message string) []byte {
	h := hmac.New(sha256.New, key)
	h.Write([]byte(message))
	return h.Sum(nil)
}

func sha256Hex(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}
