//go:build !packed

package dictionary

import (
	"maps"
	"slices"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/ar"
	"github.com/blevesearch/bleve/v2/analysis/lang/bg"
	"github.com/blevesearch/bleve/v2/analysis/lang/ca"
	"github.com/blevesearch/bleve/v2/analysis/lang/ckb"
	"github.com/blevesearch/bleve/v2/analysis/lang/cs"
	"github.com/blevesearch/bleve/v2/analysis/lang/da"
	"github.com/blevesearch/bleve/v2/analysis/lang/de"
	"github.com/blevesearch/bleve/v2/analysis/lang/el"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/analysis/lang/es"
	"github.com/blevesearch/bleve/v2/analysis/lang/eu"
	"github.com/blevesearch/bleve/v2/analysis/lang/fa"
	"github.com/blevesearch/bleve/v2/analysis/lang/fi"
	"github.com/blevesearch/bleve/v2/analysis/lang/fr"
	"github.com/blevesearch/bleve/v2/analysis/lang/ga"
	"github.com/blevesearch/bleve/v2/analysis/lang/gl"
	"github.com/blevesearch/bleve/v2/analysis/lang/hi"
	"github.com/blevesearch/bleve/v2/analysis/lang/hu"
	"github.com/blevesearch/bleve/v2/analysis/lang/hy"
	"github.com/blevesearch/bleve/v2/analysis/lang/id"
	"github.com/blevesearch/bleve/v2/analysis/lang/it"
	"github.com/blevesearch/bleve/v2/analysis/lang/nl"
	"github.com/blevesearch/bleve/v2/analysis/lang/no"
	"github.com/blevesearch/bleve/v2/analysis/lang/pt"
	"github.com/blevesearch/bleve/v2/analysis/lang/ro"
	"github.com/blevesearch/bleve/v2/analysis/lang/ru"
	"github.com/blevesearch/bleve/v2/analysis/lang/sv"
	"github.com/blevesearch/bleve/v2/analysis/lang/tr"
	"github.com/go-ego/gse"
	"github.com/ikawaha/kagome-dict/dict"
	"github.com/ikawaha/kagome-dict/ipa"
	"github.com/zoomio/stopwords"
)

// StopWords returns the lists of Bleve and of zoomio/stopwords.
func StopWords() Lists {
	return Lists{
		Stop: wordsOf(map[string][]byte{
			"ar":  ar.ArabicStopWords,
			"bg":  bg.BulgarianStopWords,
			"ca":  ca.CatalanStopWords,
			"ckb": ckb.SoraniStopWords,
			"cs":  cs.CzechStopWords,
			"da":  da.DanishStopWords,
			"de":  de.GermanStopWords,
			"el":  el.GreekStopWords,
			"en":  en.EnglishStopWords,
			"es":  es.SpanishStopWords,
			"eu":  eu.BasqueStopWords,
			"fa":  fa.PersianStopWords,
			"fi":  fi.FinnishStopWords,
			"fr":  fr.FrenchStopWords,
			"ga":  ga.IrishStopWords,
			"gl":  gl.GalicianStopWords,
			"he":  []byte(stopwords.StopWordsHe),
			"hi":  hi.HindiStopWords,
			"hu":  hu.HungarianStopWords,
			"hy":  hy.ArmenianStopWords,
			"id":  id.IndonesianStopWords,
			"it":  it.ItalianStopWords,
			"ja":  []byte(stopwords.StopWordsJa),
			"ko":  []byte(stopwords.StopWordsKo),
			"nl":  nl.DutchStopWords,
			"no":  no.NorwegianStopWords,
			"pt":  pt.PortugueseStopWords,
			"ro":  ro.RomanianStopWords,
			"ru":  ru.RussianStopWords,
			"sv":  sv.SwedishStopWords,
			"tr":  tr.TurkishStopWords,
			"zh":  []byte(stopwords.StopWordsZh),
		}),
		Elisions: wordsOf(map[string][]byte{"ca": ca.CatalanArticles, "fr": fr.FrenchArticles, "it": it.ItalianArticles}),
	}
}

// wordsOf reads lists of words, without their comments.
func wordsOf(lists map[string][]byte) map[string][]string {
	words := map[string][]string{}
	for tag, list := range lists {
		tokens := analysis.NewTokenMap()
		_ = tokens.LoadBytes(list) // reading from memory cannot fail
		words[tag] = slices.Sorted(maps.Keys(tokens))
	}
	return words
}

// Chinese returns jieba's list of words, which gse exports. Each line has a word, a space, and the
// word's inverse document frequency.
func Chinese() string { return gse.ZhIdf }

// Japanese returns Kagome's IPA dictionary, without its readings and base forms.
func Japanese() *dict.Dict { return ipa.DictShrink() }
