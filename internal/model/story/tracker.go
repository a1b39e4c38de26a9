package story

import (
	"math"
	"slices"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/packed"
	"steradian.example/steradian/schemas"
)

const (
	maxGroups = 1024
	// The index has a slot for each lone document, and after those one for each group.
	slots = maxLone + maxGroups
	// A group that has maxWaiting documents and is still no story is a flood of repeats, and is given up.
	maxWaiting = 512
)

// Tracker follows the stories of a stream. It is not safe for concurrent use.
type Tracker struct {
	// Docs is the number of documents taken in, and Stories the last id given out.
	Docs    int64      `msgpack:"Docs"`
	Stories uint32     `msgpack:"Stories"`
	Clock   clock      `msgpack:"Clock"`
	Words   wordCounts `msgpack:"Words"`
	// Lone is a ring of the latest documents that joined no group. The next goes at NextLone.
	Lone     []post `msgpack:"Lone"`
	NextLone int    `msgpack:"NextLone"`
	// Groups is nil at the places that Free lists.
	Groups []*group             `msgpack:"Groups"`
	Free   packed.Slice[uint16] `msgpack:"Free"`
	// Joined is the share of the last few hundred documents that joined a group.
	Joined float32 `msgpack:"Joined"`
	Alerts alerts  `msgpack:"Alerts"`

	index *index

	// These are of the epoch in hand. keys and hashtags go with its dictionary, and changed are to be reported.
	epoch    *bag.Epoch
	features *Features
	keys     []uint32
	hashtags []bool
	result   Result
	changed  []*group

	// Scratch.
	incoming    post
	weights     []float32
	order       []uint64
	terms, uses []uint32
}

// NewTracker returns a tracker that has seen nothing.
func NewTracker() *Tracker { return &Tracker{} }

// prepare makes what is not stored.
func (t *Tracker) prepare() {
	if t.index != nil {
		return
	}
	if t.Words.Cells == nil {
		t.Words.Cells = make([]uint32, wordBuckets*bucketCells)
	}
	t.index = &index{}
	for slot := range t.Lone {
		if p := &t.Lone[slot]; p.exists() {
			p.findDeletions()
			t.index.add(slot, &p.Vector)
		}
	}
	for i, g := range t.Groups {
		if g != nil {
			g.slot = maxLone + i
			t.index.add(g.slot, &g.Vector)
			for i := range g.Examples {
				g.Examples[i].findDeletions()
			}
		}
	}
}

// Observe reads the next epoch of the log, with the features of its documents.
func (t *Tracker) Observe(e *bag.Epoch, f *Features) Result {
	t.prepare()
	t.epoch, t.features, t.result = e, f, Result{Stories: make([]uint32, e.Len())}
	t.keys, t.hashtags = t.keys[:0], t.hashtags[:0]
	for w := range e.Hashes {
		word := e.Spellings.At(w)
		t.keys, t.hashtags = append(t.keys, keyOf(word)), append(t.hashtags, isHashtag(word))
	}
	t.withdraw(&e.Deleted)
	for d, fate := range e.Fates {
		if words, _ := e.Bag(d); len(words) > 0 && (fate == bag.Counted || fate == bag.Copy) {
			t.Docs++
			if t.Clock.tick(e.Times[d]) {
				t.age()
			}
			t.read(&t.incoming, d)
			t.place(&t.incoming)
		}
	}
	t.quoteLone()
	for _, g := range t.changed {
		t.conclude(g)
	}
	result := t.result
	t.changed = slices.Delete(t.changed, 0, len(t.changed))
	t.epoch, t.features, t.result = nil, nil, Result{}
	return result
}

// place puts a new document in a group, or among the lone ones.
func (t *Tracker) place(p *post) {
	const pace = 1.0 / 200
	t.Joined *= 1 - pace
	var g *group
	switch slot := t.nearest(p); {
	case slot < 0:
		t.count(p, nil)
		t.keepLone(p)
		return
	case slot < maxLone:
		g = t.newGroup()
		t.adopt(g, slot)
	default:
		g, t.Joined = t.Groups[slot-maxLone], t.Joined+pace
	}
	t.count(p, g)
	voices := g.Voices
	if t.join(g, p); g.Voices > voices && !t.deleted(p) {
		t.renew(g, p)
	}
	if g.Texts >= g.Due || len(g.Terms) >= maxTerms {
		g = t.grow(g)
	}
	t.review(g, p)
}

