package tools

import "agentbench/internal/task"

// A listing describes a tool as MCP's tools/list does.
type listing struct {
	Name        string      `json:"name"`
	Description string      `json:"description"`
	InputSchema inputSchema `json:"inputSchema"`
}

type inputSchema struct {
	Type                 string              `json:"type"`
	Properties           map[string]property `json:"properties"`
	Required             []string            `json:"required"`
	AdditionalProperties bool                `json:"additionalProperties"`
}

type property struct {
	Type        task.ParamType `json:"type"`
	Description string         `json:"description,omitempty"`
}

// A manifest is the content of mcp_manifest.json and of GET /mcp/tools.
type manifest struct {
	Tools []listing `json:"tools"`
}

func manifestOf(box *task.Toolbox) manifest {
	listings := make([]listing, len(box.Tools))
	for i, tool := range box.Tools {
		listings[i] = listing{Name: tool.Name, Description: tool.Description, InputSchema: schemaOf(tool.Params)}
	}
	return manifest{Tools: listings}
}

func schemaOf(params []task.Param) inputSchema {
	schema := inputSchema{Type: "object", Properties: map[string]property{}, Required: []string{}}
	for _, param := range params {
		schema.Properties[param.Name] = property{Type: param.Type, Description: param.Description}
		if !param.Optional {
			schema.Required = append(schema.Required, param.Name)
		}
	}
	return schema
}
