//go:build packed

package dictionary

import (
	"embed"

	"github.com/ikawaha/kagome-dict/dict"
)

//go:embed data
var data embed.FS

// StopWords returns the packed lists.
func StopWords() Lists { return read[Lists](data, "data/"+stopFile) }

// Chinese returns the packed list of words.
func Chinese() string { return read[string](data, "data/"+chineseFile) }

// Japanese returns the packed dictionary.
func Japanese() *dict.Dict { return read[columns](data, "data/"+japaneseFile).dictionary() }
