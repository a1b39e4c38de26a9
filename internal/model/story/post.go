package story

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/packed"
	"steradian.example/steradian/schemas"
)

const (
	// A document is read as its first leadWords distinct words, which are all of a post or the title
	// and lead of an article, and then those that it repeats, up to maxWords.
	leadWords, maxWords = 18, 24

	// A word weighs its rarity plus heatWeight times its heat. That is multiplied as follows for a
	// hashtag, which is the writer's own name for the subject, a word within one, and a mention.
	heatWeight    = 0.55
	hashtagWeight = 1.6
	withinWeight  = 0.7
	mentionWeight = 0.6
	// A lone document is not looked for by words that weigh less than commonWeight.
	commonWeight = 9

	// usualNorm is the norm of a post's weights. A document's vector is shorter or longer than 1
	// if it says less or more than that, as few words agree by chance more often than many do.
	usualNorm = 30
	pivot     = 16
)

// The places of a post's fields. Its words follow them.
const (
	idField = iota
	urlField
	sourceField
	authorField
	linkField
	titleField
	textField
	firstWordField
)

// post is a document that is in hand, lone, or an example.
type post struct {
	Position uint64 `msgpack:"Position"`
	At       moment `msgpack:"At"`
	Copy     bool   `msgpack:"Copy,omitempty"`
	// Source is a hash of its name.
	Source uint32 `msgpack:"Source"`
	// Merit is how well an example stands for its group.
	Merit float32 `msgpack:"Merit,omitempty"`
	// Vector is empty if there is no post.
	Vector vector         `msgpack:"Vector"`
	Fields packed.Strings `msgpack:"Fields"`

	// deletions are those that would withdraw the post.
	deletions bag.Keys
	// headline is made when first needed, and whole says that it does not break off.
	headline string
	whole    bool
}

// mainWords yields the words of a document that are read, with their counts in its bag.
func mainWords(e *bag.Epoch, d int) iter.Seq2[uint32, uint32] {
	return func(yield func(word, count uint32) bool) {
		words, counts := e.Bag(d)
		for i, n := 0, 0; i < len(words) && n < maxWords; i++ {
			if i < leadWords || counts[i] > 1 {
				if n++; !yield(words[i], counts[i]) {
					return
				}
			}
		}
	}
}

// read makes p document d of the epoch in hand. Its fields are left for [Tracker.quote], as most
// documents of a large epoch are forgotten before they are needed.
func (t *Tracker) read(p *post, d int) {
	e := t.epoch
	p.Position, p.At, p.Copy = e.First+uint64(d), moment{Doc: t.Docs, Time: e.Times[d]}, e.Fates[d] == bag.Copy
	p.Source = uint32(bag.Hash(e.Sources.At(d)))
	empty(&p.Fields)

	keys, weights := p.Vector.Keys[:0], t.weights[:0]
	add := func(key uint32, weight float32) {
		if key != 0 && !slices.Contains(keys, key) {
			keys, weights = append(keys, key), append(weights, weight)
		}
	}
	for w, count := range mainWords(e, d) {
		if t.hashtags[w] {
			add(t.keys[w], hashtagWeight)
			add(t.Words.within(e.Spellings.At(int(w))), withinWeight)
		} else {
			add(t.keys[w], float32(min(count, 3)))
		}
	}
	for _, key := range t.features.mentions(d) {
		add(key, mentionWeight)
	}
	t.Words.warm(keys)
	t.index.warm(keys)
	rare := 0 // the words that are not common move to the front, to be indexed
	for i, key := range keys {
		rarity, heat := t.Words.weigh(key, uint32(t.Docs))
		weight := rarity + heatWeight*heat
		if weights[i] *= weight; weight > commonWeight {
			keys[i], keys[rare], weights[i], weights[rare] = keys[rare], key, weights[rare], weights[i]
			rare++
		}
	}
	p.Vector.Keys, p.Vector.Indexed, t.weights = keys, rare, weights
	p.Vector.set(weights, (squares(weights)+pivot*pivot)*usualNorm*usualNorm/(usualNorm*usualNorm+pivot*pivot))
}

func isHashtag(word string) bool { return strings.HasPrefix(word, "#") }

// quote fills in the fields of a post of the epoch in hand, unless it has them.
func (t *Tracker) quote(p *post) {
	if p.Fields.Len() > 0 {
		return
	}
	e, f, d := t.epoch, t.features, int(p.Position-t.epoch.First)
	for _, field := range [...]string{e.IDs.At(d), e.URLs.At(d), e.Sources.At(d), e.Authors.At(d), f.Links.At(d), f.Titles.At(d), e.Snippet(d)} {
		p.Fields.Append(field)
	}
	for w := range mainWords(e, d) {
		p.Fields.Append(e.Spellings.At(int(w)))
	}
	p.findDeletions()
}

// findDeletions goes by the id that the post is shown with, which may be its position.
func (p *post) findDeletions() {
	p.deletions = bag.KeysOf(p.Fields.At(sourceField), p.id(), p.Fields.At(authorField))
}

func (p *post) id() string {
	if id := p.Fields.At(idField); id != "" {
		return id
	}
	return strconv.FormatUint(p.Position, 10)
}

func (p *post) exists() bool { return len(p.Vector.Keys) > 0 }

// words yields the post's words. They share its memory.
func (p *post) words(yield func(string) bool) {
	for i := firstWordField; i < p.Fields.Len() && yield(p.Fields.At(i)); {
		i++
	}
}

// clone returns a post that shares no memory with p.
func (p *post) clone() post {
	c := *p
	c.Vector.Keys, c.Vector.Weights = slices.Clone(p.Vector.Keys), nil // an example is not searched for
	c.Fields = packed.Strings{Data: slices.Clone(p.Fields.Data), Ends: slices.Clone(p.Fields.Ends)}
	return c
}

// example returns the post as it is shown. The result shares no memory with it.
func (p *post) example() schemas.Example {
	field := func(i int) string { return strings.Clone(p.Fields.At(i)) }
	return schemas.Example{
		ID: strings.Clone(p.id()), Text: field(textField), URL: field(urlField),
		Source: field(sourceField), Author: field(authorField), Time: bag.Time(p.At.Time),
	}
}

// echoes reports whether two posts are nearly the same text, such as a repost with a comment.
func (p *post) echoes(other *post) bool {
	shared := p.shared(other)
	return shared >= 5 && 10*shared >= 9*min(len(p.Vector.Keys), len(other.Vector.Keys))
}

// shared is how many words two posts have in common.
func (p *post) shared(other *post) (n int) {
	for _, key := range p.Vector.Keys {
		if slices.Contains(other.Vector.Keys, key) {
			n++
		}
	}
	return n
}
