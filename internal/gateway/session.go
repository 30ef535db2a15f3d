package gateway

import (
	"crypto/rand"
	"io"
	"net/http"

	"agentbench/internal/price"
)

// SessionOptions connect a Session to its episode. Any may be left out.
type SessionOptions struct {
	Trace    io.Writer
	Recorded io.Reader
	Redact   func(string) string
	Pause    func() (resume func())
	OnCall   func(Call)
	OnStop   func()
}

// A Call is one attempt that a provider could bill.
type Call struct {
	Model string
	price.Tokens
	CostUSD *float64
	Metered bool
}

// A Kind says how an episode fared with its model.
type Kind int

// The kinds of Ending.
const (
	Fine Kind = iota
	BudgetSpent
	BadKey
	QuotaSpent
	ProviderDown
	Rejected
	ReplayMismatch
)

// An Ending sums up a Session.
type Ending struct {
	Calls  int
	Kind   Kind
	Detail string
}

// A Session is one episode's use of the gateway.
type Session struct{ token string }

// Open begins a Session.
func (g *Gateway) Open(SessionOptions) *Session { return &Session{rand.Text()} }

// Handler serves the agent.
func (s *Session) Handler() http.Handler { return http.NotFoundHandler() }

// Token stands in for the provider's key.
func (s *Session) Token() string { return s.token }

// Finish ends the Session.
func (s *Session) Finish() Ending { return Ending{} }
