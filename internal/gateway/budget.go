package gateway

import (
	"context"
	"fmt"
	"sync"

	"agentbench/internal/gateway/stream"
	"agentbench/internal/price"
)

const (
	// longestReply is the most output that a call in flight is assumed to bring.
	longestReply = 128_000
	// bytesPerToken estimates a call that its provider did not count.
	bytesPerToken = 4
)

// An amount is what the caps limit.
type amount struct {
	tokens  int64
	dollars float64
}

func (a amount) plus(b amount) amount { return amount{a.tokens + b.tokens, a.dollars + b.dollars} }

// A budget holds an episode to its caps. A call's size is known only after it,
// so the last one may overshoot; calls that could overshoot together take turns.
type budget struct {
	caps   amount
	prices price.Table

	mu       sync.Mutex
	spent    amount
	reserved map[*request]amount
	// released is closed and replaced whenever a call ends.
	released chan struct{}
}

func newBudget(c Config) *budget {
	return &budget{caps: amount{c.MaxTokens, c.MaxCost}, prices: c.Prices, reserved: map[*request]amount{}, released: make(chan struct{})}
}

// reserve waits until q may start, a cap is reached, or ctx ends. It describes a cap that is reached.
func (b *budget) reserve(ctx context.Context, q *request) (release func(), overrun string) {
	release = func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.reserved, q)
		close(b.released)
		b.released = make(chan struct{})
	}
	for q.action != count && ctx.Err() == nil {
		var released <-chan struct{}
		if overrun, released = b.try(q); released == nil {
			break
		}
		select {
		case <-released:
		case <-ctx.Done():
		}
	}
	return release, overrun
}

func (b *budget) try(q *request) (overrun string, wait <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if overrun = b.overrun(b.spent); overrun != "" {
		return overrun, nil
	}
	worst := b.spent
	for _, reserved := range b.reserved {
		worst = worst.plus(reserved)
	}
	if b.overrun(worst) != "" {
		return "", b.released
	}
	b.reserved[q] = b.amountOf(q, price.Tokens{Input: int64(q.size), Output: longestReply})
	return "", nil
}

func (b *budget) overrun(a amount) string {
	switch {
	case b.caps.tokens > 0 && a.tokens >= b.caps.tokens:
		return fmt.Sprintf("the episode used %d tokens, and its cap is %d", a.tokens, b.caps.tokens)
	case b.caps.dollars > 0 && a.dollars >= b.caps.dollars:
		return fmt.Sprintf("the episode cost $%.6g, and its cap is $%g", a.dollars, b.caps.dollars)
	}
	return ""
}

// charge counts an attempt, and returns the tokens that it took it for. One
// without a final count is estimated, or it would be free.
func (b *budget) charge(q *request, a *attempt) price.Tokens {
	tokens := a.tokens
	if !a.metered {
		if tokens.Total() == 0 {
			tokens.Input = int64(q.size/bytesPerToken + 1)
		}
		tokens.Output = max(tokens.Output, int64(len(stream.Encode(a.body))/bytesPerToken))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent = b.spent.plus(b.amountOf(q, tokens))
	return tokens
}

func (b *budget) amountOf(q *request, tokens price.Tokens) amount {
	a := amount{tokens: tokens.Total()}
	if cost := b.prices.Cost(q.target.spelling, tokens); cost != nil {
		a.dollars = *cost
	}
	return a
}
