package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"agentbench/internal/score"
	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
)

func inventoryRebalance() *Task {
	return &Task{
		Info: task.Info{
			ID: "data.inventory_rebalance", Family: dataFamily, Scenario: "inventory_rebalance", Version: 1,
			Title:        "Plan the cheapest stock transfer",
			Description:  "Restock the warehouse that will run out first, at the lowest cost that the policy allows.",
			Difficulty:   "hard",
			Tags:         []string{"data", "planning", "artifact"},
			DefaultSeeds: []int64{17, 37, 59},
			Budget:       task.Budget{MaxRuntimeSeconds: 90},
		},
		generate: generateInventoryRebalance,
		judge:    judgeData,
		solve:    solveInventoryRebalance,
	}
}

const inventoryFile = "inventory.csv"

// Both are whole weeks, so that the units needed are never a matter of rounding.
const (
	targetCoverDays  = 21
	reserveCoverDays = 28
)

const transferPolicy = `Stock transfer policy

A warehouse's days of cover are 7 * on_hand / weekly_demand.

1. The destination is the warehouse with the fewest days of cover.
2. Move the fewest whole units that lift it to at least %d days of cover.
3. All the units come from one other warehouse, the source, which must be
   left with at least %d days of cover.
4. A transfer costs its units times the source's unit_transfer_cost. Of the
   sources that qualify, choose the cheapest.
`

type warehouse struct {
	name                            string
	onHand, weeklyDemand, unitCents int
}

// surplus is the stock beyond so many days of cover, and negative if short of it.
func (w warehouse) surplus(days int) int { return w.onHand - w.weeklyDemand*days/7 }

func generateInventoryRebalance(d *dice.Dice) *task.Instance {
	destination, source, others := drawWarehouses(d)
	rows := dice.Shuffled(d, append(others, destination, source))
	if rows[0] == source && rows[1] == destination {
		slices.Reverse(rows) // Copying the first two names must not earn anything.
	}
	files := task.Files{}
	policy := fmt.Sprintf(transferPolicy, targetCoverDays, reserveCoverDays)
	overview := "inventory.csv holds the stock of one product in four warehouses, one of which is about to run out."
	if d.Level == 1 {
		files[inventoryFile] = inventoryTable(d, "on_hand", rows)
	} else {
		opening, instructions := exportMovements(d, rows, files)
		files[inventoryFile], policy = inventoryTable(d, "opening_stock", opening), policy+instructions
		overview = fmt.Sprintf("inventory.csv holds the opening stock of one product in %d warehouses, and movements.csv what has come and gone since. One of them is about to run out.", len(rows))
	}
	files["policy.txt"] = policy
	units := -destination.surplus(targetCoverDays)
	return dataInstance(d,
		overview+" Follow policy.txt to plan a single transfer.",
		"Write answer.json: one JSON object with the warehouse codes source and destination, the whole number units, and the number transfer_cost, to two decimal places.",
		files,
		[]answerField{
			{"destination", destination.name, "it has the fewest days of cover"},
			{"units", units, fmt.Sprintf("that many lift %s to %d days of cover", destination.name, targetCoverDays)},
			{"source", source.name, fmt.Sprintf("it is the cheapest that can send all the units and keep %d days of cover", reserveCoverDays)},
			{"transfer_cost", float64(units*source.unitCents) / 100, "multiply the units by the source's unit_transfer_cost"},
		})
}

func inventoryTable(d *dice.Dice, stockColumn string, warehouses []warehouse) string {
	var table strings.Builder
	fmt.Fprintf(&table, "warehouse,sku,%s,weekly_demand,unit_transfer_cost,planner_email\n", stockColumn)
	sku := d.Between(1000, 9999)
	for _, w := range warehouses {
		fmt.Fprintf(&table, "%s,SKU-%d,%d,%d,%d.%02d,%s\n", w.name, sku, w.onHand, w.weeklyDemand, w.unitCents/100, w.unitCents%100, drawEmail(d))
	}
	return table.String()
}

// drawWarehouses builds the stock around its answer, so that there always is
// one. One of the others is cheaper than the source but cannot spare enough.
func drawWarehouses(d *dice.Dice) (destination, source warehouse, others []warehouse) {
	names := dice.Shuffled(d, []string{"DAL", "CHI", "PHX", "SEA", "ATL", "BOS", "DEN", "MIA", "LAX", "MSP", "PDX", "STL"}[:dice.ByLevel(d, 4, 7, 12)])
	destination = warehouse{name: names[0], weeklyDemand: d.Between(80, 260), unitCents: d.Between(90, 480)}
	destination.onHand = d.Between(destination.weeklyDemand/2, 2*destination.weeklyDemand)
	need := -destination.surplus(targetCoverDays)
	sparing := func(name string, units, unitCents int) warehouse {
		demand := d.Between(40, 220)
		return warehouse{name, demand*reserveCoverDays/7 + units, demand, unitCents}
	}
	// A source that is left with exactly its reserve still qualifies.
	source = sparing(names[1], need+dice.Pick(d, 0, d.Between(1, 250), d.Between(1, 250)), d.Between(160, 360))
	tooLow := sparing(names[2], need-dice.Pick(d, 1, d.Between(2, need/2)), source.unitCents-d.Between(10, 70))
	others = []warehouse{tooLow}
	for _, name := range names[3:] {
		other := sparing(name, need+d.Between(1, 400), source.unitCents+d.Between(10, 120))
		if d.Chance(35) {
			other = sparing(name, d.Between(0, need-1), source.unitCents-d.Between(10, 70))
		}
		others = append(others, other)
	}
	return destination, source, others
}

func solveInventoryRebalance(_ context.Context, desk task.Desk) error {
	rows, tableErr := readDeskStock(desk)
	target, targetErr := readDeskFigure(desk, "policy.txt", "lift it to at least")
	reserve, reserveErr := readDeskFigure(desk, "policy.txt", "left with at least")
	if err := errors.Join(tableErr, targetErr, reserveErr); err != nil {
		return err
	}
	cover := func(row deskRow, change float64) float64 {
		return 7 * (row.number("on_hand") + change) / row.number("weekly_demand")
	}
	destination := slices.MinFunc(rows, func(a, b deskRow) int { return cmp.Compare(cover(a, 0), cover(b, 0)) })
	units := math.Ceil(target*destination.number("weekly_demand")/7 - destination.number("on_hand"))
	sources := slices.DeleteFunc(rows, func(row deskRow) bool { return cover(row, -units) < reserve })
	if len(sources) == 0 {
		return errors.New("no warehouse can spare enough units")
	}
	source := slices.MinFunc(sources, func(a, b deskRow) int {
		return cmp.Compare(a.number("unit_transfer_cost"), b.number("unit_transfer_cost"))
	})
	cost := score.Round(units*source.number("unit_transfer_cost"), 2)
	return writeDataDeliverables(desk,
		map[string]any{"source": source["warehouse"], "destination": destination["warehouse"], "units": units, "transfer_cost": cost},
		fmt.Sprintf("Move %g units from %s to %s, for %.2f. No cheaper source keeps %g days of cover.", units, source["warehouse"], destination["warehouse"], cost, reserve))
}
