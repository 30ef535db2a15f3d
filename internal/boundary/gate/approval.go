package gate

import (
	"encoding/json"
	"path/filepath"
	"time"

	"agentbench/internal/signing"
	"agentbench/internal/text"
)

const (
	approvalType     = "application/vnd.agentbench.gate-approval+json"
	maxApprovalBytes = 1 << 20
	// clockSkew is how far an approver's clock may be ahead of the gate's.
	clockSkew = time.Minute
)

// An approval is what an approver signs, for or against one held call.
type approval struct {
	Version  int       `json:"version"`
	Hold     string    `json:"hold"`
	Action   string    `json:"action_digest"`
	Policy   string    `json:"policy"`
	Approved bool      `json:"approved"`
	Expires  time.Time `json:"expires"`
}

// A vote is an approval, or a denial, that counts.
type vote struct {
	Name     string           `json:"name"`
	Hold     string           `json:"hold"`
	Denies   bool             `json:"denies,omitempty"`
	Envelope signing.Envelope `json:"envelope"`
}

// An envelopeSource returns what claims to be an approver's word on a hold, or the zero Envelope.
type envelopeSource func(holdID string, from approver) signing.Envelope

// votes has at most one for each of the policy's keys, which all differ.
func (p *Policy) votes(h *hold, source envelopeSource, now time.Time) (votes []vote) {
	r, _ := p.ruleFor(h.Call)
	for _, from := range p.approvers {
		payload, envelope := openApproval(source(h.Hold, from), from.key)
		var a approval
		if json.Unmarshal(payload, &a) == nil && a.counts(h, r.approvalLifetime, now) {
			votes = append(votes, vote{from.name, h.Hold, !a.Approved, envelope})
		}
	}
	return votes
}

// openApproval returns a nil payload unless key signed it. The envelope keeps that
// signature alone, so that nothing unsigned rides along into a receipt.
func openApproval(e signing.Envelope, key signing.PublicKey) ([]byte, signing.Envelope) {
	if len(e.Signatures) > 1 {
		e.Signatures = e.Signatures[:1]
	}
	payload, _ := e.Verify(key, approvalType)
	return payload, e
}

func (a approval) counts(h *hold, lifetime time.Duration, now time.Time) bool {
	binds := a.Version == formatVersion && a.Hold == h.Hold && a.Action == h.ActionDigest && a.Policy == h.Policy
	overlong := a.Approved && a.Expires.After(now.Add(lifetime).Add(clockSkew))
	return binds && now.Before(a.Expires) && !overlong
}

func approvalFile(holdID string, key signing.PublicKey) string {
	return filepath.Join(approvalsDir, holdID+"."+key.ID()+".json")
}

// envelopesIn takes a damaged file for none: anyone may have written it.
func envelopesIn(stateDir string) envelopeSource {
	return func(holdID string, from approver) (e signing.Envelope) {
		data, err := text.ReadFile(filepath.Join(stateDir, approvalFile(holdID, from.key)), maxApprovalBytes)
		if err != nil || json.Unmarshal([]byte(text.Decode(data)), &e) != nil {
			return signing.Envelope{}
		}
		return e
	}
}
