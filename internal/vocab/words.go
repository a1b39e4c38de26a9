package vocab

import "steradian.example/steradian/internal/packed"

// Words is a list of distinct words. The zero value is empty. It is not safe for concurrent use.
type Words struct {
	Hashes    packed.Slice[uint64]
	Spellings packed.Strings

	index Index
}

// Len is the number of words.
func (v *Words) Len() int { return len(v.Hashes) }

// Find returns the place of the word with that hash.
func (v *Words) Find(hash uint64) (w int, ok bool) { return v.index.Find(v.Hashes, hash) }

// Add returns the word's place, appending it if it is new.
func (v *Words) Add(hash uint64, spelling string) int {
	w, ok := v.Find(hash)
	if !ok {
		w, v.Hashes = len(v.Hashes), append(v.Hashes, hash)
		v.Spellings.Append(spelling)
	}
	return w
}

// Take is [Words.Add] for word w of another list.
func (v *Words) Take(from *Words, w int) int { return v.Add(from.Hashes[w], from.Spellings.At(w)) }
