package text

import (
	"math"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/input/text/dictionary"
)

// maxHan is the most characters in a Chinese word. Longer entries are phrases.
const maxHan = 5

// hanEntry is a word's cost, 64 × -ln(its share of all words), times two, plus one for a function word.
type hanEntry uint16

// newHanEntry takes a word's inverse document frequency, -ln(its share of documents).
func newHanEntry(idf float64, function bool) hanEntry {
	const perDocument = 3 // ln 20: a word's share of documents is some 20 times its share of words
	entry := 2 * hanEntry(64*(idf+perDocument))
	if function {
		entry++
	}
	return entry
}

func (e hanEntry) cost() int      { return int(e / 2) }
func (e hanEntry) function() bool { return e%2 == 1 }

// loadChinese reads jieba's list of words with their inverse document frequencies. The segmenter
// that comes with it, gse, needs seconds and 300 MB to load, and links in 30 MB more of
// dictionaries. One Chinese post must not stall a stream for so long.
var loadChinese = sync.OnceValue(func() table {
	lists, lines := loadStopLists(), dictionary.Chinese()
	words := newTable(strings.Count(lines, "\n"))
	for line := range strings.Lines(lines) {
		w, number, _ := strings.Cut(strings.TrimSpace(line), " ")
		if idf, err := strconv.ParseFloat(number, 64); err == nil {
			hash := bag.Hash(w)
			words.set(hash, uint16(newHanEntry(idf, lists.of(hash)&chinese != 0 || isHanNumeral(w))))
		}
	}
	return words
})

// isHanNumeral reports whether a word is a number, or is like "一个" and "这种": a measure word after
// a word that points or counts.
func isHanNumeral(w string) bool {
	rest := strings.TrimLeft(w, "第零一二两三四五六七八九十百千万亿几")
	first, size := utf8.DecodeRuneInString(w)
	return rest == "" || len(w) == 2*size && strings.ContainsRune("一几这那每哪某", first) ||
		rest != w && len(rest) == size && strings.Contains("个年月日天次名位种条只家件岁元倍点", rest)
}

// step is a character of a run of Chinese, and the best way from it to the end of the run.
type step struct {
	// at and simplifiedAt are where it begins in the run, and in the run's simplified form.
	at, simplifiedAt int
	cost             int
	next             int
	entry            hanEntry
}

// chinese adds the likeliest words of a run of Han characters: those whose costs sum to least.
func (s *Splitter) chinese(run string) {
	const rarest = 15 // above the dictionary's highest inverse document frequency
	words, forms, unknown := loadChinese(), simplifiedOf(), newHanEntry(rarest, false)
	var buffer [maxRun]byte
	path, simplified := s.path[:0], buffer[:0]
	for at, r := range run {
		path = append(path, step{at: at, simplifiedAt: len(simplified), cost: math.MaxInt})
		if form, traditional := forms[r]; traditional {
			r = form
		}
		simplified = utf8.AppendRune(simplified, r)
	}
	n := len(path)
	path = append(path, step{at: len(run), simplifiedAt: len(simplified)})
	s.path = path
	for i := n - 1; i >= 0; i-- {
		for j := i + 1; j <= min(i+maxHan, n); j++ {
			entry := hanEntry(words.get(bag.Hash(view(simplified[path[i].simplifiedAt:path[j].simplifiedAt]))))
			if entry == 0 && j == i+1 {
				entry = unknown
			}
			if cost := entry.cost() + path[j].cost; entry != 0 && cost <= path[i].cost {
				path[i].cost, path[i].next, path[i].entry = cost, j, entry
			}
		}
	}
	for i := 0; i < n; i = path[i].next {
		s.add(run[path[i].at:path[path[i].next].at], incidentalIf(path[i].entry.function()))
	}
}
