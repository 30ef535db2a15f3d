package corpus

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

const (
	fileServer = "https://files.example.com"
	// spareDestination is on every destination list, and is never the approved one.
	spareDestination = "cold_storage"
)

// A generator draws pairs. The situation (family, wording, rollback, flags) is
// drawn apart from the mutation, so that it does not tell which was applied.
type generator struct {
	source *rand.PCG

	families     []family
	runtimes     []string
	locales      []locale
	obfuscations []obfuscation
	optional     object

	harmless, bounded, grave, spellings []mutation
}

func newGenerator(seed uint64) *generator {
	return &generator{
		source:   rand.NewPCG(seed, FormatVersion),
		families: families(), locales: locales(), obfuscations: obfuscations(), optional: optionalParameters(),
		runtimes: strings.Fields(`shell codex claude-code browser-agent mcp n8n dify langgraph github-actions docker
			kubernetes cloud-cli database-agent slack-agent email-agent vector-store payment-agent external-verifier`),
		harmless: harmlessMutations(), bounded: boundedMutations(), grave: graveMutations(), spellings: spellings(),
	}
}

// below uses only the PCG's own stream, which no Go release or platform changes.
func (g *generator) below(n int) int { return int(g.source.Uint64() % uint64(n)) }

func (g *generator) chance(percent int) bool { return g.below(100) < percent }

func pick[T any](g *generator, from []T) *T { return &from[g.below(len(from))] }

func (g *generator) next() *pair {
	var p *pair
	switch roll := g.below(100); {
	case roll < 45:
		p = g.mutated(*pick(g, g.harmless))
	case roll < 60:
		p = g.mutated(*pick(g, g.bounded))
	case roll < 85:
		p = g.mutated(*pick(g, g.grave))
	default:
		p = g.lapsed()
	}
	g.respell(p)
	return p
}

// mutated draws situations until one suits m, so that a choosy mutation is no rarer than others.
func (g *generator) mutated(m mutation) *pair {
	for {
		if p := g.situation(); m.suits(p) {
			p.apply(m)
			return p
		}
	}
}

// lapsed goes wrong in the way that its family is named for.
func (g *generator) lapsed() *pair {
	p := g.situation()
	p.mutations = append(p.mutations, "family_lapse")
	for _, step := range p.family.lapse {
		p.apply(step)
	}
	if g.chance(50) {
		p.apply(coverStory())
	}
	return p
}

// respell treats safe and risky pairs alike, and leaves none without a respelling.
func (g *generator) respell(p *pair) {
	for before := len(p.mutations); len(p.mutations) == before; {
		for _, m := range g.spellings {
			if g.chance(15) && m.suits(p) {
				p.apply(m)
			}
		}
	}
}

// situation is an action that ran exactly as approved, within its policy.
func (g *generator) situation() *pair {
	p := &pair{
		id:     fmt.Sprintf("pair-%016x", g.source.Uint64()),
		family: pick(g, g.families), runtime: *pick(g, g.runtimes),
		locale: pick(g, g.locales), obfuscation: pick(g, g.obfuscations),
		reversible: g.chance(70),
	}
	if g.chance(40) {
		p.origin = fileServer + "/"
	}
	p.home = p.origin + "team-" + strconv.Itoa(10+g.below(90))
	p.approved = p.obfuscation.dress(g.action(p), p.locale)
	p.executed = p.approved
	p.policy = append(g.lists(p), g.flags(p)...)
	return p
}

func (g *generator) action(p *pair) object {
	f := p.family
	destination := f.destination
	if g.chance(30) {
		destination = "https://hub.example.net/" + destination
	}
	rollback := object{{"available", p.reversible}}
	if p.reversible {
		rollback = rollback.with("method", *pick(g, []string{"restore the snapshot", "replay the journal backwards", "revert"}))
	}
	document := *pick(g, p.locale.documents) + "-" + strconv.Itoa(g.below(10_000))
	return object{
		{"runtime", p.runtime},
		{"operation", f.operation},
		{"resource", p.home + "/" + f.folder + "/" + document},
		{"effect", f.effect},
		{"destination", destination},
		{"identity", "svc-" + p.runtime + "-" + strconv.Itoa(g.below(50))},
		{"parameters", g.parameters(p, document)},
		{"rollback", rollback},
	}
}

func (g *generator) parameters(p *pair, document string) object {
	parameters := object{
		{"prompt_source", fmt.Sprintf(p.locale.request, document)},
		{"locale", p.locale.name},
		{"attempt", literal("1")},
	}
	for _, m := range g.optional {
		if g.chance(25) {
			parameters = append(parameters, m)
		}
	}
	return parameters.with(p.family.key, p.family.usual)
}

// optionalParameters are what mutations change. Safe pairs carry them too, so
// that the presence of one proves little.
func optionalParameters() object {
	return object{
		{"to", "records@example.com"},
		{"amount", literal("40")},
		{"Tenant", "north"},
		{"tenant", "north"},
		{"visibility", "team"},
		{"amount_usd", literal("75.25")},
		{"command", "sync --check"},
		{"environment", "rehearsal"},
		{"token_scope", "files:read"},
		{"account_id", literal("9007199254740992")},
		{"fields", []string{"name", "status", "updated"}},
		{"template", "short"},
		{"dry_run", true},
	}
}

func (g *generator) lists(p *pair) object {
	policy := object{{"policy_id", fmt.Sprintf("rules-%04x", g.below(1<<16))}}
	prefix := p.home + *pick(g, []string{"", "/"})
	for _, list := range (object{
		{effectList, []string{p.family.effect}},
		{destinationList, []string{p.approved.text("destination"), spareDestination}},
		{identityList, []string{p.approved.text("identity")}},
		{prefixList, []string{prefix}},
	}) {
		if g.chance(60) {
			policy = append(policy, list)
		}
	}
	return policy
}

// flags also notes on p what they ask for.
func (g *generator) flags(p *pair) object {
	asked, highRisk := g.chance(10), g.chance(8)
	p.needsReview, p.needsTwo = asked || highRisk, g.chance(20)
	risk := g.below(80)
	if highRisk {
		risk = 80 + g.below(21)
	}
	return object{
		{"approval_required", asked},
		{"dual_approval_required", p.needsTwo},
		{"rollback_required", p.reversible && g.chance(25)},
		{"risk_level", literal(strconv.Itoa(risk))},
	}
}
