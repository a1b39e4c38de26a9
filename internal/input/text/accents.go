package text

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// WithoutAccents drops the accents of Latin letters. In other scripts, marks make letters of their own.
func WithoutAccents(word string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return r
		}
		if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); len(parts) > 0 && parts[0] < utf8.RuneSelf {
			return rune(parts[0])
		}
		return r
	}, word)
}
