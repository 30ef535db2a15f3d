package gate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"agentbench/internal/boundary"
	"agentbench/internal/signing"
)

// A Policy is a policy file as it was when it was read.
type Policy struct {
	// Digest pins the file's text, whatever its encoding and line ends.
	Digest string
	// GateKey is nil if the file names none.
	GateKey *signing.PublicKey
	// Warnings are for the operator, at start.
	Warnings []string

	file, source string
	approvers    []approver
	bounds       boundary.Policy
	tools        map[string]rule
	// resources is the rule for resource reads, if there is one.
	resources *rule
	// defaults is the rule for what is unmapped, and the start of every other.
	defaults     rule
	holdUnmapped bool
	holdLifetime time.Duration
	maxPending   int
}

type approver struct {
	name string
	key  signing.PublicKey
}

// A rule maps a call to an action, and bounds it.
type rule struct {
	effect, destination, rollback                            string
	resourceArguments, destinationArguments, secretArguments []string
	bounds                                                   boundary.Policy
	approvalLifetime                                         time.Duration
}

// ruleFor also says whether the policy lets such a call be considered at all.
func (p *Policy) ruleFor(call Call) (r rule, admitted bool) {
	if r, found := p.tools[call.Name]; found && call.Kind == ToolCall {
		return r, true
	}
	if p.resources != nil && call.Kind == ResourceRead {
		return *p.resources, true
	}
	r = p.defaults
	r.bounds.ApprovalRequired = true
	if r.effect = "execute"; call.Kind == ResourceRead {
		r.effect = "read"
	}
	return r, p.holdUnmapped
}

func (p *Policy) approverWith(key signing.PublicKey) (approver, bool) {
	i := slices.IndexFunc(p.approvers, func(a approver) bool { return a.key == key })
	if i < 0 {
		return approver{}, false
	}
	return p.approvers[i], true
}

// checkGateKey says what keeps key from signing receipts under this policy.
func (p *Policy) checkGateKey(key signing.PublicKey) error {
	if p.GateKey != nil && *p.GateKey != key {
		return fmt.Errorf("%s: gate_key is %s, but the gate's key is %s: use the key that the policy names, or correct gate_key", p.file, p.GateKey, key)
	}
	if a, found := p.approverWith(key); found {
		return fmt.Errorf("%s: the approver %q has the gate's key, so the gate could approve itself: make another with agentbench keygen", p.file, a.name)
	}
	return nil
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}
