package acp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
)

// methodSetModel has left the schema, but agents still depend on it.
const methodSetModel = "session/set_model"

// settings are what an agent lets us choose for a session.
type settings struct {
	ConfigOptions []configOption
	Models        struct {
		CurrentModelID  string
		AvailableModels []struct{ ModelID string }
	}
}

type configOption struct {
	ID, Category, CurrentValue string
	// Options are values, or groups of them.
	Options []struct {
		Value   string
		Options []struct{ Value string }
	}
}

// option returns the option with that id, or else one of that category, or nil.
func (s *settings) option(id, category string) *configOption {
	i := slices.IndexFunc(s.ConfigOptions, func(o configOption) bool { return o.ID == id })
	if i < 0 {
		i = slices.IndexFunc(s.ConfigOptions, func(o configOption) bool { return o.Category == category })
	}
	if i < 0 {
		return nil
	}
	return &s.ConfigOptions[i]
}

func (s *settings) modelIDs() (ids []string) {
	for _, model := range s.Models.AvailableModels {
		ids = append(ids, model.ModelID)
	}
	return ids
}

func (o *configOption) values() (values []string) {
	for _, choice := range o.Options {
		if choice.Value != "" {
			values = append(values, choice.Value)
		}
		for _, member := range choice.Options {
			values = append(values, member.Value)
		}
	}
	return values
}

// configure chooses the model first, since the efforts on offer depend on it.
func (s *session) configure(ctx context.Context, offered settings) error {
	if s.manifest.SupportsSetModel && strings.HasSuffix(offered.Models.CurrentModelID, "]") {
		return s.chooseModelWithEffort(ctx, &offered)
	}
	if err := s.chooseModel(ctx, &offered); err != nil || s.Effort == "" {
		return err
	}
	return s.chooseEffort(ctx, &offered)
}

func (s *session) chooseModel(ctx context.Context, offered *settings) error {
	option := offered.option("model", "model")
	switch {
	case s.modelName() == "", s.job.Model != nil && s.mapsModel() && !s.manifest.SupportsSetModel:
		return nil
	case option != nil:
		id := s.modelAmong(option.CurrentValue, option.values())
		return s.setOption(ctx, offered, option, id, choiceRemedy("--model", id, option.values()))
	case s.manifest.SupportsSetModel:
		return s.setModel(ctx, offered, s.modelAmong(offered.Models.CurrentModelID, offered.modelIDs()))
	case s.job.Model != nil, s.mapsModel(), strings.Contains(s.manifest.LaunchCmd, modelVariable):
		return nil // It is in the environment.
	}
	return cannotStart("it offers no way to choose a model; leave out --model")
}

func (s *session) mapsModel() bool { return s.manifest.EnvMapping[modelVariable] != "" }

// chooseModelWithEffort is for Codex, whose model ids are like gpt-5[medium].
func (s *session) chooseModelWithEffort(ctx context.Context, offered *settings) error {
	if s.modelName() == "" && s.Effort == "" {
		return nil
	}
	currentName, currentEffort, _ := strings.Cut(strings.TrimSuffix(offered.Models.CurrentModelID, "]"), "[")
	prefix := cmp.Or(s.modelName(), currentName) + "["
	id, ids := prefix+cmp.Or(s.Effort, currentEffort)+"]", offered.modelIDs()
	if s.Effort == "" && !slices.Contains(ids, id) {
		id = cmp.Or(first(ids, func(other string) bool { return strings.HasPrefix(other, prefix) }), id)
	}
	return s.setModel(ctx, offered, id)
}

func (s *session) chooseEffort(ctx context.Context, offered *settings) error {
	option := offered.option(cmp.Or(s.manifest.Extras.EffortOption, "effort"), "thought_level")
	if option == nil {
		return cannotStart("it has no setting for reasoning effort with this model; leave out --reasoning-effort")
	}
	values := option.values()
	remedy := choiceRemedy("--reasoning-effort", s.Effort, values)
	// An agent may take an unknown effort without a word, and ignore it.
	if len(values) > 0 && !slices.Contains(values, s.Effort) {
		return cannotStart("it has no such reasoning effort; %s", remedy)
	}
	return s.setOption(ctx, offered, option, s.Effort, remedy)
}

// setOption also brings offered up to date.
func (s *session) setOption(ctx context.Context, offered *settings, option *configOption, value, remedy string) error {
	if option.CurrentValue == value {
		return nil
	}
	result, err := s.ask(ctx, sdk.AgentMethodSessionSetConfigOption, sdk.SetSessionConfigOptionValueId{
		SessionId: sdk.SessionId(s.id), ConfigId: sdk.SessionConfigId(option.ID), Value: sdk.SessionConfigValueId(value),
	}, remedy)
	if options := decodeLoosely[settings](result).ConfigOptions; len(options) > 0 {
		offered.ConfigOptions = options
	}
	return err
}

func (s *session) setModel(ctx context.Context, offered *settings, id string) error {
	if offered.Models.CurrentModelID == id {
		return nil
	}
	_, err := s.ask(ctx, methodSetModel, map[string]string{"sessionId": s.id, "modelId": id}, choiceRemedy("--model", id, offered.modelIDs()))
	return err
}

func choiceRemedy(flag, asked string, choices []string) string {
	remedy := fmt.Sprintf("it was asked for %q: give another %s", quote(asked), flag)
	if len(choices) > 0 {
		remedy += " (it offers " + quote(strings.Join(choices, ", ")) + ")"
	}
	return remedy
}

// first returns the first of values that fits, or "".
func first(values []string, fits func(string) bool) string {
	if i := slices.IndexFunc(values, fits); i >= 0 {
		return values[i]
	}
	return ""
}
