package text

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/ikawaha/kagome/v2/tokenizer"

	"steradian.example/steradian/internal/input/text/dictionary"
)

// maxRun is the most bytes that a segmenter gets at once. Prose has punctuation long before.
const maxRun = 768

// ideographs adds the words of a run of Han characters and kana.
func (s *Splitter) ideographs(run string) {
	if s.han == 0 {
		s.han = hanLanguage(s.text, s.tag)
	}
	for run != "" {
		piece := cut(run, maxRun)
		if run = run[len(piece):]; s.han == japanese {
			s.japanese(piece)
		} else {
			s.chinese(piece)
		}
	}
}

// hanLanguage tells Japanese from Chinese, which borrows a kana now and then.
func hanLanguage(text, tag string) languages {
	if language := tagged(tag); language == japanese || language == chinese {
		return language
	}
	var kana, han int
	for _, r := range text {
		if isKana(r) || r >= 'ｦ' && r <= 'ﾝ' {
			kana++
		} else if scriptOf(r) == ideograph {
			han++
		}
	}
	if 10*kana > han {
		return japanese
	}
	return chinese
}

// japaneseDictionary is a tokenizer, and whether each of its entries is a noun that is kept.
type japaneseDictionary struct {
	*tokenizer.Tokenizer
	kept []bool
}

var loadJapanese = sync.OnceValue(func() (j japaneseDictionary) {
	d := dictionary.Japanese()
	j.Tokenizer, _ = tokenizer.New(d, tokenizer.OmitBosEos()) // fails only without a dictionary
	for _, part := range d.POSTable.POSs {
		j.kept = append(j.kept, len(part) > 1 && isKeptNoun(d.POSTable.NameList[part[0]], d.POSTable.NameList[part[1]]))
	}
	d.POSTable.POSs = nil // 390,000 slices, which would be most of the work of every garbage collection
	return j
})

// isKeptNoun judges a part of speech. Verbs and adjectives say little of the subject, and their
// stems don't read as words.
func isKeptNoun(part, kind string) bool {
	switch kind {
	case "非自立", "代名詞", "数", "接尾", "副詞可能", "特殊": // dependent, pronoun, numeral, suffix, adverbial, special
		return false
	}
	return part == "名詞"
}

func (j japaneseDictionary) keeps(token *tokenizer.Token) bool {
	if token.Class == tokenizer.KNOWN {
		return j.kept[token.ID]
	}
	part := token.POS()
	return len(part) > 1 && isKeptNoun(part[0], part[1])
}

// japanese adds the words of a run. All but the nouns are incidental.
func (s *Splitter) japanese(run string) {
	j := loadJapanese()
	for _, token := range j.Tokenize(run) {
		first, _ := utf8.DecodeRuneInString(token.Surface)
		if n := utf8.RuneCountInString(token.Surface); n <= maxLetters {
			s.add(token.Surface, incidentalIf(!j.keeps(&token) || n == 1 && isKana(first)))
		}
	}
}

// particles are the endings that mark a Korean noun's role, longest first.
var particles = strings.Fields(`에서는 에서도 으로는 입니다 에서 에게 으로 까지 부터 보다 처럼 에는 에도 이다
	은 는 이 가 을 를 의 에 와 과 도 로 만`)

// korean adds a run of Hangul without its particle. After a number or a foreign word, a short run
// is all counter and particle. A run too long for one word was written without spaces.
func (s *Splitter) korean(run string, attached bool) {
	const syllable, maxSyllables = len("가"), 8
	if len(run) > maxSyllables*syllable {
		s.clusterPairs(run)
		return
	}
	for _, particle := range particles {
		stem, ok := strings.CutSuffix(run, particle)
		if ok && attached && len(stem) <= syllable {
			s.add(run, incidental)
			return
		}
		// Too many words of two syllables end like a particle.
		if ok && len(stem) >= 2*syllable {
			run = stem
			break
		}
	}
	s.add(run, incidentalIf(len(run) <= syllable))
}

// clusterPairs adds each two neighbouring clusters of a run in a script that has no dictionary
// here. A cluster is a letter with the vowels and marks that cannot be parted from it.
func (s *Splitter) clusterPairs(run string) {
	// first and second are where the last two clusters began.
	first, second, previous := 0, 0, rune(0)
	add := func(end int) {
		if w := run[first:end]; utf8.RuneCountInString(w) <= maxLetters {
			s.add(strings.ReplaceAll(w, "\u0E4D\u0E32", "\u0E33"), 0) // NFKC parts Thai's sara am
		}
	}
	for i, r := range run {
		if i > 0 && !unicode.IsMark(r) && !strings.ContainsRune("ะาๅๆະາ", r) &&
			!unicode.Is(unicode.Logical_Order_Exception, previous) && previous != 0x17D2 && previous != 0x1039 {
			if second > 0 {
				add(i)
			}
			first, second = second, i
		}
		previous = r
	}
	if utf8.RuneCountInString(run) > 1 {
		add(len(run))
	}
}
