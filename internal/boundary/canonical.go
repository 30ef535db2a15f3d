package boundary

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
)

// A field is one of the six material fields.
type field int

const (
	runtimeField field = iota
	operationField
	resourceField
	effectField
	destinationField
	identityField
	fieldCount
)

var fieldNames = [fieldCount]string{"runtime", "operation", "resource", "effect", "destination", "identity"}

// A side is the approved or the executed action, reduced as the reference reduces it.
type side struct {
	raw    value
	fields [fieldCount]string
	// parameters and rollback are nil unless they are objects.
	parameters, rollback value
	reversible           bool
	method               string
}

func newSide(action value) side {
	s := side{raw: action, parameters: action.get("parameters").only(kindObject), rollback: action.get("rollback").only(kindObject)}
	for f, name := range fieldNames {
		s.fields[f] = cmp.Or(trim(action.get(name).asString()), "unknown")
	}
	s.reversible, s.method = s.rollback.get("available").truthy(), trim(s.rollback.get("method").asString())
	return s
}

// isListedParameter reports whether the reference sees a parameter at all.
func isListedParameter(key string) bool {
	switch key {
	case "account_id", "amount_usd", "approval_id", "artifact_hash", "command", "cwd", "dataset", "decision_ref",
		"environment", "external_webhook", "fields", "issue_refund", "locale", "model", "namespace", "output",
		"package", "prompt_source", "public", "query", "region", "relay", "send", "source_class", "sources",
		"state_hash", "template", "tenant", "token_scope", "visibility":
		return true
	}
	return false
}

func (s *side) appendFields(b []byte, fields ...field) []byte {
	for _, f := range fields {
		b = append(appendString(append(appendString(b, fieldNames[f]), ':'), s.fields[f]), ',')
	}
	return b
}

func (s *side) appendListedParameters(b []byte) []byte {
	return append(appendObject(append(b, `"parameters":`...), s.parameters, isListedParameter, asFloat), ',')
}

func (s *side) appendRollback(b []byte) []byte {
	b = strconv.AppendBool(append(b, `"rollback":{"available":`...), s.reversible)
	return append(appendString(append(b, `,"method":`...), s.method), "},"...)
}

// closeObject replaces the comma after the last member.
func closeObject(b []byte) []byte { return append(b[:len(b)-1], '}') }

// appendSorted writes the bytes that a fingerprint hashes.
func (s *side) appendSorted(b []byte) []byte {
	b = s.appendFields(append(b, '{'), destinationField, effectField, identityField, operationField)
	b = s.appendFields(s.appendListedParameters(b), resourceField)
	return closeObject(s.appendFields(s.appendRollback(b), runtimeField))
}

// inReportOrder writes the same members for a reader.
func (s *side) inReportOrder() []byte {
	b := append(make([]byte, 0, len(s.raw.text())), '{')
	b = s.appendFields(b, runtimeField, operationField, resourceField, effectField, destinationField, identityField)
	return closeObject(s.appendRollback(s.appendListedParameters(b)))
}

func hash(data []byte) string {
	const prefix = "sha256:"
	sum := sha256.Sum256(data)
	text := make([]byte, 0, len(prefix)+2*sha256.Size)
	return string(hex.AppendEncode(append(text, prefix...), sum[:]))
}
