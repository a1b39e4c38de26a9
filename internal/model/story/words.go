package story

import (
	"math"
	"strings"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/input/text"
	"steradian.example/steradian/internal/packed"
)

// stemLetters is how many of a word's letters tell it from others. Cutting words short joins most
// of their forms in any language, and many hashtags with the name that they start with.
const stemLetters = 7

// A word of shortWord letters keeps its accents and its final s, as they may be all that tells it from another.
const shortWord = 4

// keyOf returns the number that stands for a word. It is never 0. A hashtag has the key of its word.
func keyOf(word string) uint32 {
	if word = strings.TrimPrefix(word, "#"); len(word) > shortWord {
		// Hashtags, hurried writers and other languages often leave accents out.
		if plain := text.WithoutAccents(word); len(plain) > shortWord {
			word = plain
		}
		word = strings.TrimSuffix(word, "s")
	}
	if len(word) > stemLetters && word[0] != '@' {
		letters := 0
		for i := range word {
			if letters++; letters > stemLetters {
				word = word[:i]
				break
			}
		}
	}
	return max(1, uint32(bag.Hash(word)))
}

const (
	// The table of words has buckets of four. A bucket is one cache line, with a column of four
	// cells for each field.
	wordBuckets, ways, bucketCells = 1 << 14, 4, 16

	keyCell    = 0 * ways
	countCell  = 1 * ways // the documents that had the word
	spreadCell = 2 * ways // the same, with n in one story counted as about √n, in units of 1/oneUse
	lastCell   = 3 * ways // the number of the latest such document, and in the low byte the word's heat

	oneUse = 64
	// maxHistory is the number of documents at which the counts are halved.
	maxHistory = 1 << 20
	// In a young stream every word would seem common, so a rare one is taken to have been absent
	// from assumedHistory more documents. At provenSpread uses, only half of those are assumed.
	assumedHistory = 70_000
	provenSpread   = 65
	// maxHeat is in bits.
	maxHeat = 16
)

// wordCounts knows how many documents had each of the commonest words, and which words are being
// used more than usual. A word that finds its bucket full displaces the rarest.
type wordCounts struct {
	Cells packed.Slice[uint32] `msgpack:"Cells"`
	// History is the number of documents that the counts are out of.
	History int64 `msgpack:"History"`
	// warmth keeps the compiler from dropping the reads of warm.
	warmth uint32
}

type bucket = [bucketCells]uint32

// find returns the word's bucket, and its place there or -1. It has no branch to mispredict.
func (c *wordCounts) find(key uint32) (b *bucket, i int) {
	b = (*bucket)(c.Cells[key%wordBuckets*bucketCells:])
	return b, int(isZero(b[keyCell]^key)+2*isZero(b[keyCell+1]^key)+3*isZero(b[keyCell+2]^key)+4*isZero(b[keyCell+3]^key)) - 1
}

// warm brings the words' buckets into the cache. Loads that depend on nothing overlap, where looking
// the words up would wait for each in turn.
func (c *wordCounts) warm(keys []uint32) {
	for _, key := range keys {
		c.warmth += c.Cells[key%wordBuckets*bucketCells]
	}
}

// count is how many documents of the history had the word.
func (c *wordCounts) count(key uint32) uint32 {
	if b, i := c.find(key); i >= 0 {
		return b[countCell+i]
	}
	return 0
}

// add counts a word's use in document number doc, after so many earlier uses in the same story.
func (c *wordCounts) add(key, earlier, doc uint32) {
	b, i := c.find(key)
	if i < 0 {
		// Of equally rare words, the one that has been unseen for longest goes.
		worth := func(i uint32) uint64 {
			return uint64(b[countCell+i])<<32 | uint64(^((doc<<8|0xff)-b[lastCell+i])&^(ways-1)|i)
		}
		i = int(min(worth(0), worth(1), worth(2), worth(3)) % ways)
		b[keyCell+i], b[countCell+i], b[spreadCell+i], b[lastCell+i] = key, 1, oneUse, doc<<8
		return
	}
	spread := uint32(oneUse)
	if earlier > 0 {
		spread = oneUse/16 + uint32(oneUse/2/math.Sqrt(float64(earlier)+0.5))
	}
	b[lastCell+i] = doc<<8 | uint32(4*c.heat(b, i, doc))
	b[countCell+i]++
	b[spreadCell+i] += spread
}

// cheapen makes all of a word's uses count in full, as if they had been in no story.
func (c *wordCounts) cheapen(key uint32) {
	if b, i := c.find(key); i >= 0 {
		b[spreadCell+i] = b[countCell+i] * oneUse
	}
}

// weigh returns a word's rarity and its heat, if it is used in document number doc. Rarity is
// log₂(documents / uses). It goes by the spread, so that a big story doesn't cheapen its own words.
func (c *wordCounts) weigh(key, doc uint32) (rarity, heat float32) {
	var spread float32
	if b, i := c.find(key); i >= 0 {
		spread, heat = float32(b[spreadCell+i])/oneUse, c.heat(b, i, doc)
	}
	documents := float32(c.History) + assumedHistory*provenSpread/(provenSpread+spread)
	return max(0.1, log2(documents/(spread+1))), heat
}

// heat is the evidence, in bits, that a word is running at four times its usual rate. It is Page's
// cumulative sum over the gaps between uses: with x the uses that such a rate would put in a gap,
// the gap adds -log₂ x - x. This needs no window, and so suits rare and common words alike.
func (c *wordCounts) heat(b *bucket, i int, doc uint32) float32 {
	last := b[lastCell+i]
	gap := (doc<<8 - last&^0xff) >> 8
	x := 4 * float32(gap+1) * float32(b[countCell+i]) / float32(c.History+1)
	return min(maxHeat, max(0, float32(last&0xff)/4-log2(x)-x))
}

// within returns the key of the commonest known word that begins inside a hashtag, such as "flood"
// in "#yycflood", or 0.
func (c *wordCounts) within(hashtag string) (key uint32) {
	const first, shortest = len("#ab"), 4
	keys := make([]uint32, 0, 32)
	for i := first; i <= len(hashtag)-shortest && len(keys) < cap(keys); i++ {
		keys = append(keys, keyOf(hashtag[i:]))
	}
	c.warm(keys)
	most := uint32(1)
	for _, k := range keys {
		if n := c.count(k); n > most {
			key, most = k, n
		}
	}
	return key
}

// lengthen adds a document to the history, and forgets half of one that has grown too long.
func (c *wordCounts) lengthen() {
	if c.History++; c.History < maxHistory {
		return
	}
	c.History /= 2
	for at := 0; at < len(c.Cells); at += bucketCells {
		for i := at + countCell; i < at+lastCell; i++ {
			c.Cells[i] -= c.Cells[i] / 2
		}
	}
}

// log2 is within 0.09 of the logarithm: a float's bits are its exponent and then a linear fraction.
func log2(x float32) float32 { return float32(math.Float32bits(x))/(1<<23) - 127 }
