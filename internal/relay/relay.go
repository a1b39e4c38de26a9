// Package relay turns a watch into a channel, so that one loop can select among several.
package relay

import (
	"context"
	"iter"
)

// Of passes a watch's values on until the context is done. The watch's error cancels the context,
// as its cause. The channel is never closed.
func Of[T any](ctx context.Context, cancel context.CancelCauseFunc, watch iter.Seq2[T, error]) <-chan T {
	values := make(chan T)
	go func() {
		for value, err := range watch {
			if err != nil {
				cancel(err)
				return
			}
			select {
			case values <- value:
			case <-ctx.Done():
				return
			}
		}
	}()
	return values
}
