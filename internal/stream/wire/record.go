package wire

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"time"

	"steradian.example/steradian/internal/model/kernel"
	"steradian.example/steradian/internal/model/learn"
	"steradian.example/steradian/internal/model/topic"
	"steradian.example/steradian/schemas"
)

// Cut ends an epoch. It holds everything about it that timing or a person decided, and is stored
// before any work on the epoch begins, so that every redo and replay decides the same.
type Cut struct {
	// Last is the sequence in the log of the epoch's last message. An epoch may have none.
	Last uint64 `msgpack:"Last"`
	// Version is the model that tags the epoch, unless a later one is already in use.
	Version uint64 `msgpack:"Version"`
	// Trimmed is a sequence up to which the log has been trimmed, so that those documents' keys may be forgotten.
	Trimmed uint64 `msgpack:"Trimmed,omitempty"`
	// Documents is how many the epoch's messages claim to hold, and Lost how many messages were missing from it.
	Documents int `msgpack:"Documents,omitempty"`
	Lost      int `msgpack:"Lost,omitempty"`
	// Estimate ends the span with this epoch.
	Estimate bool `msgpack:"Estimate"`
	// Wanted says that someone asked for the estimate, which is then made a checkpoint.
	Wanted bool `msgpack:"Wanted,omitempty"`
	// Overdue says that documents have waited so long for the first topics that they go on without.
	Overdue bool `msgpack:"Overdue,omitempty"`
	// Guidance, if set, replaces the pipeline's from this epoch on.
	Guidance *learn.Guidance `msgpack:"Guidance"`
}

// Newest as a cut's Version makes the epoch wait for the newest model that was ordered before it.
const Newest = math.MaxUint64

// Position is a place between two epochs.
type Position struct {
	// Cut and Log are the sequences of the last cut and message before it.
	Cut uint64 `msgpack:"Cut"`
	Log uint64 `msgpack:"Log"`
	// Bytes is about how much room the log up to here took.
	Bytes  uint64         `msgpack:"Bytes"`
	Ledger schemas.Ledger `msgpack:"Ledger"`
	// Chunks has, for each set of [repeat.Memory], the number of the oldest chunk that it still needs.
	Chunks [3]uint64 `msgpack:"Chunks"`
}

// Commit makes a model version. It is written after the blobs that it names, and again if the
// version is later made a checkpoint.
type Commit struct {
	Version  uint64   `msgpack:"Version"`
	Position Position `msgpack:"Position"`
	// Format is that of the checkpoint, or 0 for format 1.
	Format int `msgpack:"Format,omitempty"`
	// Engine names the algorithm's revision and the kernels. Only equal engines give equal bytes.
	Engine string `msgpack:"Engine"`
	// Guidance is the digest of the guidance that the model follows.
	Guidance uint64 `msgpack:"Guidance"`
	Topics   int    `msgpack:"Topics"`
	Note     string `msgpack:"Note"`
	// Model holds a [Model] and Report a [Report].
	Model  BlobRef `msgpack:"Model"`
	Report BlobRef `msgpack:"Report"`
	// Fusion and Regress hold the two services' states, if the version is a checkpoint.
	Fusion  BlobRef `msgpack:"Fusion"`
	Regress BlobRef `msgpack:"Regress"`
	// Checkpoints are those still kept, oldest first.
	Checkpoints []Checkpoint `msgpack:"Checkpoints"`
	// Snapshot is when a version was last added to the history: this one, if it equals Time.
	Time     time.Time `msgpack:"Time"`
	Snapshot time.Time `msgpack:"Snapshot"`
}

// revision counts the releases that changed what model a given log and cuts lead to.
const revision = 3

// Engine names this program's way of computing models.
func Engine() string { return fmt.Sprintf("%d/%s/%s", revision, runtime.GOARCH, kernel.Name()) }

// ThisRevision reports whether the version was made by this program's algorithm, on whatever processor.
func (c *Commit) ThisRevision() bool {
	return strings.HasPrefix(c.Engine, fmt.Sprintf("%d/", revision))
}

// Checkpoint is a version that fusion and regress can start from. Version 0 is the beginning.
type Checkpoint struct {
	Version  uint64    `msgpack:"Version"`
	Position Position  `msgpack:"Position"`
	Time     time.Time `msgpack:"Time"`
	Size     int       `msgpack:"Size"`
	// Obsolete marks one from before an upgrade, which can't be started from. It still says how far
	// back the log is kept.
	Obsolete bool `msgpack:"Obsolete,omitempty"`
}

// Model is what is needed to tag text.
type Model struct {
	Topics    *topic.Model `msgpack:"Topics"`
	StopWords []string     `msgpack:"StopWords"`
}

// Report is what a version says to subscribers.
type Report struct {
	Update schemas.Update  `msgpack:"Update"`
	Events []schemas.Event `msgpack:"Events"`
}
