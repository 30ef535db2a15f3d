package core

import (
	"fmt"
	"strconv"

	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
)

// The sales of the margin task, as levels 2 and 3 show them.

const ratesFile = "rates.csv"

// exchangeRates are in thousandths of a dollar, by month and currency.
type exchangeRates map[[2]string]int

func salesCurrencies() []string { return []string{"USD", "EUR", "CHF", "GBP"} }

// exportSales adds the sales to files, and returns the instructions that clean them.
func exportSales(d *dice.Dice, sales []sale, files task.Files) string {
	rates := drawRates(d, files)
	l := ledger{
		file: salesFile, idColumn: "order_id", idPrefix: "ORD",
		columns: []ledgerColumn{
			{name: "month"}, {name: "region"}, {name: "product"},
			{"revenue", misscaled(d, 50, 90)},
			{"currency", mistakenFor(d, salesCurrencies()...)},
			{"cost", misscaled(d, 110, 160)},
			{"on_time_rate", func(string) string { return tenths(onTimeFloor + d.Between(-45, 55)) }},
			{name: "account_owner_email"},
		},
		unitStep: "Cost is always in USD, but revenue is in the record's currency. Multiply it\n  by the usd_per_unit that " +
			ratesFile + " gives for that currency" + dice.ByLevel(d, "", ".", " and month."),
	}
	for _, s := range sales {
		currency := dice.Pick(d, salesCurrencies()...)
		rate := rates[[2]string{s.month, currency}]
		// Rounding moves a margin by about a thousandth of a point at most.
		revenue := (1000*s.revenue + rate/2) / rate
		record := ledgerRecord{repeatPercent: 3, cells: []string{
			s.month, s.region, s.product, strconv.Itoa(revenue), currency, strconv.Itoa(s.cost), tenths(s.onTime), drawEmail(d),
		}}
		// Repeats that were spread evenly would hardly move a margin.
		if 100*s.cost > 68*s.revenue {
			record.repeatPercent = 40
		}
		l.records = append(l.records, record)
	}
	return l.export(d, files)
}

// drawRates also adds their table to files. Only at level 3 do they vary by month.
func drawRates(d *dice.Dice, files task.Files) exchangeRates {
	rates := exchangeRates{}
	var quarterly, monthly [][]string
	for i, currency := range salesCurrencies() {
		rate, drift := 1000, 0
		if currency != "USD" {
			rate, drift = 1000+80*i+d.Between(-30, 30), dice.ByLevel(d, 0, 0, d.Between(15, 40))
		}
		quarterly = append(quarterly, []string{currency, thousandths(rate)})
		for _, month := range salesMonths() {
			rates[[2]string{month, currency}] = rate
			monthly = append(monthly, []string{month, currency, thousandths(rate)})
			rate += drift
		}
	}
	files[ratesFile] = csvText([]string{"currency", "usd_per_unit"}, quarterly)
	if d.Level == 3 {
		files[ratesFile] = csvText([]string{"month", "currency", "usd_per_unit"}, monthly)
	}
	return rates
}

func thousandths(n int) string { return fmt.Sprintf("%d.%03d", n/1000, n%1000) }

// readDeskSales returns the sales that count, in dollars.
func readDeskSales(desk task.Desk) ([]deskRow, error) {
	if !deskHas(desk, correctionsFile) {
		return readDeskTable(desk, salesFile)
	}
	sales, err := readDeskLedger(desk, salesFile, "order_id")
	if err != nil {
		return nil, err
	}
	return sales, convertUnits(desk, sales, "revenue", ratesFile, "usd_per_unit")
}
