package bag

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"steradian.example/steradian/internal/packed"
)

// Builder makes a [Set] a word at a time. The zero value is ready for use. It keeps its buffers
// from one set to the next, so reuse one builder rather than making many.
type Builder struct {
	set Set
	// slots is an open-addressing table of the dictionary, at most half full.
	slots []slot
	// A word's first slot is hash×scatter >> shift. The multiplier is random, so that nobody can
	// write words that crowd one part of the table; the set does not depend on it.
	scatter uint64
	shift   uint8
	// start and known are the lengths of set.Words and of the dictionary when the bag began.
	start, known uint32
}

type slot struct {
	hash uint64
	// word is the place in the dictionary plus one, and 0 in a free slot.
	word uint32
	// entry is the word's latest place in set.Words, plus one.
	entry uint32
}

const minSlots = 64

// Add puts one token in the current bag. It keeps no reference to word.
func (b *Builder) Add(word string) { b.AddHashed(word, Hash(word)) }

// AddHashed is [Builder.Add] for a caller that already has the word's [Hash].
func (b *Builder) AddHashed(word string, hash uint64) {
	s := &b.set
	if 2*len(s.Hashes) >= len(b.slots) {
		b.grow()
	}
	at := b.find(hash)
	if at.entry > b.start {
		s.Counts[at.entry-1]++
		return
	}
	if at.word == 0 {
		s.Hashes = append(s.Hashes, hash)
		s.Spellings.Append(word)
		at.hash, at.word = hash, uint32(len(s.Hashes))
	}
	s.Words = append(s.Words, at.word-1)
	s.Counts = append(s.Counts, 1)
	at.entry = uint32(len(s.Words))
}

// find returns the slot that holds hash, or the free one where it belongs.
func (b *Builder) find(hash uint64) *slot {
	for i := hash * b.scatter >> (b.shift & 63); ; i = (i + 1) & uint64(len(b.slots)-1) {
		if at := &b.slots[i]; at.hash == hash || at.word == 0 {
			return at
		}
	}
}

// grow doubles the table. Words go back in dictionary order, so that none is ever probed for past
// a later one, and the latest can be removed by freeing its slot.
func (b *Builder) grow() {
	old := *b
	b.slots = make([]slot, max(minSlots, 2*len(b.slots)))
	b.scatter, b.shift = rand.Uint64()|1, uint8(64-bits.TrailingZeros(uint(len(b.slots))))
	for _, hash := range b.set.Hashes {
		*b.find(hash) = *old.find(hash)
	}
}

// End closes the current bag, which may be empty.
func (b *Builder) End() {
	b.start, b.known = uint32(len(b.set.Words)), uint32(len(b.set.Hashes))
	b.set.Ends = append(b.set.Ends, b.start)
}

// Discard empties the current bag, which stays open. Its words leave no trace in the set.
func (b *Builder) Discard() {
	s := &b.set
	for _, w := range slices.Backward(s.Words[b.start:]) {
		at := b.find(s.Hashes[w])
		at.entry = 0
		if w >= b.known {
			*at = slot{}
		}
	}
	s.Words, s.Counts, s.Hashes = s.Words[:b.start], s.Counts[:b.start], s.Hashes[:b.known]
	s.Spellings.Data, s.Spellings.Ends = s.Spellings.Data[:b.spelled()], s.Spellings.Ends[:b.known]
}

// spelled is the size of the dictionary's spellings when the bag began.
func (b *Builder) spelled() uint32 {
	if b.known == 0 {
		return 0
	}
	return b.set.Spellings.Ends[b.known-1]
}

// Take returns the closed bags, in memory of their own, and starts a new set.
func (b *Builder) Take() Set {
	b.Discard()
	s := &b.set
	// Clearing a large table would cost a single post far more than its words did.
	if len(s.Hashes) < len(b.slots)/32 {
		for _, hash := range slices.Backward(s.Hashes) {
			*b.find(hash) = slot{}
		}
	} else {
		clear(b.slots)
	}
	b.start, b.known = 0, 0
	return Set{
		Hashes:    drain(&s.Hashes),
		Spellings: packed.Strings{Data: drain(&s.Spellings.Data), Ends: drain(&s.Spellings.Ends)},
		Words:     drain(&s.Words),
		Counts:    drain(&s.Counts),
		Ends:      drain(&s.Ends),
	}
}

// drain empties a buffer and returns a copy of what it held.
func drain[T packed.Number](buffer *packed.Slice[T]) packed.Slice[T] {
	held := append(packed.Slice[T](nil), *buffer...)
	*buffer = (*buffer)[:0]
	return held
}
