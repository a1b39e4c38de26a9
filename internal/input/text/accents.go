package text

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// WithoutAccents drops the accents of Latin letters. In other scripts, marks make letters of their own.
func WithoutAccents(word string) string {
	if isASCII(word) {
		return word
	}
	return strings.Map(func(r rune) rune {
		if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); len(parts) > 0 && parts[0] < utf8.RuneSelf {
			return rune(parts[0])
		}
		return r
	}, word)
}
