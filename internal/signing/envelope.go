package signing

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
)

// ErrBadSignature says that a key did not sign an envelope as it now stands.
var ErrBadSignature = errors.New("the signature does not match")

// An Envelope is a signed payload in the JSON form of DSSE 1.0.
type Envelope struct {
	PayloadType string `json:"payloadType"`
	// Payload is in base64. Verify returns its bytes.
	Payload    string      `json:"payload"`
	Signatures []Signature `json:"signatures"`
}

// A Signature is one key's, in base64. Its KeyID is only a hint until Verify passes.
type Signature struct {
	KeyID string `json:"keyid"`
	Sig   string `json:"sig"`
}

// Sign returns an envelope with one signature.
func Sign(key *PrivateKey, payloadType string, payload []byte) Envelope {
	sig := ed25519.Sign(key.secret, preAuthenticationEncoding(payloadType, payload))
	return Envelope{
		PayloadType: payloadType,
		Payload:     base64.StdEncoding.EncodeToString(payload),
		Signatures:  []Signature{{KeyID: key.Public().ID(), Sig: base64.StdEncoding.EncodeToString(sig)}},
	}
}

// Verify returns the payload if it is of that type, and the first signature
// under key's id is good. Every error is an ErrBadSignature.
func (e Envelope) Verify(key PublicKey, payloadType string) ([]byte, error) {
	if e.PayloadType != payloadType {
		return nil, fmt.Errorf("%w: payloadType must be %q", ErrBadSignature, payloadType)
	}
	payload, err := e.UnverifiedPayload()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadSignature, err)
	}
	id := key.ID()
	for _, s := range e.Signatures {
		if s.KeyID != id {
			continue
		}
		sig, err := decodeBase64(s.Sig)
		if err != nil || key.hasSmallOrder() || !ed25519.Verify(key[:], preAuthenticationEncoding(payloadType, payload), sig) {
			return nil, ErrBadSignature
		}
		return payload, nil
	}
	return nil, fmt.Errorf("%w: none has the keyid %s", ErrBadSignature, id)
}

// UnverifiedPayload returns what the envelope claims, which anyone could have written.
func (e Envelope) UnverifiedPayload() ([]byte, error) {
	payload, err := decodeBase64(e.Payload)
	if err != nil {
		return nil, errors.New("the payload is not base64")
	}
	return payload, nil
}

// preAuthenticationEncoding is what DSSE signs: it binds the type to the payload.
func preAuthenticationEncoding(payloadType string, payload []byte) []byte {
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(payloadType), payloadType, len(payload), payload)
}

// decodeBase64 takes either alphabet, as DSSE requires.
func decodeBase64(text string) ([]byte, error) {
	if strings.ContainsAny(text, "-_") {
		return base64.URLEncoding.Strict().DecodeString(text)
	}
	return base64.StdEncoding.Strict().DecodeString(text)
}
