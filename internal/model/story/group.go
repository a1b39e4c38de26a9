package story

import (
	"cmp"
	"math"
	"slices"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/packed"
	"steradian.example/steradian/schemas"
)

const (
	// minVoices make a group a story.
	minVoices = 3
	// A group counts up to maxTerms words, and the heaviest vectorTerms of them are its vector.
	maxTerms, vectorTerms = 192, 40
	// maxRecent is how many of its latest voices a group knows the place of.
	maxRecent = 128
	// A term's weight in the vector is √uses × (rarity + groupHeatWeight × heat). The group is not
	// looked for by a term that comes to less than leastWeight.
	groupHeatWeight = 0.3
	leastWeight     = 0.05
	// A large group collects many stray words, so its usual ones count for more: by focus for each
	// doubling of their uses, in full from focusTexts on.
	focus, focusTexts = 0.04, 100
)

// group is two or more documents that are alike. It is a story if it has an ID.
type group struct {
	ID uint32 `msgpack:"ID"`
	// LastBar is the cosine that it asked for after its last document. It asks no less until the next.
	LastBar float32 `msgpack:"LastBar"`
	// Waiting has the positions of the documents of a group that is not yet a story.
	Waiting packed.Slice[uint64] `msgpack:"Waiting"`

	// Terms are the keys of its words, and Uses how many of its Texts had each. Texts are the
	// documents that were not copies.
	Terms packed.Slice[uint32] `msgpack:"Terms"`
	Uses  packed.Slice[uint32] `msgpack:"Uses"`
	Texts int                  `msgpack:"Texts"`
	// Places is the sum of the texts' document numbers.
	Places int64 `msgpack:"Places"`
	// Vector is made from the terms, heaviest first, and made again when there are Due texts.
	Vector vector `msgpack:"Vector"`
	Due    int    `msgpack:"Due"`

	Documents int `msgpack:"Documents"`
	// Voices are the texts that have a new author and words of their own.
	Voices int `msgpack:"Voices"`
	// Recent has the document numbers of the latest voices, in order.
	Recent packed.Slice[int64] `msgpack:"Recent"`
	// Importance is the number of voices, each faded by its age at the moment Last.
	Importance float64 `msgpack:"Importance"`
	Last       moment  `msgpack:"Last"`
	// Started and Latest are the earliest and latest times of its documents, or 0.
	Started int64 `msgpack:"Started"`
	Latest  int64 `msgpack:"Latest"`

	Authors  authors `msgpack:"Authors"`
	Sources  tally   `msgpack:"Sources"`
	Links    tally   `msgpack:"Links"`
	Examples []post  `msgpack:"Examples"`
	// Spellings are its words as they were when it last dropped an example.
	Spellings []string `msgpack:"Spellings"`

	// Burst is the highest surprise that it has had, in nats.
	Burst float64 `msgpack:"Burst"`
	// Alert is when it raised an alert, or a story that it has taken in did. It is zero if it may raise one.
	Alert moment `msgpack:"Alert"`
	// Turned says that it has been news and has taken a turn since, so its texts need share no more than a name.
	Turned   bool                `msgpack:"Turned,omitempty"`
	Status   schemas.StoryStatus `msgpack:"Status"`
	Reported reported            `msgpack:"Reported"`

	slot       int
	mergedInto uint32
	// change is what will be reported of it for the epoch in hand, or nil.
	change *Change
}

// reported is what the latest [Change] said of a story.
type reported struct {
	Documents int   `msgpack:"Documents"`
	Latest    int64 `msgpack:"Latest"`
}

func (g *group) alerted() bool { return g.Alert.Doc != 0 }

// add counts a post. A hidden one is not kept as an example.
func (g *group) add(p *post, hidden bool) {
	g.Documents++
	g.cover(p.At.Time, p.At.Time)
	source, author := p.Fields.At(sourceField), p.Fields.At(authorField)
	g.Sources.add(source, 1)
	g.Links.add(p.Fields.At(linkField), 1)
	// An outlet that signs with its own name has many writers.
	newAuthor := author == "" || g.Authors.add(uint32(bag.Hash(author))) || author == source
	if p.Copy && g.Texts > 0 { // a copy may stand in for an original that has been forgotten
		return
	}
	g.Texts, g.Places = g.Texts+1, g.Places+p.At.Doc
	for _, key := range p.Vector.Keys {
		g.use(key, 1)
	}
	if !newAuthor || g.echoes(p) {
		return
	}
	g.Voices++
	g.hear(p.At, 1)
	g.remember(p.At.Doc)
	if !hidden {
		g.offer(p)
	}
}

// use adds uses of a word.
func (g *group) use(key, uses uint32) {
	if i := slices.Index(g.Terms, key); i >= 0 {
		g.Uses[i] += uses
	} else {
		g.Terms, g.Uses = append(g.Terms, key), append(g.Uses, uses)
	}
}

