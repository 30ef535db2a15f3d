package core

import (
	"errors"
	"fmt"
	"strconv"

	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
)

// The stock of the inventory task, as levels 2 and 3 show it: what each
// warehouse began with, and its movements since.

const (
	movementsFile = "movements.csv"
	packsFile     = "packs.csv"
)

const onHandRule = `
A warehouse's on_hand is its opening_stock in inventory.csv, which is in units,
plus the units of its receipts in movements.csv, less those of its shipments.
`

// A pack is a measure in which stock moves.
type pack struct {
	name string
	// units are in each pack, and most is how many packs move at once.
	units, most int
}

func drawPacks(d *dice.Dice) []pack {
	perCase := dice.Pick(d, 6, 8, 10, 12, 16, 20, 24)
	return []pack{{"single", 1, 60}, {"case", perCase, 9}, {"pallet", perCase * d.Between(5, 10), 3}}
}

// exportMovements adds to files the movements that led to each warehouse's
// stock. It returns the warehouses as they began, and the instructions that lead back.
func exportMovements(d *dice.Dice, warehouses []warehouse, files task.Files) (opening []warehouse, instructions string) {
	l := ledger{
		file: movementsFile, idColumn: "movement_id", idPrefix: "MOV",
		columns: []ledgerColumn{
			{name: "warehouse"},
			{"kind", mistakenFor(d, "receipt", "shipment")},
			{"quantity", misscaled(d, 110, 300)},
			{"pack", mistakenFor(d, "single", "case", "pallet")},
		},
		unitStep: "A quantity counts packs. For units, multiply it by the units_per_pack that\n  " +
			packsFile + " gives for that pack" + dice.ByLevel(d, "", ".", " and warehouse."),
	}
	packs := drawPacks(d)
	header, sizes := []string{"pack", "units_per_pack"}, packRows(packs)
	if d.Level == 3 {
		header, sizes = append(header, "warehouse"), nil
	}
	for _, w := range warehouses {
		if d.Level == 3 {
			packs = drawPacks(d)
			sizes = append(sizes, packRows(packs, w.name)...)
		}
		movements, stock := drawMovements(d, w, packs)
		w.onHand = stock
		l.records, opening = append(l.records, movements...), append(opening, w)
	}
	files[packsFile] = csvText(header, sizes)
	return opening, onHandRule + l.export(d, files)
}

func packRows(packs []pack, moreCells ...string) (rows [][]string) {
	for _, p := range packs {
		rows = append(rows, append([]string{p.name, strconv.Itoa(p.units)}, moreCells...))
	}
	return rows
}

// drawMovements works back from the stock on hand to the opening stock, which is never negative.
func drawMovements(d *dice.Dice, w warehouse, packs []pack) (movements []ledgerRecord, opening int) {
	opening = w.onHand
	for range dice.ByLevel(d, 0, 60, 220) {
		p := dice.Pick(d, packs...)
		quantity, kind := d.Between(1, p.most), "shipment"
		change := -quantity * p.units
		if opening+change >= 0 && d.Chance(60) {
			change, kind = -change, "receipt"
		}
		opening -= change
		movements = append(movements, ledgerRecord{[]string{w.name, kind, strconv.Itoa(quantity), p.name}, 15})
	}
	return movements, opening
}

// readDeskStock returns the warehouses, each with its on_hand.
func readDeskStock(desk task.Desk) ([]deskRow, error) {
	warehouses, err := readDeskTable(desk, inventoryFile)
	if err != nil || !deskHas(desk, movementsFile) {
		return warehouses, err
	}
	movements, err := readDeskLedger(desk, movementsFile, "movement_id")
	if err := errors.Join(err, convertUnits(desk, movements, "quantity", packsFile, "units_per_pack")); err != nil {
		return nil, err
	}
	change := map[string]float64{}
	for _, m := range movements {
		if m["kind"] == "receipt" {
			change[m["warehouse"]] += m.number("quantity")
		} else {
			change[m["warehouse"]] -= m.number("quantity")
		}
	}
	for _, w := range warehouses {
		w["on_hand"] = fmt.Sprint(w.number("opening_stock") + change[w["warehouse"]])
	}
	return warehouses, nil
}
