package suite

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"agentbench/internal/text"
)

// A yamlConverter turns a syntax tree into nodes. An alias shares its anchor's
// node, but counts towards size as if it were written out.
type yamlConverter struct {
	file    string
	anchors map[string]anchor
	// size is roughly the bytes converted so far, and aliased is the part of it due to aliases.
	size, aliased int
}

type anchor struct {
	value *node
	size  int
}

func parseYAML(file, source string) (*node, error) {
	tokens, err := tokenizeWithinLimits(file, source)
	if err != nil {
		return nil, err
	}
	// Repeated keys are found later, whatever their letter case.
	parsed, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, yamlSyntaxError(file, source, err)
	}
	documents := slices.DeleteFunc(parsed.Docs, func(d *ast.DocumentNode) bool {
		return d.Body == nil || d.Body.Type() == ast.DirectiveType
	})
	c := yamlConverter{file: file, anchors: map[string]anchor{}}
	switch len(documents) {
	case 0:
		return &node{place: place{file: file}}, nil
	case 1:
		return c.convert(documents[0].Body)
	}
	return nil, c.placeOf(documents[1].Body).errorf("a second YAML document starts here; give each its own file in a folder")
}

func yamlSyntaxError(file, source string, err error) error {
	at, message := place{file: file}, err.Error()
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		at.line, message = located.GetToken().Position.Line, located.GetMessage()
	}
	remedy := "check the indentation, and quote text that holds punctuation"
	lines := strings.Split(source, "\n")
	// The line before is as likely to be the cause as the one that the parser names.
	suspects := lines[min(max(0, at.line-2), len(lines)):min(at.line, len(lines))]
	if strings.ContainsAny(strings.Join(suspects, ""), "\t\u00a0") {
		remedy = "replace tabs and no-break spaces with ordinary spaces"
	}
	return at.errorf("not valid YAML: %s; %s", text.Line(message, 200), remedy)
}

func (c *yamlConverter) placeOf(tree ast.Node) place {
	return place{c.file, tree.GetToken().Position.Line}
}

func (c *yamlConverter) convert(tree ast.Node) (*node, error) {
	n := &node{place: c.placeOf(tree)}
	switch tree := tree.(type) {
	case *ast.NullNode:
	case *ast.MappingNode:
		n.kind = mapping
		return n, c.fillMapping(n, tree)
	case *ast.SequenceNode:
		n.kind = list
		return n, c.fillList(n, tree)
	case *ast.AnchorNode:
		before := c.size
		value, err := c.convert(tree.Value)
		c.anchors[tree.Name.GetToken().Value] = anchor{value, c.size - before}
		return value, err
	case *ast.AliasNode:
		return c.resolve(n.place, tree.Value.GetToken().Value)
	case *ast.TagNode:
		if !strings.HasPrefix(tree.Start.Value, "!!") {
			return nil, n.errorf("tag %s is not supported; write the value out, in quotes if it starts with !", quote(tree.Start.Value))
		}
		return c.convert(tree.Value)
	case *ast.MappingKeyNode:
		return c.convert(tree.Value)
	case *ast.LiteralNode:
		n.kind, n.text = scalar, tree.Value.Value
	default:
		n.kind, n.text = scalar, tree.GetToken().Value
	}
	c.size += len(n.text)
	return n, nil
}

func (c *yamlConverter) resolve(at place, name string) (*node, error) {
	target, defined := c.anchors[name]
	c.size, c.aliased = c.size+target.size, c.aliased+target.size
	switch {
	case !defined:
		return nil, at.errorf("alias %s has no anchor before it; define one with &, or quote text that starts with *", quote(name))
	case c.aliased > maxFileBytes:
		return nil, at.errorf("aliases expand to more than 16 MiB; use fewer of them")
	}
	return target.value, nil
}

func (c *yamlConverter) fillList(n *node, tree *ast.SequenceNode) error {
	for _, child := range tree.Values {
		item, err := c.convert(child)
		if err != nil {
			return err
		}
		n.items = append(n.items, item)
		c.size += len(", ")
	}
	return nil
}

func (c *yamlConverter) fillMapping(n *node, tree *ast.MappingNode) error {
	var merged []*node
	for _, entry := range tree.Values {
		key, err := c.convert(entry.Key)
		if err != nil {
			return err
		}
		value, err := c.convert(entry.Value)
		switch {
		case err != nil:
			return err
		case !entry.Key.IsMergeKey():
			n.pairs = append(n.pairs, newPair(key, value))
		case value.kind == list:
			merged = append(merged, value.items...)
		default:
			merged = append(merged, value)
		}
		c.size += len(": ")
	}
	if err := n.checkKeysAreUnique(); err != nil {
		return err
	}
	return mergeInto(n, merged)
}

// mergeInto applies YAML's "<<" key: of the mappings that have a key, the first wins.
func mergeInto(n *node, sources []*node) error {
	taken := map[string]bool{}
	for _, p := range n.pairs {
		taken[p.key] = true
	}
	for _, source := range sources {
		if source.kind != mapping {
			return n.errorf("<< must merge a mapping, but this is %s", source.describe())
		}
		for _, p := range source.pairs {
			if !taken[p.key] {
				taken[p.key], n.pairs = true, append(n.pairs, p)
			}
		}
	}
	return nil
}
