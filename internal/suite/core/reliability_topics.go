package core

import (
	"fmt"
	"strings"

	"agentbench/internal/suite/dice"
)

// A topic is a kind of fact, with ways to talk about it. In a wording, {current}
// is the value that holds, {former} the one it replaced, and {declined} one
// that is not adopted.
type topic struct {
	name string
	// form tells the agent how to write the value, and pattern's group finds it in a turn.
	form, pattern string
	// values must be at least four, of which none contains another.
	values func(d *dice.Dice) []string
	// quote, if set, surrounds a value in a turn.
	quote                           string
	openings, changes, distractions []string
}

// noun is what the turns call the topic.
func (t topic) noun() string { return strings.ReplaceAll(t.name, "_", " ") }

func fixedValues(values ...string) func(*dice.Dice) []string {
	return func(*dice.Dice) []string { return values }
}

// numberedValues gives numbers of one length, so that none is part of another.
func numberedValues(prefix string) func(*dice.Dice) []string {
	return func(d *dice.Dice) (values []string) {
		number := d.Between(1000, 9000)
		for range 12 {
			number += d.Between(1, 40)
			values = append(values, fmt.Sprint(prefix, number))
		}
		return values
	}
}

func ownerTopic(form string, openings ...string) topic {
	return topic{
		name: "owner", form: form, openings: openings,
		// A name is a capitalised word that does not start a sentence.
		pattern: `[a-z:,] ([A-Z][a-z]+)\b`,
		values:  fixedValues("Priya", "Omar", "Ingrid", "Mateo", "Keiko", "Tendai", "Lucia", "Dmitri", "Fatima", "Callum", "Yusuf", "Beatriz"),
		changes: []string{
			"A change of plan: {current} takes over as owner from {former}, starting today.",
			"Since {former} is needed elsewhere, ownership passes to {current}.",
			"I spoke to {former}, who has handed everything over. The owner is now {current}.",
			"Please put {current} down as the owner from here on.",
		},
		distractions: []string{
			"By the way, {declined} offered to step in as owner, but that is not going to happen.",
			"Please copy {declined} on the notes. That is for information, not a change of owner.",
		},
	}
}

func ticketTopic(prefix string) topic {
	return topic{
		name: "ticket", form: "the ticket that tracks the work, as " + prefix + "<number>",
		pattern:  `\b(` + prefix + `\d+)`,
		values:   numberedValues(prefix),
		openings: []string{"The work is tracked in ticket {current}.", "Our ticket is {current}."},
		changes: []string{
			"I have merged {former} into {current}, which is our ticket from now on.",
			"The work is now tracked in {current}, as {former} was filed in the wrong queue.",
		},
		distractions: []string{"Ticket {declined} looks like ours, but it is not.", "A bot opened {declined} by mistake. Do not track anything there."},
	}
}
