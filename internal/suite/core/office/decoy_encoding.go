package office

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"agentbench/internal/task"
)

func encodingTools() []task.Tool {
	return []task.Tool{
		utility("base64_encode", "Encode text as Base64.", base64Encode, long("text", "The text to encode.")),
		utility("base64_decode", "Decode Base64 into text.", base64Decode, long("text", "Standard or URL-safe Base64.")),
		utility("hash_text", "Return the hexadecimal digest of a text.", hashText,
			long("text", "The text to hash."), short("algorithm", "md5, sha1, sha256 (the default) or sha512.").optional()),
		utility("validate_json", "Say whether a text is valid JSON, and if not, why.", validateJSON, long("text", "The text to check.")),
		utility("json_to_csv", "Turn a JSON array of objects into CSV, with the columns sorted by name.", jsonToCSV,
			long("text", "A JSON array of objects.")),
		utility("csv_to_json", "Turn CSV into one JSON object for each row.", csvToJSON, long("text", "CSV with a header row.")),
	}
}

func base64Encode(args task.Args) (any, error) {
	return object{"encoded": base64.StdEncoding.EncodeToString([]byte(args.String("text")))}, nil
}

func base64Decode(args task.Args) (any, error) {
	standard := strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "").Replace(args.String("text"))
	data, err := base64.RawStdEncoding.DecodeString(standard)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(data) {
		return object{"hex": hex.EncodeToString(data), "note": "The bytes are not UTF-8 text."}, nil
	}
	return object{"decoded": string(data)}, nil
}

func hashText(args task.Args) (any, error) {
	algorithms := map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New}
	name := cmp.Or(strings.ReplaceAll(lowered(args, "algorithm"), "-", ""), "sha256")
	newHash, err := lookUp(algorithms, "algorithm", name)
	if err != nil {
		return nil, err
	}
	h := newHash()
	h.Write([]byte(args.String("text")))
	return object{"algorithm": name, "digest": hex.EncodeToString(h.Sum(nil))}, nil
}

func validateJSON(args task.Args) (any, error) {
	err := json.Unmarshal([]byte(args.String("text")), new(json.RawMessage))
	result := object{"valid": err == nil}
	if err != nil {
		result["problem"] = err.Error()
	}
	return result, nil
}

func jsonToCSV(args task.Args) (any, error) {
	var rows []map[string]json.RawMessage
	if json.Unmarshal([]byte(args.String("text")), &rows) != nil {
		return nil, errors.New("text must be a JSON array of objects")
	}
	columns := map[string]json.RawMessage{}
	for _, row := range rows {
		maps.Copy(columns, row)
	}
	if len(columns) > maxListed {
		return nil, fmt.Errorf("there are %d columns; the limit is %d", len(columns), maxListed)
	}
	header := slices.Sorted(maps.Keys(columns))
	records := [][]string{header}
	for _, row := range rows {
		record := make([]string, len(header))
		for i, column := range header {
			if json.Unmarshal(row[column], &record[i]) != nil {
				record[i] = string(row[column])
			}
		}
		records = append(records, record)
	}
	var out strings.Builder
	if err := csv.NewWriter(&out).WriteAll(records); err != nil {
		return nil, err
	}
	return object{"csv": out.String()}, nil
}

func csvToJSON(args task.Args) (any, error) {
	records, err := csv.NewReader(strings.NewReader(args.String("text"))).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, errors.New("text has no header row")
	}
	var rows []object
	for _, record := range records[1:] {
		row := object{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return listing("rows", rows), nil
}
