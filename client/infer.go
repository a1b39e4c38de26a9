package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"

	"steradian.example/steradian/schemas"
)

// ErrRefused is wrapped, with the pipeline's reason, by the error of a request that it refused.
var ErrRefused = errors.New("the pipeline refused the request")

// Infer tags documents with the newest model, without adding them to the pipeline. Together they
// must fit one NATS message, by default 1 MiB. The context bounds the wait for the reply.
func (c *Client) Infer(ctx context.Context, docs ...schemas.Document) (*schemas.Tags, error) {
	request, err := schemas.Marshal(&schemas.Batch{Schema: schemas.Schema, Documents: docs})
	if err != nil {
		return nil, err
	}
	reply, err := c.conn.RequestWithContext(ctx, c.pipeline.Subject(schemas.ChannelInfer), request)
	if errors.Is(err, nats.ErrNoResponders) {
		return nil, fmt.Errorf("no service answers infer for pipeline %s: %w", c.pipeline, err)
	} else if err != nil {
		return nil, err
	}
	if reason := reply.Header.Get(schemas.HeaderError); reason != "" {
		return nil, fmt.Errorf("%w: %s", ErrRefused, reason)
	}
	return decodeOutput[schemas.Tags](schemas.ChannelInfer, reply.Data)
}
