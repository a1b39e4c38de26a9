package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// configFile names a JSON object of flags. It may hold any command's, and the command line and the
// environment overrule it. kong's own reader passes over a misspelt name, and overrules the environment.
type configFile string

func (configFile) BeforeResolve(ctx *kong.Context, trace *kong.Path) error {
	path, _ := ctx.FlagValue(trace.Flag).(configFile)
	if path == "" {
		return nil
	}
	data, err := os.ReadFile(kong.ExpandPath(string(path)))
	if err != nil {
		return fmt.Errorf("--config: %w", err)
	}
	var given map[string]any // kong takes values as encoding/json gives them
	if err := json.Unmarshal(data, &given); err != nil {
		return fmt.Errorf("--config %s is not a JSON object: %w", path, err)
	}
	values := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		name := strings.ReplaceAll(key, "_", "-")
		if !hasFlag(ctx.Model.Node, name) {
			return fmt.Errorf("--config %s has %q, which is no command's flag", path, key)
		}
		values[name] = given[key]
	}
	ctx.AddResolver(kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (value any, _ error) {
		if !slices.ContainsFunc(flag.Envs, func(name string) bool { return os.Getenv(name) != "" }) {
			value = values[flag.Name]
		}
		return value, nil
	}))
	return nil
}

// hasFlag reports whether a command, or one under it, has the flag.
func hasFlag(command *kong.Node, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag *kong.Flag) bool { return flag.Name == name }) ||
		slices.ContainsFunc(command.Children, func(child *kong.Node) bool { return hasFlag(child, name) })
}
