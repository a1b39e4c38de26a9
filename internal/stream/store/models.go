package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"sync"
	"weak"

	"steradian.example/steradian/internal/stream/bus"
	"steradian.example/steradian/internal/stream/wire"
)

// Models keeps the model that was last asked for. It is safe for concurrent use.
type Models struct {
	Store *Store

	mu      sync.Mutex
	version uint64
	model   *wire.Model
}

// inUse has the models that some part of this process holds or is fetching, by digest. A model's table is
// large, so they share it.
var inUse = struct {
	sync.Mutex
	models map[uint64]*sharedModel
}{models: map[uint64]*sharedModel{}}

// sharedModel is locked by whoever fetches it, so only those that want the same model wait.
type sharedModel struct {
	sync.Mutex
	model weak.Pointer[wire.Model]
	// askers counts the calls that use the entry. It is guarded by inUse.
	askers int
}

// Get returns a model, waiting until it is made. Version 0 has no topics.
func (m *Models) Get(ctx context.Context, version uint64) (*wire.Model, error) {
	if version == 0 {
		return &wire.Model{}, nil
	}
	m.mu.Lock()
	model, kept := m.model, m.version == version
	if m.mu.Unlock(); kept {
		return model, nil
	}
	commit, err := m.Store.Versions.Await(ctx, func(c *wire.Commit) bool { return c.Version >= version })
	if err == nil && commit.Version > version {
		commit, err = m.Store.Versions.Get(ctx, version)
	}
	if err != nil {
		return nil, err
	} else if commit == nil {
		return nil, fmt.Errorf("model %d: %w", version, wire.ErrDamaged)
	}
	if model, err = m.load(ctx, commit.Model); err != nil {
		return nil, fmt.Errorf("model %d: %w", version, err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.version, m.model = version, model
	return model, nil
}

func (m *Models) load(ctx context.Context, blob wire.BlobRef) (model *wire.Model, err error) {
	inUse.Lock()
	maps.DeleteFunc(inUse.models, func(_ uint64, s *sharedModel) bool { return s.askers == 0 && s.model.Value() == nil })
	shared := cmp.Or(inUse.models[blob.Digest], &sharedModel{})
	inUse.models[blob.Digest] = shared
	shared.askers++
	inUse.Unlock()
	defer func() {
		inUse.Lock()
		defer inUse.Unlock()
		shared.askers--
	}()

	shared.Lock()
	defer shared.Unlock()
	if model = shared.model.Value(); model == nil {
		model, err = bus.Get[wire.Model](ctx, m.Store.Versions.Blobs, blob)
		shared.model = weak.Make(model)
	}
	return model, err
}
