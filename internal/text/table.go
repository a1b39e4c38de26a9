package text

import "math/bits"

// table maps the hashes of a fixed list of words to values other than 0. A Go map takes three
// times as long, and every word of every document is looked up.
type table []struct{ hash, value uint64 }

// newTable returns a table with room for n words.
func newTable(n int) table { return make(table, 1<<bits.Len(uint(n+n/2))) }

// find returns the place of a word, or the free one where it belongs.
func (t table) find(hash uint64) uint64 {
	i := hash & uint64(len(t)-1)
	for t[i].hash != hash && t[i].value != 0 {
		i = (i + 1) & uint64(len(t)-1)
	}
	return i
}

// get returns a word's value, or 0.
func (t table) get(hash uint64) uint64 { return t[t.find(hash)].value }

func (t table) set(hash, value uint64) {
	at := &t[t.find(hash)]
	at.hash, at.value = hash, value
}
