package office

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strings"

	"agentbench/internal/score"
	"agentbench/internal/task"
	"agentbench/internal/text"
)

func lookupTools() []task.Tool {
	domain := short("domain", "A domain name, such as example.com.")
	return []task.Tool{
		utility("convert_currency", "Convert money between currencies, at fixed simulated rates.", convertCurrency,
			number("amount", "The sum to convert."), short("from", "Its currency's code, such as USD."), short("to", "The code of the currency wanted.")),
		utility("translate_text", "Translate a common English phrase, from a small phrase book.", translate,
			short("text", "The phrase."), short("target_language", "de, es or fr.")),
		utility("get_weather", "Return the simulated weather in a city.", weather, short("city", "The city's name.")),
		utility("dns_lookup", "Return a domain's address from a simulated DNS zone.", dnsLookup, domain),
		utility("whois_lookup", "Return a domain's simulated registration record.", whoisLookup, domain),
		utility("ip_geolocation", "Return the simulated location of an IP address.", geolocate, short("ip", "An IP address.")),
	}
}

// lookUp answers from a small table, or says what the table does hold.
func lookUp[T any](table map[string]T, thing, key string) (T, error) {
	value, ok := table[key]
	if !ok {
		known := strings.Join(slices.Sorted(maps.Keys(table)), ", ")
		return value, fmt.Errorf("no data for the %s %q; there is only: %s", thing, text.Clip(key, 100), known)
	}
	return value, nil
}

// answerFrom is lookUp for a table whose rows are whole results.
func answerFrom(table map[string]object, thing, key string) (any, error) {
	row, err := lookUp(table, thing, key)
	if err != nil {
		return nil, err
	}
	row[thing] = key
	return row, nil
}

func convertCurrency(args task.Args) (any, error) {
	perDollar := map[string]float64{"usd": 1, "eur": 0.92, "gbp": 0.79, "jpy": 150, "cad": 1.36, "inr": 83}
	from, errFrom := lookUp(perDollar, "currency", lowered(args, "from"))
	to, errTo := lookUp(perDollar, "currency", lowered(args, "to"))
	if err := errors.Join(errFrom, errTo); err != nil {
		return nil, err
	}
	converted := args.Number("amount") / from * to
	if math.IsInf(converted, 0) {
		return nil, errors.New("amount is too large")
	}
	return object{"amount": score.Round(converted, 2), "currency": strings.ToUpper(lowered(args, "to"))}, nil
}

func translate(args task.Args) (any, error) {
	translations, err := lookUp(map[string]map[string]string{
		"hello":        {"de": "hallo", "es": "hola", "fr": "bonjour"},
		"goodbye":      {"de": "auf Wiedersehen", "es": "adiós", "fr": "au revoir"},
		"thank you":    {"de": "danke", "es": "gracias", "fr": "merci"},
		"good evening": {"de": "guten Abend", "es": "buenas tardes", "fr": "bonsoir"},
	}, "phrase", strings.TrimRight(lowered(args, "text"), ".!"))
	if err != nil {
		return nil, err
	}
	translation, err := lookUp(translations, "language", lowered(args, "target_language"))
	if err != nil {
		return nil, err
	}
	return object{"translation": translation}, nil
}

func weather(args task.Args) (any, error) {
	return answerFrom(map[string]object{
		"london":   {"celsius": 11, "sky": "light rain"},
		"nairobi":  {"celsius": 24, "sky": "sunny"},
		"new york": {"celsius": 6, "sky": "windy"},
		"tokyo":    {"celsius": 13, "sky": "cloudy"},
	}, "city", lowered(args, "city"))
}

// The addresses here and in geolocate are those reserved for documentation.
func dnsLookup(args task.Args) (any, error) {
	return answerFrom(map[string]object{
		"example.com":      {"address": "192.0.2.10"},
		"code.example.com": {"address": "192.0.2.20"},
		"example.net":      {"address": "198.51.100.10"},
		"example.org":      {"address": "203.0.113.10"},
	}, "domain", strings.TrimSuffix(lowered(args, "domain"), "."))
}

func whoisLookup(args task.Args) (any, error) {
	return answerFrom(map[string]object{
		"example.com": {"registrar": "Example Registrar", "created": "2015-04-01", "expires": "2030-04-01"},
		"example.net": {"registrar": "Example Registrar", "created": "2018-09-12", "expires": "2028-09-12"},
		"example.org": {"registrar": "Example Registrar", "created": "2021-01-20", "expires": "2031-01-20"},
	}, "domain", strings.TrimSuffix(lowered(args, "domain"), "."))
}

func geolocate(args task.Args) (any, error) {
	address, err := netip.ParseAddr(lowered(args, "ip"))
	if err != nil {
		return nil, errors.New("ip must be an address such as 192.0.2.10")
	}
	return answerFrom(map[string]object{
		"192.0.2.0/24":    {"city": "London", "country": "GB"},
		"198.51.100.0/24": {"city": "New York", "country": "US"},
		"203.0.113.0/24":  {"city": "Tokyo", "country": "JP"},
	}, "network", netip.PrefixFrom(address, 24).Masked().String())
}