func (g *group) uses(key uint32) uint32 {
	if i := slices.Index(g.Terms, key); i >= 0 {
		return g.Uses[i]
	}
	return 0
}

// cover widens the group's span of time.
func (g *group) cover(started, latest int64) {
	if g.Latest == 0 {
		g.Started, g.Latest = started, latest
	} else if latest != 0 {
		g.Started, g.Latest = min(g.Started, started), max(g.Latest, latest)
	}
}

// hear adds to the group's importance what some voices had at a moment.
func (g *group) hear(at moment, importance float64) {
	fade := math.Exp2(-at.apart(g.Last) / schemas.ImportanceHalfLife.Seconds())
	if g.Importance == 0 || cmp.Or(cmp.Compare(at.Time, g.Last.Time), cmp.Compare(at.Doc, g.Last.Doc)) > 0 {
		g.Importance, g.Last = g.Importance*fade+importance, at
	} else {
		g.Importance += importance * fade
	}
}

// remember notes the place of a voice.
func (g *group) remember(doc int64) {
	at := len(g.Recent)
	for at > 0 && g.Recent[at-1] > doc {
		at--
	}
	if g.Recent = slices.Insert(g.Recent, at, doc); len(g.Recent) > maxRecent {
		g.Recent = slices.Delete(g.Recent, 0, 1)
	}
}

// share is the group's part of the stream lately.
func (g *group) share(now int64) float32 {
	const voices, leastSpan = 16, 100
	n := min(len(g.Recent), voices)
	return float32(n-1) / float32(now-g.Recent[len(g.Recent)-n]+leastSpan)
}

// take adds another group's documents, other than those that are waiting.
func (g *group) take(other *group) {
	for i, key := range other.Terms {
		g.use(key, other.Uses[i])
	}
	shared := 0
	for _, hash := range other.Authors.Lowest {
		if !g.Authors.add(hash) {
			shared++
		}
	}
	g.Documents, g.Texts = g.Documents+other.Documents, g.Texts+other.Texts
	g.Places, g.Burst = g.Places+other.Places, max(g.Burst, other.Burst)
	g.Voices += max(0, other.Voices-shared)
	g.cover(other.Started, other.Latest)
	g.hear(other.Last, other.Importance)
	for _, doc := range other.Recent[min(shared, len(other.Recent)):] {
		g.remember(doc)
	}
	for _, c := range other.Sources {
		g.Sources.add(c.Name, c.N)
	}
	for _, c := range other.Links {
		g.Links.add(c.Name, c.N)
	}
	for i := range other.Examples {
		if p := &other.Examples[i]; !g.echoes(p) {
			g.offer(p)
		}
	}
	g.Alert, g.Turned = cmp.Or(g.Alert, other.Alert), g.Turned || other.Turned
}

// reweigh makes the group's vector from its terms, drops the lightest terms if it has too many, and
// puts its examples in order. It is next due when the group has grown by a fifth, or by 32 texts.
func (t *Tracker) reweigh(g *group) {
	order, uses := t.order[:0], append(t.uses[:0], g.Uses...)
	gain := focus * min(1, float32(g.Texts)/focusTexts)
	for i, key := range g.Terms {
		rarity, heat := t.Words.weigh(key, uint32(t.Docs))
		weight := float32(math.Sqrt(float64(uses[i]))) * (1 + gain*log2(float32(uses[i]))) * (rarity + groupHeatWeight*heat)
		if uses[i] == 1 && rarity < commonWeight {
			weight /= 1024 // it says nothing yet, but is kept in case it recurs
		}
		order = append(order, uint64(^math.Float32bits(weight))<<32|uint64(i))
	}
	slices.Sort(order) // heaviest first, as positive floats sort like their bits
	terms, weights := append(t.terms[:0], g.Terms...), t.weights[:0]
	g.Terms, g.Uses = g.Terms[:0], g.Uses[:0]
	for _, o := range order[:min(len(order), maxTerms/2)] {
		g.Terms, g.Uses = append(g.Terms, terms[uint32(o)]), append(g.Uses, uses[uint32(o)])
		weights = append(weights, math.Float32frombits(^uint32(o>>32)))
	}
	t.order, t.uses, t.terms, t.weights = order, uses, terms, weights

	t.index.remove(g.slot, &g.Vector)
	n := min(len(g.Terms), vectorTerms)
	g.Vector.set(weights[:n], squares(weights[:n]))
	for n > 1 && float32(g.Vector.Weights[n-1]) < leastWeight*unit {
		n--
	}
	g.Vector.Keys, g.Vector.Weights, g.Vector.Indexed = append(g.Vector.Keys[:0], g.Terms[:n]...), g.Vector.Weights[:n], n
	t.index.add(g.slot, &g.Vector)
	g.Due = g.Texts + min(1+g.Texts/5, 32)
	g.rank()
}
