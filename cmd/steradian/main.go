// Steradian finds the topics in a stream of posts and news, live.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// commandLine lists the commands. Each has a file of its own.
type commandLine struct {
	Images imagesCommand `cmd:"" help:"Turn pictures into documents of visual words, or show their topics."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command := kong.Parse(&commandLine{},
		kong.Name("steradian"),
		kong.Description("Live topic discovery for streams of posts and news."),
		kong.DefaultEnvars("STERADIAN"),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	command.FatalIfErrorf(command.Run())
}
