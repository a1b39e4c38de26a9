package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cost is what a process took.
type cost struct {
	seconds, cpu, megabytes float64
	output                  []byte
}

func (b *bench) measure(name string, args ...string) (cost, error) {
	command := exec.CommandContext(b.ctx, name, args...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	start := time.Now()
	output, err := command.Output()
	if err != nil {
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		return cost{}, fmt.Errorf("%w: %s", err, lines[len(lines)-1])
	}
	state := command.ProcessState
	return cost{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakMegabytes(state), output}, nil
}

// steradian runs a command once.
func (b *bench) steradian(args ...string) (cost, error) {
	return b.measure(b.path("steradian"), args...)
}

// median runs a command several times.
func (b *bench) median(args ...string) (cost, error) {
	costs := make([]cost, max(1, b.Runs))
	for i := range costs {
		var err error
		if costs[i], err = b.steradian(args...); err != nil {
			return cost{}, err
		}
	}
	slices.SortFunc(costs, func(x, y cost) int { return cmp.Compare(x.seconds, y.seconds) })
	return costs[len(costs)/2], nil
}

// peer trains another program on tokens. Only training is timed: not starting Python, converting
// the input or writing the model folder.
func (b *bench) peer(name, tokens string, topics int, out string) (cost, error) {
	c, err := b.measure(b.Python, b.path("peers.py"), name, tokens, strconv.Itoa(topics), out)
	if err == nil {
		_, err = fmt.Sscan(string(c.output), &c.seconds)
	}
	return c, err
}

// header starts a Markdown table.
func header(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}
