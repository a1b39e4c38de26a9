package text

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"steradian.example/steradian/internal/input/bag"
)

// minHeadline is the fewest bytes that can stand as a headline when there is more to choose from.
const minHeadline = 20

// Each of these is tried only where a cheaper test has found its first or last character.
var (
	// repostPrefix is what comes before a reposted text or a reply: "RT @ann:", or "@ann @bo".
	repostPrefix = regexp.MustCompile(`^(?:["“.]?(?:[RM]T:? ?@\w+:?|RT:? |@\w+:? ) ?)+`)
	// headlineDebris is a link, even a cut one, or an emoji's code.
	headlineDebris = regexp.MustCompile(`(?i:https?:/|\bpic\.twitter\.com/|\bwww\.)[!-~]*…?|^ht(?:t|tps?:?)?(?:…|\.\.\.)$|` +
		`\B(?::[a-z][a-z0-9_+-]*:)+\B|<a?:\w+:\d+>`)
	// credit ends a post that passes on another's: "via @ann", or "(via @ann)".
	credit = regexp.MustCompile(`^(?i)\(?(?:via|vía|by|cc|h/t|rt):?$`)
	// fullWord ends a text whose next full stop is not that of an abbreviation.
	fullWord = regexp.MustCompile(`\pL\p{Ll}{3}$`)
)

// Headline returns a document's title or first line as an editor would print it: on one line, and
// without markup, links, a repost's prefix, trailing hashtags or the marks of truncation. The words
// are the writer's own, in at most [bag.MaxSnippet] bytes, and must be escaped for a page. Whole is
// false if they break off in mid-sentence.
func Headline(text string) (headline string, whole bool) {
	for line := range strings.Lines(cut(Plain(cut(text, 64<<10)), 8*bag.MaxSnippet)) {
		line, whole = cleanLine(line)
		// A line such as "BREAKING:" only introduces the next.
		if headline = strings.TrimSpace(headline + " " + line); len(headline) >= minHeadline || !isLeadIn(headline) {
			break
		}
	}
	if len(headline) > bag.MaxSnippet {
		headline, whole = wholeSentences(strings.TrimSuffix(shorten(headline), ellipsis))
	}
	headline = strings.TrimRight(headline, ":,; ")
	return headline, whole && headline != ""
}

func isLeadIn(line string) bool {
	return strings.HasSuffix(line, ":") || isASCII(line) && !strings.Contains(line, " ")
}

func cleanLine(line string) (clean string, whole bool) {
	line = strings.Join(strings.FieldsFunc(line, func(r rune) bool { return !shown(r) }), " ")
	if at := strings.Index(line, " RT @"); at >= 0 && len(line)-at > 2*minHeadline { // a remark on the post that follows
		line = line[at+1:]
	}
	reposted := repostPrefix.FindString(line)
	words := withoutTrailer(strings.Fields(line[len(reposted):]))
	for i, w := range words {
		if strings.ContainsAny(w, ":/") || strings.HasPrefix(w, "ht") || strings.Contains(w, "www.") {
			words[i] = strings.TrimSpace(headlineDebris.ReplaceAllString(w, " "))
		}
	}
	words = slices.DeleteFunc(words, func(w string) bool { return w == "" })
	if n := len(words); n > 2 && words[n-1][0] == '@' && credit.MatchString(words[n-2]) {
		words = words[:n-2]
	}
	words = withoutSiteName(withoutTrailingTags(words))
	for len(words) > 0 && !strings.ContainsFunc(words[0], isAlphanumeric) {
		words = words[1:]
	}
	for i, w := range words {
		if tag, ok := strings.CutPrefix(w, "#"); ok && tag != "" && !is(tag[0], digit) {
			words[i] = tag
		}
	}
	// The mark of a cut goes with the word that it may have cut in two.
	if n := len(words); n > 0 && isCut(words[n-1]) {
		if n == 1 || !isASCII(strings.TrimRight(words[n-1], ellipsis)) && len(words[n-1]) > maxLetters { // a script without spaces
			return wholeSentences(strings.TrimRight(strings.Join(words, " "), "."+ellipsis))
		}
		return wholeSentences(strings.Join(words[:n-1], " "))
	}
	if line = strings.Join(words, " "); strings.ContainsAny(reposted, `"“`) {
		line = strings.TrimRight(line, `"”`)
	}
	return line, true
}

func isCut(word string) bool {
	word = strings.TrimRight(word, "])")
	return strings.HasSuffix(word, ellipsis) || strings.HasSuffix(word, "...")
}

// withoutTrailer ends a post where its sentence does: at a link, or at a row of three hashtags.
func withoutTrailer(words []string) []string {
	length := 0
	for i, w := range words {
		row := i+2 < len(words) && w[0] == '#' && words[i+1][0] == '#' && words[i+2][0] == '#'
		if length > minHeadline && (row || strings.HasPrefix(w, "http://") || strings.HasPrefix(w, "https://")) && !isPreposition(words[i-1]) {
			return words[:i]
		}
		length += len(w) + 1
	}
	return words
}

// withoutSiteName drops the " | Daily Post" or " - Daily Post" that a page's title ends in. After a
// dash it must stand out by its capitals.
func withoutSiteName(words []string) []string {
	const longest, shortestTitle = 3, 4
	for n := len(words) - 2; n >= max(len(words)-1-longest, shortestTitle) && !startsSmall(words[n+1]); n-- {
		if words[n] == "|" || (words[n] == "-" || words[n] == "–") && slices.ContainsFunc(words[n-2:n], startsSmall) {
			return words[:n]
		}
	}
	return words
}

func startsSmall(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsLower(first)
}

// prepositions are the commonest words after which a hashtag or mention is part of the sentence.
var prepositions = strings.Fields("in at of on to for from near the a and with after en de del la el à au du le em no na di")

func isPreposition(word string) bool { return slices.Contains(prepositions, strings.ToLower(word)) }

// withoutTrailingTags drops the hashtags, mentions and signs that follow the last sentence.
func withoutTrailingTags(words []string) []string {
	for n := len(words); n > 0; n-- {
		last := words[n-1]
		tag := last[0] == '#' || last[0] == '@'
		inSentence := n > 1 && isPreposition(words[n-2])
		if tag && inSentence || !tag && (strings.ContainsFunc(last, isAlphanumeric) || isCut(last)) {
			return words[:n]
		}
	}
	return nil
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// wholeSentences drops the unfinished sentence at the end of a line, if enough comes before it.
func wholeSentences(line string) (sentences string, whole bool) {
	for at := len(line); at >= minHeadline; {
		mark, size := utf8.DecodeLastRuneInString(line[:at])
		ends := mark == '。' || mark == '！' || mark == '？'
		if at == len(line) || line[at] == ' ' { // a colon ends the title before a summary
			ends = ends || mark == '!' || mark == '?' || mark == ':' || mark == '.' && fullWord.MatchString(line[max(0, at-1-4*utf8.UTFMax):at-1])
		}
		if ends {
			return strings.TrimRight(line[:at], ": "), true
		}
		at -= size
	}
	return strings.TrimRight(line, ",;:- "), false
}
