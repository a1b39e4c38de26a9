package text

import (
	"math/bits"
	"strings"
	"sync"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/input/text/dictionary"
)

// languages is a set: bit i stands for catalogue[i], and the highest bits are marks.
type languages uint64

const (
	english languages = 1 << iota
	japanese
	chinese
	korean
)

const (
	// fragment marks what is no word by itself, such as a single letter.
	fragment languages = 1 << (63 - iota)
	// debris marks a word that says nothing in any language.
	debris
	// ambiguous marks a stop word that is no evidence of its languages.
	ambiguous
	// distinct marks a stop word of a script other than Latin, which is evidence enough by itself.
	distinct
	// incidental marks what a search may ask for but says nothing of a subject or a language: a
	// number, a mention, or a word that its part of speech rules out.
	incidental

	everywhere = fragment | debris | incidental
	marks      = everywhere | ambiguous | distinct
)

// catalogue lists the languages that have stop words. Ties go to the earlier.
var catalogue = [...]string{
	"en", "ja", "zh", "ko", "es", "pt", "fr", "de", "it", "id", "tl", "tr", "nl", "pl", "vi", "sv", "da", "no", "fi",
	"ca", "ro", "cs", "hu", "gl", "eu", "ga", "ru", "uk", "bg", "ar", "fa", "ckb", "ur", "he", "hi", "el", "hy",
}

// aliases are other tags for the languages of the catalogue.
var aliases = map[string]string{"nb": "no", "nn": "no", "in": "id", "ms": "id", "iw": "he", "fil": "tl"}

// tagged returns the language that a BCP 47 tag names, or 0 if it has no stop words.
func tagged(tag string) languages {
	tag = strings.ToLower(tag[:forward(tag, 0, letter)])
	if tag == "" {
		return 0
	}
	for i := range catalogue {
		if catalogue[i] == tag {
			return 1 << i
		}
	}
	return tagged(aliases[tag])
}

type stopLists struct {
	// words holds each stop word's place in sets, which are its languages and marks.
	words table
	sets  []languages
	// elisions are what comes before the apostrophe in words like "l'eau".
	elisions map[string]languages
}

// of returns the languages and marks of the word with this hash.
func (l *stopLists) of(hash uint64) languages { return l.sets[l.words.get(hash)] }

// romanianLetters are those of today's Romanian, for the ones with a cedilla that its list has.
var romanianLetters = strings.NewReplacer("ş", "ș", "ţ", "ț")

var loadStopLists = sync.OnceValue(func() *stopLists {
	words := map[string]languages{}
	elisions := map[string]languages{}
	romanian := tagged("ro")
	enter := func(into map[string]languages, list []string, in languages) {
		for _, w := range list {
			// A list has one of a word's spellings, and the language is told before the spelling.
			w = string(fold(nil, normalise(nil, w)))
			into[w] |= in
			switch {
			case in&(persian|arabian) != 0:
				into[persianLetters.Replace(w)] |= in
				into[arabicLetters.Replace(w)] |= in
			case in == romanian:
				into[romanianLetters.Replace(w)] |= in
			}
		}
	}
	library := dictionary.StopWords()
	for i, tag := range catalogue {
		enter(words, library.Stop[tag], 1<<i)
		enter(words, strings.Fields(moreStopWords[tag]), 1<<i)
		enter(elisions, library.Elisions[tag], 1<<i)
	}
	enter(words, strings.Fields(debrisWords), debris)
	enter(words, strings.Fields(ambiguousWords), ambiguous)
	for w := range strings.FieldsSeq(contentWords) {
		for _, spelling := range Spellings(w) {
			delete(words, spelling)
		}
	}
	enter(elisions, strings.Fields("anch com cos dov quell quest senz tutt"), tagged("it"))

	// The table is roomy because most words that are looked up are not in it.
	lists := &stopLists{words: newTable(2 * len(words)), sets: []languages{0}, elisions: elisions}
	places := map[languages]uint16{}
	for w, in := range words {
		if len(w) == 1 && in&english == 0 {
			in |= ambiguous // an initial, as often as not
		} else if w >= "\u0370" {
			in |= distinct
		}
		if places[in] == 0 {
			places[in], lists.sets = uint16(len(lists.sets)), append(lists.sets, in)
		}
		lists.words.set(bag.Hash(w), places[in])
	}
	return lists
})

// languagesOf decides whose stop words a document loses. Dropping every language's would cost
// English "die", "war" and "son", and a statistical detector takes many times as long as splitting
// and is unsure of a short post. So the stop words are the evidence.
//
// The main language is the tagged one, or else the one that lists most of the words, or else
// English. Another joins it if it lists enough of the words that remain: an eighth as many as the
// main language does, and at least two unless it is English or in a script of its own. Only a
// language with an unambiguous word that English lacks is considered at all.
func languagesOf(words []word, tag string) languages {
	chosen := tagged(tag)
	if chosen&^english == 0 && witnessed(words, english) == 0 {
		return english
	}
	main := 0
	if chosen == 0 {
		chosen, main = likeliest(words, english|witnessed(words, english), 0)
	} else {
		_, main = likeliest(words, chosen, 0)
	}
	for {
		candidates := witnessed(words, chosen)
		if candidates == 0 {
			return chosen
		}
		next, votes := likeliest(words, candidates, chosen)
		if votes < 2 && next != english || 8*votes < main {
			return chosen
		}
		chosen |= next
	}
}

// witnessed returns the languages of the unambiguous stop words that no chosen language lists.
func witnessed(words []word, chosen languages) (seen languages) {
	for i := range words {
		stops := words[i].stops
		if stops&(chosen|ambiguous|debris) != 0 {
			stops = 0
		}
		seen |= stops
	}
	return seen &^ marks
}

// likeliest returns the candidate that lists most of the words which no chosen language does.
func likeliest(words []word, candidates, chosen languages) (best languages, most int) {
	var votes [len(catalogue)]int
	for _, w := range words {
		if w.stops&chosen != 0 {
			continue
		}
		for in := uint64(w.stops & candidates); in != 0; in &= in - 1 {
			votes[bits.TrailingZeros64(in)]++
			if w.stops&distinct != 0 {
				votes[bits.TrailingZeros64(in)]++
			}
		}
	}
	for i, n := range votes {
		if n > most {
			best, most = 1<<i, n
		}
	}
	return best, most
}
