package bag

// Builder makes a [Set] a word at a time. The zero value is ready for use.
type Builder struct {
	set    Set
	places map[uint64]uint32
	// entry holds, for each word of the dictionary, its latest place in set.Words, plus one.
	entry []uint32
	start uint32
}

// Add puts one token in the current bag. It keeps no reference to word.
func (b *Builder) Add(word string) {
	s, hash := &b.set, Hash(word)
	w, ok := b.places[hash]
	if !ok {
		if b.places == nil {
			b.places = map[uint64]uint32{}
		}
		w = uint32(len(s.Hashes))
		b.places[hash], s.Hashes, b.entry = w, append(s.Hashes, hash), append(b.entry, 0)
		s.Spellings.Append(word)
	}
	if at := b.entry[w]; at > b.start {
		s.Counts[at-1]++
		return
	}
	s.Words, s.Counts = append(s.Words, w), append(s.Counts, 1)
	b.entry[w] = uint32(len(s.Words))
}

// End closes the current bag, which may be empty.
func (b *Builder) End() {
	b.start = uint32(len(b.set.Words))
	b.set.Ends = append(b.set.Ends, b.start)
}

// Take returns the closed bags and starts a new set.
func (b *Builder) Take() Set {
	set := b.set
	*b = Builder{}
	return set
}
