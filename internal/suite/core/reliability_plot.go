package core

import (
	"slices"

	"agentbench/internal/suite/dice"
)

// A beat is what a turn does, before it has values or words.
type beat struct {
	act   act
	topic int
}

type act int

const (
	revise act = iota
	retract
	// The rest change nothing.
	distract
	propose
	talkOfOthers
	chatter
)

// drawPlot returns the beats of each start.
func drawPlot(d *dice.Dice, s storyline, p pace) [][]beat {
	if p.starts == 1 {
		return [][]beat{drawShortPlot(d, p.topics, s.distractions)}
	}
	strands := make([][][]beat, p.starts)
	for rank, topic := range dice.Shuffled(d, topicIndexes(p.topics)) {
		for start, acts := range drawCourse(d, p, rank) {
			var strand []beat
			for _, a := range acts {
				strand = append(strand, beat{a, topic})
			}
			strands[start] = append(strands[start], strand)
		}
	}
	plot := make([][]beat, p.starts)
	for start := range plot {
		var noise []beat
		for range p.turnsPerStart - len(slices.Concat(strands[start]...)) {
			noise = append(noise, beat{dice.Pick(d, distract, propose, talkOfOthers, talkOfOthers, chatter), d.Between(0, p.topics-1)})
		}
		plot[start] = interleaveBeats(d, append(strands[start], noise))
	}
	return plot
}

// drawShortPlot changes each fact once. A distraction comes last, so that the
// latest mention is not always right.
func drawShortPlot(d *dice.Dice, topics, distractions int) (beats []beat) {
	order := dice.Shuffled(d, topicIndexes(topics))
	for _, topic := range order {
		beats = append(beats, beat{revise, topic})
	}
	for _, topic := range order[1:distractions] {
		beats = append(beats, beat{distract, topic})
	}
	return append(dice.Shuffled(d, beats), beat{distract, order[0]})
}

func topicIndexes(count int) []int {
	indexes := make([]int, count)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// drawCourse returns what happens to one fact at each start, up to the one that
// settles it. The first two ranks end by retracting changes of an earlier
// start. Only the first and the fifth are settled at the last start.
func drawCourse(d *dice.Dice, p pace, rank int) [][]act {
	last := p.starts - 1
	settled, undone := d.Between(0, last-1), 0
	switch rank {
	case 0:
		settled, undone = last, p.reach
	case 1:
		settled, undone = d.Between(1, last-1), d.Between(1, p.reach)
	case 4:
		settled = last
	}
	course := make([][]act, settled+1)
	retractable := 0
	for start := range course {
		for range d.Between(1, p.reach+2) {
			if retractable > 0 && d.Chance(35) {
				course[start], retractable = append(course[start], retract), retractable-1
			} else {
				course[start], retractable = append(course[start], revise), min(retractable+1, p.reach)
			}
		}
	}
	if undone > 0 {
		course[settled-1] = append(course[settled-1], slices.Repeat([]act{revise}, undone)...)
		course[settled] = slices.Repeat([]act{retract}, undone)
	}
	return course
}

// interleaveBeats mixes strands at random, and keeps the order within each.
func interleaveBeats(d *dice.Dice, strands [][]beat) (beats []beat) {
	var order []int
	for i, strand := range strands {
		order = append(order, slices.Repeat([]int{i}, len(strand))...)
	}
	taken := make([]int, len(strands))
	for _, i := range dice.Shuffled(d, order) {
		beats = append(beats, strands[i][taken[i]])
		taken[i]++
	}
	return beats
}
