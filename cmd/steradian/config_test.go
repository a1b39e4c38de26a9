package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func parseWithConfig(t *testing.T, config string) (line commandLine, err error) {
	path := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(path, []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	_, err = newParser(&line).Parse([]string{"run", "--config", path})
	return line, err
}

func TestTheEnvironmentOverrulesAConfigFile(t *testing.T) {
	t.Setenv("STERADIAN_TOPICS", "7")
	line, err := parseWithConfig(t, `{"topics": 40, "half-life": "6h", "out": "for-another-command", "sample": 5000000}`)
	if err != nil {
		t.Fatal(err)
	}
	if run := line.Run; run.Topics != "7" || run.HalfLife != "6h" || *run.Sample != 5_000_000 {
		t.Errorf("got %+v", run.modelFlags)
	}
}

func TestABadConfigFileIsNamed(t *testing.T) {
	for config, want := range map[string]string{`{"topcs": 40}`: `config.json has "topcs"`, `{"topics": 40,}`: "config.json is not a JSON object"} {
		if _, err := parseWithConfig(t, config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", config, err, want)
		}
	}
}