// count adds a document's words to the history. It is about to join g, which may be nil.
func (t *Tracker) count(p *post, g *group) {
	if p.Copy {
		return
	}
	t.Words.lengthen()
	for _, key := range p.Vector.Keys {
		var earlier uint32
		if g != nil && g.ID != 0 {
			earlier = g.uses(key)
		}
		t.Words.add(key, earlier, uint32(t.Docs))
	}
}

// adopt moves a lone document into a group.
func (t *Tracker) adopt(g *group, slot int) {
	t.join(g, &t.Lone[slot])
	t.dropLone(slot)
}

// join adds a document to a group.
func (t *Tracker) join(g *group, p *post) {
	t.quote(p)
	g.add(p, t.deleted(p))
	t.assign(g, p.Position)
}

// assign gives the document at a position to the group's story, now or when it becomes one.
func (t *Tracker) assign(g *group, position uint64) {
	switch r := &t.result; {
	case g.ID == 0:
		g.Waiting = append(g.Waiting, position)
	case position >= t.epoch.First:
		r.Stories[position-t.epoch.First] = g.ID
	default:
		r.LatePositions, r.LateStories = append(r.LatePositions, position), append(r.LateStories, g.ID)
	}
}

// review decides what a group's newest document has made of it: a story, a larger one, or news.
func (t *Tracker) review(g *group, newest *post) {
	g.LastBar = t.bar(g)
	var score float64
	if g.Voices >= minVoices && !g.alerted() && !newest.Copy {
		score = t.burst(g)
		g.Burst = max(g.Burst, score)
	}
	if g.ID == 0 {
		if g.Voices < minVoices || !t.particular(g) {
			if g.Voices >= maxChatter || len(g.Waiting) >= maxWaiting {
				t.end(g, 0)
			}
			return
		}
		t.Stories++
		g.ID = t.Stories
		for _, position := range g.Waiting {
			t.assign(g, position)
		}
		g.Waiting = nil
	}
	if status := g.pace(); status != g.Status && (g.Status != schemas.StorySteady || g.grown()) {
		g.Status = status
		t.report(g)
	} else if g.grown() {
		t.report(g)
	}
	t.consider(g, newest, score)
}

// newGroup returns an empty group. If there is no room, it first ends the eighth of the groups that
// have the fewest voices and sources for the time that they have been idle.
func (t *Tracker) newGroup() *group {
	if len(t.Free) == 0 && len(t.Groups) == maxGroups {
		t.order = t.order[:0]
		for i, g := range t.Groups {
			sources := max(1, len(g.Sources))
			worth := float32(g.Voices*sources*sources) / float32(t.Docs-g.Recent[len(g.Recent)-1]+1)
			t.order = append(t.order, uint64(math.Float32bits(worth))<<32|uint64(i))
		}
		slices.Sort(t.order) // positive floats sort like their bits
		for _, o := range t.order[:maxGroups/8] {
			t.end(t.Groups[uint32(o)], 0)
		}
	}
	i := len(t.Groups)
	if n := len(t.Free); n > 0 {
		i, t.Free = int(t.Free[n-1]), t.Free[:n-1]
	} else {
		t.Groups = append(t.Groups, nil)
	}
	t.Groups[i] = &group{slot: maxLone + i, Terms: make([]uint32, 0, 32), Uses: make([]uint32, 0, 32), Examples: make([]post, 0, 2)}
	return t.Groups[i]
}

// end removes a group. If into is not 0, that story has taken its documents.
func (t *Tracker) end(g *group, into uint32) {
	t.index.remove(g.slot, &g.Vector)
	t.Groups[g.slot-maxLone], t.Free = nil, append(t.Free, uint16(g.slot-maxLone))
	if g.Status, g.mergedInto = schemas.StoryEnded, into; into != 0 {
		g.Status = schemas.StoryMerged
	}
	t.report(g)
}
