package gate

import (
	"encoding/json"
	"errors"
	"time"

	"agentbench/internal/signing"
)

// Options are what a Gate needs besides its Policy.
type Options struct {
	// StateDir holds the receipts, held calls and approvals. Open makes it.
	StateDir string
	// Key signs the receipts.
	Key *signing.PrivateKey
	// Requester names the agent; it is the identity of every action.
	Requester string
	// ObserveOnly allows every call, and records what would have happened.
	ObserveOnly bool
	// Now is time.Now if nil.
	Now func() time.Time
}

// A Policy is a policy file as it was when it was read.
type Policy struct {
	Digest string
	// Warnings are for the operator, at start.
	Warnings []string
}

// A Tool is an entry of a server's tool list. A hint that it omits is nil.
type Tool struct {
	Name, Description                string
	InputSchema                      json.RawMessage
	ReadOnly, Destructive, OpenWorld *bool
}

// A Gate is safe for concurrent use.
type Gate struct{}

// ReadPolicy reads and checks a policy file.
func ReadPolicy(string) (*Policy, error) { return nil, errors.ErrUnsupported }

// Scaffold writes a commented policy for a server's tools.
func Scaffold([]Tool) string { return "" }

// Open locks the state folder and continues its chain.
func Open(*Policy, Options) (*Gate, error) { return nil, errors.ErrUnsupported }

// Decide judges a call and stores its receipt. After an error the call must not run.
func (*Gate) Decide(Call) (Verdict, error) { return Verdict{}, errors.ErrUnsupported }

// Finish records the result of an allowed call.
func (*Gate) Finish(_ string, _ []byte, _ bool) error { return errors.ErrUnsupported }

// Head is the digest of the last receipt, or "" if there is none.
func (*Gate) Head() string { return "" }

// Close releases the state folder.
func (*Gate) Close() error { return nil }
