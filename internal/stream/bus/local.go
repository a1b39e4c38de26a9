package bus

import (
	"maps"
	"strings"
	"sync"
)

// Local holds the bytes of blobs whose readers are all in this process. The stream then has only an
// empty message for each, which gives it its sequence. A nil Local holds nothing.
type Local struct {
	mu    sync.Mutex
	blobs map[uint64]localBlob
}

type localBlob struct {
	subject string
	data    []byte
}

func (l *Local) keep(sequence uint64, subject string, data []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.blobs == nil {
		l.blobs = map[uint64]localBlob{}
	}
	l.blobs[sequence] = localBlob{subject, data}
}

func (l *Local) find(sequences []uint64) []byte {
	if l == nil || len(sequences) != 1 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.blobs[sequences[0]].data
}

func (l *Local) remove(sequences []uint64) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, sequence := range sequences {
		delete(l.blobs, sequence)
	}
}

// drop forgets the blobs up to a sequence whose subjects match a filter, which may end in ">".
func (l *Local) drop(filter string, through uint64) {
	if l == nil {
		return
	}
	prefix, wild := strings.CutSuffix(filter, ">")
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.blobs, func(sequence uint64, b localBlob) bool {
		return sequence <= through && (b.subject == filter || wild && strings.HasPrefix(b.subject, prefix))
	})
}
