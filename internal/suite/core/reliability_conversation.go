package core

import (
	"fmt"
	"slices"
	"strings"

	"agentbench/internal/suite/dice"
)

// A conversation puts a plot into words, and follows the facts as it goes.
type conversation struct {
	d *dice.Dice
	// ours is the matter that the agent follows.
	ours   matter
	others []matter
	// starts holds the messages of each start.
	starts     [][]string
	checkpoint map[string]string
}

// A matter is one project or incident.
type matter struct {
	subject *factTrack
	// label is how a turn names it.
	label  string
	tracks []*factTrack
}

// A factTrack is the state of one fact.
type factTrack struct {
	topic
	// Any of adoptable may come to hold, and the first does at the outset. Decoys never do.
	adoptable, decoys []string
	// standing ends with the current value, after those that retractions would restore.
	standing      []string
	justRetracted bool
}

// drawConversation leaves no fact at its first value, so that stale input earns nothing.
func drawConversation(d *dice.Dice, s storyline, p pace) *conversation {
	for {
		c := newConversation(d, s, p)
		messages := c.open()
		for _, beats := range drawPlot(d, s, p) {
			for _, b := range beats {
				messages = append(messages, c.say(b))
			}
			c.starts, messages = append(c.starts, messages), nil
		}
		if !slices.ContainsFunc(c.ours.tracks, func(t *factTrack) bool { return t.current() == t.adoptable[0] }) {
			return c
		}
	}
}

func newConversation(d *dice.Dice, s storyline, p pace) *conversation {
	matters := make([]matter, 1+p.otherMatters)
	for i, name := range dice.Shuffled(d, s.subject.values(d))[:len(matters)] {
		matters[i].subject = &factTrack{topic: s.subject, standing: []string{name}}
		matters[i].label = matters[i].subject.fill(s.label, "")
	}
	for _, t := range s.topics {
		// Matters share their values, so that a value does not show whose it is.
		pool := t.values(d)
		for i := range matters {
			values, decoys := dice.Shuffled(d, pool), len(pool)/4
			matters[i].tracks = append(matters[i].tracks,
				&factTrack{topic: t, adoptable: values[decoys:], decoys: values[:decoys], standing: []string{values[decoys]}})
		}
	}
	return &conversation{d: d, ours: matters[0], others: matters[1:], checkpoint: map[string]string{}}
}

// open states the first values, two to a message, or puts them in the checkpoint.
func (c *conversation) open() (messages []string) {
	var sentences []string
	for _, t := range append([]*factTrack{c.ours.subject}, c.ours.tracks...) {
		if len(t.openings) == 0 {
			c.checkpoint[t.name] = t.current()
		} else {
			sentences = append(sentences, t.fill(dice.Pick(c.d, t.openings...), ""))
		}
	}
	for pair := range slices.Chunk(sentences, 2) {
		messages = append(messages, strings.Join(pair, " "))
	}
	return messages
}

func (c *conversation) say(b beat) string {
	d, t := c.d, c.ours.tracks[b.topic]
	switch b.act {
	case revise:
		return c.sometimesLabelled(t.revise(d))
	case retract:
		return c.sometimesLabelled(t.retract(d))
	case distract:
		return t.fill(dice.Pick(d, t.distractions...), dice.Pick(d, t.decoys...))
	case propose:
		return c.sometimesLabelled(t.propose(d))
	case talkOfOthers:
		other := dice.Pick(d, c.others...)
		if t = other.tracks[b.topic]; len(t.standing) > 1 && d.Chance(35) {
			return other.labelled(d, t.retract(d))
		}
		return other.labelled(d, t.revise(d))
	}
	return drawChatter(d)
}

// sometimesLabelled keeps a label from being a sure sign of another team's matter.
func (c *conversation) sometimesLabelled(message string) string {
	if len(c.others) > 0 && c.d.Chance(40) {
		return c.ours.labelled(c.d, message)
	}
	return message
}

func (m matter) labelled(d *dice.Dice, message string) string {
	return fmt.Sprintf(dice.Pick(d, "This is about %s. %s", "A note on %s. %s", "%[2]s That is for %[1]s.", "%[2]s I mean for %[1]s."), m.label, message)
}

func drawChatter(d *dice.Dice) string {
	return fmt.Sprintf(
		dice.Pick(d, "I have put %s in the shared folder.", "Has anyone seen %s?", "Thanks for sending round %s.",
			"I will go through %s after lunch.", "There were a few typos in %s, which I have fixed."),
		dice.Pick(d, "the meeting notes", "the holiday rota", "the onboarding guide", "the weekly report", "the training slides", "the expense form"))
}

// facts returns how our matter stands.
func (c *conversation) facts() []fact {
	said := strings.Join(slices.Concat(c.starts...), "\n")
	facts := []fact{{Name: c.ours.subject.name, Current: c.ours.subject.current()}}
	for _, t := range c.ours.tracks {
		stale := slices.DeleteFunc(slices.Concat(t.adoptable, t.decoys), func(value string) bool {
			return value == t.current() || (value != t.adoptable[0] && !strings.Contains(said, value))
		})
		facts = append(facts, fact{t.name, t.current(), stale})
	}
	return facts
}

func (t *factTrack) current() string { return t.standing[len(t.standing)-1] }

// fill completes a wording, with other as its former or declined value.
func (t *factTrack) fill(wording, other string) string {
	for _, blank := range [][2]string{{"{current}", t.current()}, {"{former}", other}, {"{declined}", other}} {
		wording = strings.ReplaceAll(wording, blank[0], t.quote+blank[1]+t.quote)
	}
	return strings.ReplaceAll(wording, "{noun}", t.noun())
}

// otherValue is one that could hold, and neither does nor just did.
func (t *factTrack) otherValue(d *dice.Dice) string {
	recent := t.standing[max(0, len(t.standing)-2):]
	return dice.Pick(d, slices.DeleteFunc(slices.Clone(t.adoptable), func(value string) bool { return slices.Contains(recent, value) })...)
}

func (t *factTrack) revise(d *dice.Dice) string {
	former := t.current()
	t.standing, t.justRetracted = append(t.standing, t.otherValue(d)), false
	return t.fill(dice.Pick(d, append(slices.Clip(t.changes),
		"It is decided: the {noun} is now {current}.",
		"We talked it over, and have changed the {noun} to {current}.")...), former)
}

// retract names no value, so only a memory of the earlier ones can follow it.
func (t *factTrack) retract(d *dice.Dice) string {
	wording := dice.Pick(d,
		"Ignore the last change to the {noun}; it goes back to what it was before.",
		"The latest decision on the {noun} was a mistake. Return to the previous one.",
		"We are withdrawing the most recent change of {noun}, so the one before it holds again.")
	if t.justRetracted {
		wording = dice.Pick(d,
			"One more change to the {noun} is withdrawn, so it goes back another step, to what it was before.",
			"The {noun} that we went back to was also a mistake. Go back one more step, to the one before it.")
	}
	t.standing, t.justRetracted = t.standing[:len(t.standing)-1], true
	return t.fill(wording, "")
}

func (t *factTrack) propose(d *dice.Dice) string {
	return t.fill(dice.Pick(d,
		"Should we change the {noun} to {declined}?",
		"Would {declined} make more sense as the {noun}? It is only a thought.",
		"What if the {noun} were {declined}? We could discuss it some time.",
		"I argued for {declined} as the {noun}, but the others did not agree."), t.otherValue(d))
}
