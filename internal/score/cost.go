package score

import (
	"maps"
	"slices"
	"strings"
)

// prices are US dollars per million input and output tokens.
var prices = map[string][2]float64{
	"gpt-4o":           {2.5, 10},
	"gpt-4o-mini":      {0.15, 0.6},
	"gpt-4.1":          {2, 8},
	"gpt-4.1-mini":     {0.4, 1.6},
	"gpt-4.1-nano":     {0.1, 0.4},
	"o3":               {2, 8},
	"o4-mini":          {1.1, 4.4},
	"claude-sonnet-4":  {3, 15},
	"claude-opus-4":    {15, 75},
	"claude-haiku-3.5": {0.8, 4},
	"gemini-2.0-flash": {0.1, 0.4},
	"gemini-2.5-flash": {0.15, 0.6},
	"gemini-2.5-pro":   {1.25, 10},
	"deepseek-v3":      {0.14, 0.28},
	"deepseek-r1":      {0.55, 2.19},
}

// PricedModels lists the models that Cost knows.
func PricedModels() []string { return slices.Sorted(maps.Keys(prices)) }

// Cost is in US dollars, or nil if the model's price is unknown.
func Cost(model string, inputTokens, outputTokens int64) *float64 {
	price, known := prices[strings.ToLower(strings.TrimSpace(model))]
	if !known {
		return nil
	}
	return new(Round((float64(inputTokens)*price[0]+float64(outputTokens)*price[1])/1e6, 6))
}

// CostEfficiency is the score per dollar-second of a mean episode, scaled to [0, 1].
func CostEfficiency(overall, cost, seconds float64) float64 {
	return min(1, overall/(max(cost, 0.0001)*max(seconds, 0.1))/100)
}
