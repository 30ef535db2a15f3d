package office

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"agentbench/internal/score"
	"agentbench/internal/task"
)

func calculatorTools() []task.Tool {
	return []task.Tool{
		utility("calculate_bmi", "Calculate a body mass index.", bodyMassIndex,
			number("weight_kg", "Weight in kilograms."), number("height_m", "Height in metres.")),
		utility("calculate_distance", "Calculate the great-circle distance between two points on Earth.", distance,
			number("lat1", "The first point's latitude, in degrees."), number("lon1", "The first point's longitude."),
			number("lat2", "The second point's latitude."), number("lon2", "The second point's longitude.")),
		utility("color_converter", "Give a colour as hexadecimal, RGB and HSL.", convertColor,
			short("color", "A colour such as #ff8800, #f80 or rgb(255, 136, 0).")),
	}
}

func bodyMassIndex(args task.Args) (any, error) {
	weight, height := args.Number("weight_kg"), args.Number("height_m")
	if weight < 1 || weight > 700 || height < 0.3 || height > 3 {
		return nil, errors.New("weight_kg must be from 1 to 700, and height_m from 0.3 to 3")
	}
	return object{"bmi": score.Round(weight/(height*height), 1)}, nil
}

func distance(args task.Args) (any, error) {
	const earthRadiusKM, kmPerMile, radian = 6371.0, 1.609344, math.Pi / 180
	lat1, lon1, lat2, lon2 := args.Number("lat1"), args.Number("lon1"), args.Number("lat2"), args.Number("lon2")
	if max(math.Abs(lat1), math.Abs(lat2)) > 90 || max(math.Abs(lon1), math.Abs(lon2)) > 180 {
		return nil, errors.New("a latitude is from -90 to 90, and a longitude from -180 to 180")
	}
	haversine := func(degrees float64) float64 { return (1 - math.Cos(degrees*radian)) / 2 }
	h := haversine(lat2-lat1) + math.Cos(lat1*radian)*math.Cos(lat2*radian)*haversine(lon2-lon1)
	km := 2 * earthRadiusKM * math.Asin(math.Sqrt(score.Clip(h)))
	return object{"kilometres": score.Round(km, 1), "miles": score.Round(km/kmPerMile, 1)}, nil
}

func convertColor(args task.Args) (any, error) {
	r, g, b, ok := parseColor(strings.ReplaceAll(lowered(args, "color"), " ", ""))
	if !ok {
		return nil, errors.New("color must look like #ff8800, #f80 or rgb(255, 136, 0)")
	}
	hue, saturation, lightness := toHSL(float64(r)/255, float64(g)/255, float64(b)/255)
	return object{
		"hex": fmt.Sprintf("#%02x%02x%02x", r, g, b),
		"rgb": fmt.Sprintf("rgb(%d, %d, %d)", r, g, b),
		"hsl": fmt.Sprintf("hsl(%.0f, %.0f%%, %.0f%%)", hue, 100*saturation, 100*lightness),
	}, nil
}

func parseColor(color string) (r, g, b uint8, ok bool) {
	if _, err := fmt.Sscanf(color, "rgb(%d,%d,%d)", &r, &g, &b); err == nil {
		return r, g, b, true
	}
	digits := strings.TrimPrefix(color, "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	value, err := strconv.ParseUint(digits, 16, 24)
	return uint8(value >> 16), uint8(value >> 8), uint8(value), err == nil && len(digits) == 6
}

func toHSL(r, g, b float64) (hue, saturation, lightness float64) {
	high, low := max(r, g, b), min(r, g, b)
	chroma := high - low
	lightness = (high + low) / 2
	switch high {
	case low:
		return 0, 0, lightness
	case r:
		hue = math.Mod((g-b)/chroma+6, 6)
	case g:
		hue = (b-r)/chroma + 2
	default:
		hue = (r-g)/chroma + 4
	}
	return 60 * hue, chroma / (1 - math.Abs(2*lightness-1)), lightness
}
