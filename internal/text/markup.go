package text

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// plain returns text without HTML tags and entities. Feeds often escape their HTML once more, so
// a second round follows if the first uncovers an end tag or an entity.
func plain(text string) string {
	for range 2 {
		if hasTag(text) {
			text = stripTags(text)
		}
		if strings.IndexByte(text, '&') < 0 {
			break
		}
		text = html.UnescapeString(text)
		if !strings.Contains(text, "</") && strings.IndexByte(text, ';') < 0 {
			break
		}
	}
	return text
}

// hasTag reports whether text may hold HTML, which most text with a "<" does not.
func hasTag(text string) bool {
	for {
		at := strings.IndexByte(text, '<')
		if at < 0 || at+1 == len(text) {
			return false
		}
		text = text[at+1:]
		name := text[:forward(text, 0, alnum)]
		if text[0] == '/' || text[0] == '!' || text[0] == '?' || atom.Lookup([]byte(strings.ToLower(name))) != 0 {
			return true
		}
	}
}

// stripTags removes tags, comments, scripts and styles. A browser would also hide "<SRD>" and all
// from "x<y" to the next ">"; here whatever is not evidently markup stays.
func stripTags(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	z := html.NewTokenizer(strings.NewReader(text))
	z.AllowCDATA(true)
	// hidden is the script or style that has just begun.
	hidden := false
	for read := 0; ; {
		kind := z.Next()
		raw := text[read : read+len(z.Raw())]
		read += len(raw)
		switch kind {
		case html.ErrorToken:
			if !strings.Contains(raw, `="`) { // else it is a tag that was cut short
				out.WriteString(raw)
			}
			return out.String()
		case html.TextToken:
			if inner, ok := strings.CutPrefix(raw, "<![CDATA["); ok {
				raw = strings.TrimSuffix(inner, "]]>")
			}
			if !hidden || read == len(text) { // without its end tag it was only mentioned
				out.WriteString(raw)
			}
		case html.CommentToken:
			if !strings.HasSuffix(raw, "-->") && !strings.HasSuffix(raw, "?>") && !strings.HasSuffix(raw, "]>") {
				out.WriteString(raw)
			}
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			name, _ := z.TagName()
			tag := atom.Lookup(name)
			hidden = kind == html.StartTagToken && (tag == atom.Script || tag == atom.Style)
			if !hidden {
				z.NextIsNotRawText()
			}
			if !isMarkup(raw, name, tag != 0) {
				out.WriteString(raw)
			} else if !inline(tag) {
				out.WriteByte(' ')
			}
		}
	}
}

// isMarkup reports whether what parses as a tag was meant as one.
func isMarkup(raw string, name []byte, known bool) bool {
	inside := strings.Trim(raw, "</> \t\r\n")
	if len(inside) <= len(name) { // <p>, </item>, <o:p>
		return known || raw[1] == '/' || strings.HasSuffix(raw, "/>") || bytes.Contains(name, []byte(":")) && !bytes.ContainsAny(name, "/@")
	}
	// Prose does not give its first few words a value.
	before, value, found := strings.Cut(inside, "=")
	words := strings.Fields(before)
	if !found {
		return known && len(words) == 2 && atom.Lookup([]byte(words[1])) != 0 // <video controls>
	}
	quoted := strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'")
	return quoted && len(words) <= 6 || known && len(words) == 2
}

// inline reports whether a tag may stand inside a word, as in Mastodon's links and hashtags.
func inline(tag atom.Atom) bool {
	switch tag {
	case atom.A, atom.Span, atom.B, atom.I, atom.U, atom.Em, atom.Strong, atom.Mark, atom.Font, atom.Wbr:
		return true
	}
	return false
}
