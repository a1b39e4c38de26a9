// Package text turns a document into the words that topics are made of.
package text

import (
	"strings"
	"unicode"

	"github.com/zoomio/stopwords"

	"steradian.example/steradian/internal/bag"
	"steradian.example/steradian/schemas"
)

// Options are all that splitting depends on, apart from the document.
type Options struct {
	// StopWords are left out of every document.
	StopWords []string `json:"stop_words,omitempty"`
}

// Splitter splits documents. It is not safe for concurrent use.
type Splitter struct {
	own     map[string]bool
	english *stopwords.Register
}

// NewSplitter returns a splitter.
func NewSplitter(o Options) *Splitter {
	s := &Splitter{own: map[string]bool{}, english: stopwords.Setup()}
	for _, w := range o.StopWords {
		s.own[w], s.own[strings.ToLower(w)] = true, true
	}
	return s
}

// Split adds the document's words to the current bag, which the caller ends.
func (s *Splitter) Split(doc *schemas.Document, b *bag.Builder) {
	words := strings.Fields(doc.Text)
	if !doc.Tokens {
		words = s.Words(doc.Text)
	}
	for _, w := range words {
		if !s.own[w] && (doc.Tokens || !s.english.IsStopWord(w)) {
			b.Add(w)
		}
	}
}

// Words returns the words of a pin or a stop word, spelled as in bags.
func (s *Splitter) Words(text string) (words []string) {
	for field := range strings.FieldsSeq(strings.ToLower(text)) {
		if !strings.Contains(field, "@") && !strings.Contains(field, "://") {
			words = append(words, strings.FieldsFunc(field, func(r rune) bool { return !unicode.IsLetter(r) })...)
		}
	}
	return words
}

// Snippet returns the start of a text on one line.
func Snippet(text string) string {
	text = strings.ToValidUTF8(text[:min(len(text), bag.MaxSnippet)], "")
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
