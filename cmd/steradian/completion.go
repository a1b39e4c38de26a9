package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// completions ask the program itself, and fall back on file names, which kongplete's own don't.
var completions = map[string]string{
	"bash": "complete -o default -C steradian steradian",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -o default -C steradian steradian",
	"fish": "complete -c steradian -a '(COMP_LINE=(commandline -cp) steradian)'",
}

type completionCommand struct {
	Shell string `arg:"" optional:"" help:"One of bash, zsh and fish (default: $$SHELL)."`
}

func (*completionCommand) Help() string {
	return `The program must be on your PATH.

Examples:

	steradian completion bash >> ~/.bashrc
	steradian completion zsh >> ~/.zshrc
	steradian completion fish > ~/.config/fish/completions/steradian.fish`
}

func (c *completionCommand) Run() error {
	shell := cmp.Or(c.Shell, filepath.Base(os.Getenv("SHELL")))
	script, ok := completions[shell]
	if !ok {
		return fmt.Errorf("no completion for %q: name bash, zsh or fish", shell)
	}
	fmt.Println(script)
	return nil
}
