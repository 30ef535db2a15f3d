package signing

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"agentbench/internal/testenv"
)

const sampleType, samplePayload = "application/vnd.agentbench.sample+json", `{"sample":"Zoë???>>>"}`

// sampleKey is the private half of a key in testdata.
func sampleKey(name string) *PrivateKey {
	seed := sha256.Sum256([]byte(name))
	return &PrivateKey{ed25519.NewKeyFromSeed(seed[:])}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPrivateKeyFile(t *testing.T) {
	key, path := must(Generate()), filepath.Join(t.TempDir(), "key.pem")
	if err := key.Save(path); err != nil {
		t.Fatal(err)
	}
	if mode := must(os.Stat(path)).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("mode %v", mode)
	}
	if err := must(Generate()).Save(path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("saving over a key: %v", err)
	}
	saved := string(must(os.ReadFile(path)))
	fromWindows := write(t, path+".txt", "\ufeff"+strings.ReplaceAll(saved, "\n", "\r\n"))
	for _, read := range []*PrivateKey{must(ReadPrivateKey(path)), must(ReadPrivateKey(fromWindows)), must(ParsePrivateKey(" " + strings.TrimSpace(saved)))} {
		if read.Public() != key.Public() {
			t.Error("another key was read")
		}
	}
	body := strings.Split(saved, "\n")[1]
	for _, bad := range []string{"", body, strings.Replace(saved, body, body[8:], 1), strings.ReplaceAll(saved, "PRIVATE", "PUBLIC")} {
		if _, err := ParsePrivateKey(bad); err == nil || strings.Contains(err.Error(), body[24:]) {
			t.Errorf("%q: %v", bad, err)
		}
	}
	if got := fmt.Sprintf("%+v", key); got != "private key "+key.Public().ID() {
		t.Errorf("it prints as %s", got)
	}
}

// securesystemslib wrote the sample, and Ed25519 is deterministic.
func TestFrozenEnvelope(t *testing.T) {
	var frozen Envelope
	if err := json.Unmarshal(must(os.ReadFile("testdata/v1/envelope.json")), &frozen); err != nil {
		t.Fatal(err)
	}
	if ours := Sign(sampleKey("active"), sampleType, []byte(samplePayload)); !reflect.DeepEqual(ours, frozen) {
		t.Errorf("signed %v, want %v", ours, frozen)
	}
	key := must(must(ReadKeyring("testdata/v1/keys")).Require(frozen.Signatures[0].KeyID))
	urlSafe := frozen
	urlSafe.Payload = base64.URLEncoding.EncodeToString([]byte(samplePayload))
	for _, e := range []Envelope{frozen, urlSafe} {
		if payload, err := e.Verify(key.Public, sampleType); string(payload) != samplePayload {
			t.Errorf("got %s, %v", payload, err)
		}
	}
}

func TestVerifyRefusesAnyChange(t *testing.T) {
	key := sampleKey("active")
	for name, change := range map[string]func(*Envelope){
		"payload":         func(e *Envelope) { e.Payload = "e30=" },
		"no base64":       func(e *Envelope) { e.Payload += "!" },
		"type":            func(e *Envelope) { e.PayloadType = "other" },
		"no signature":    func(e *Envelope) { e.Signatures = nil },
		"empty signature": func(e *Envelope) { e.Signatures[0].Sig = "" },
		"key id":          func(e *Envelope) { e.Signatures[0].KeyID = sampleKey("other").Public().ID() },
		"signed as another type": func(e *Envelope) {
			e.Signatures = Sign(key, "other", []byte(samplePayload)).Signatures
		},
		"signed by another key": func(e *Envelope) {
			e.Signatures[0].Sig = Sign(sampleKey("other"), sampleType, []byte(samplePayload)).Signatures[0].Sig
		},
	} {
		e := Sign(key, sampleType, []byte(samplePayload))
		change(&e)
		if payload, err := e.Verify(key.Public(), sampleType); payload != nil || !errors.Is(err, ErrBadSignature) {
			t.Errorf("%s: got %s, %v", name, payload, err)
		}
	}
}

func TestWeakKeysAreRefused(t *testing.T) {
	ones := strings.Repeat("ff", 30)
	for _, point := range []string{
		"00", "01", "ec" + ones + "7f", "ed" + ones + "7f", "ee" + ones + "ff",
		"26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc85",
		"c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
	} {
		var key PublicKey
		copy(key[:], must(hex.DecodeString(point)))
		if _, err := ParsePublicKey(key.String()); err == nil {
			t.Errorf("%s was parsed", point)
		}
		// The neutral point and a scalar of 0 sign at least one message in eight.
		sig, forged := append([]byte{1}, make([]byte, 63)...), 0
		for i := range 64 {
			if payload := []byte{byte(i)}; ed25519.Verify(key[:], preAuthenticationEncoding("t", payload), sig) {
				forged++
				e := Envelope{"t", base64.StdEncoding.EncodeToString(payload), []Signature{{key.ID(), base64.StdEncoding.EncodeToString(sig)}}}
				if _, err := e.Verify(key, "t"); err == nil {
					t.Errorf("%s verified a forgery", point)
				}
			}
		}
		if forged == 0 {
			t.Errorf("%s is not weak", point)
		}
	}
}

func TestSecuresystemslibVerifiesOurEnvelope(t *testing.T) {
	const script = `
import base64, json, sys
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import SSlibKey

with open(sys.argv[1]) as f:
    public = json.load(f)
key = SSlibKey(public["key_id"], "ed25519", "ed25519", {"public": base64.b64decode(public["public_key"]).hex()})
for envelope in json.load(sys.stdin):
    try:
        Envelope.from_dict(envelope).verify([key], 1)
        print("verified")
    except VerificationError:
        print("refused")
`
	python := testenv.Program(t, "python3")
	if exec.Command(python, "-c", "import securesystemslib").Run() != nil {
		testenv.Lacks(t, "python3 cannot import securesystemslib")
	}
	key, path := must(Generate()), filepath.Join(t.TempDir(), "key.json")
	if err := (TrustedKey{Name: "test", Public: key.Public()}).Save(path); err != nil {
		t.Fatal(err)
	}
	good := Sign(key, sampleType, []byte(samplePayload))
	otherPayload, otherType := good, good
	otherPayload.Payload, otherType.PayloadType = "e30=", "other"
	cmd := exec.Command(python, "-c", script, path)
	cmd.Stdin = bytes.NewReader(must(json.Marshal([]Envelope{good, otherPayload, otherType})))
	if output, err := cmd.CombinedOutput(); strings.Join(strings.Fields(string(output)), " ") != "verified refused refused" {
		t.Errorf("%s (%v)", output, err)
	}
}

func BenchmarkVerify(b *testing.B) {
	key := sampleKey("active")
	e, public := Sign(key, sampleType, []byte(samplePayload)), key.Public()
	for b.Loop() {
		must(e.Verify(public, sampleType))
	}
}
