package text

import (
	"slices"
	"strings"
	"testing"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/input/text/dictionary"
	"steradian.example/steradian/schemas"
)

// split returns a document's distinct words, in order of first use.
func split(s *Splitter, doc schemas.Document) []string {
	var b bag.Builder
	s.Split(&doc, &b)
	b.End()
	set := b.Take()
	words := make([]string, set.Spellings.Len())
	for w := range words {
		words[w] = set.Spellings.At(w)
	}
	return words
}

// examples are pairs of a text and its words.
type examples [][2]string

func (e examples) check(t *testing.T, o Options, like schemas.Document) {
	t.Helper()
	s := NewSplitter(o)
	for _, example := range e {
		like.Text = example[0]
		if got := strings.Join(split(s, like), " "); got != example[1] {
			t.Errorf("%q\n got: %s\nwant: %s", example[0], got, example[1])
		}
	}
}

var sections = map[string]examples{
	"normal forms": {
		{"Café CAFE\u0301 ｃａｆé", "café"},
		{"Straße STRASSE ﬂood 𝐅𝐥𝐨𝐨𝐝", "strasse flood"},
		{"ΣΕΙΣΜΟΣ σεισμός İZMİR izmir", "σεισμος izmir"},
		{"earth\u00adquake river\u00a0bank Widget™", "earthquake river bank widget"},
		{"زِلْزَال زلـــزال भूकंप", "زلزال भूकंप"},
		{"storm🌧️warning ❤️ 1️⃣ bad\xffbytes\x00here", "storm warning bad bytes"},
	},
	"markup": {
		{`<p class="lead">River<br/>floods</p><script>var hidden</script><style>p{color:red}</style>`, "river floods"},
		{`<!DOCTYPE html><!-- a > note --><title>Harbour</title><img src=x.png alt="boat">news`, "harbour news"},
		{`<a href="https://example.org/t">#<span>flood</span></a> <a href="/u">@<span>user17</span></a>`, "#flood"},
		{`<a href="/x"><span>https://</span><span>example.org/lo</span><span>ng</span></a> read`, "read"},
		{"fish &amp; chips &lt;3 caf&eacute; &#x66;lood &amp;quot;rain&amp;quot;", "fish chips café flood rain"},
		{"&lt;p&gt;escaped &lt;strong&gt;twice&lt;/strong&gt;&lt;/p&gt;", "escaped twice"},
		{"<![CDATA[wrapped text]]> <o:p>office</o:p> <item>entry</item>", "wrapped text office entry"},
		{`<video controls data-id="7">clip</video><my-card size="2"/><BR>end`, "clip end"},
		{`cut short <a href="https://example.org/pa`, "cut short"},
	},
	"not markup": {
		{"price a < b means cheap > dear", "price means cheap dear"},
		{"Oil firm <SRD> raises dividend", "oil firm srd raises dividend"},
		{"supply<a fair demand, prices>costs", "supply fair demand prices costs"},
		{`loop while a<b then set name="rain" until done`, "loop set name rain done"},
		{"count <b grows forever", "count grows forever"},
		{"the <script> element runs code", "element runs code"},
		{"the <title> element holds <b>text</b>", "element holds text"},
	},
	"addresses": {
		{"read https://example.org/a_b?c=d#e today", "read today"},
		{"floodhttp://t.co/AbC (HTTPS://EXAMPLE.ORG/X) ftp://example.org/pub", "flood"},
		{"cut http://t.c… http:/… http:… https… htt… ht…", "cut"},
		{"www.example.xyz pic.example.com/AbC bit.ly/xyz Example.com example.co.uk example.de", ""},
		{"https://example.org/wiki/Река river", "river"},
		{"match ended.It rained.News follows and/or slash/word", "match ended rained news follows slash word"},
		{"RT @user17: .@user_18 thanks,@user19 @user20@example.social @usér21's", "thanks"},
		{"write first.last+tag@mail.example.org <1993Apr5.1234$x@host.example> mailto:a@example.org", "write"},
		{"tea @ noon", "tea noon"},
	},
	"numbers and junk": {
		{"12 3.5 1,000 10km 5th 9:30pm $40 ٣٤ 2024-01-02 #1", ""},
		{"H7N9 covid-19 mp3 5G 3D", "h7n9 covid mp3 5g 3d"},
		{"serial a3f9c2e17b x1234567 " + strings.Repeat("long", 11), "serial"},
		{`data M9F]O(&)A<B!B87H@<75U>"!C;W)G92!G<F%U;'0 UmFpbiBvbiB0aGUgcm9vZiB0b25pZ2h0Lg==`, "data"},
		{"state-of-the-art-in-a-box", "state art box"},
	},
	"debris": {
		{"shipped :white_check_mark: today:tada: :+1::skin-tone-2: :fire::fire:", "shipped today"},
		{"<@U01AB> <#C024|general> <!channel> <:party:123> <a:wave:45> read <https://example.org|storm report>", "read storm report"},
		{"std::vector::size ratio:width:height", "std vector size ratio width height"},
		{"storm closes harbour and sta… [+1234 chars]", "storm closes harbour"},
		{`<p>Storm closes harbour [&#8230;] <a href="/1">Continue reading &rarr;</a></p>`, "storm closes harbour"},
		{"Pupils Read More", "pupils read"},
		{"Storm warning\n[removed]", "storm warning"},
	},
	"tags": {
		{"#Flood flood #the #año #Flood_2024 #2024vote #a#rain", "#flood flood #the #año #flood_2024 #2024vote rain"},
		{"$AAPL up, US$5 and page#anchor", "$aapl page anchor"},
		{"#PrayForTheCityAndAllOfUs", "#prayforthecityandallofus"},
	},
	"apostrophes and initials": {
		{"I don't think they’ll like the mayor's 'plan', y'all", "mayor plan"},
		{"six o'clock", "six o'clock"},
		{"L'eau de l’océan qu'il boit", "eau océan boit"},
		{"Il crollo dell'edificio quest'anno", "crollo edificio anno"},
		{"Ankara'da bir deprem ve sel", "ankara deprem sel"},
		{"The U.S. and U.K, e.g. R&D at S&amp;P", "u.s. u.k. r&d s&p"},
	},
	"stop words": {
		{"RT via amp: the fire will reach a computer system at home", "fire reach computer system home"},
		{"Soldiers die in war", "soldiers die war"},
		{"Son admits sin, man in hat says", "son admits sin man hat"},
		{"Los Angeles door ban", "los angeles door ban"},
		{"Die Stadt war nach dem Sturm ohne Strom", "stadt sturm strom"},
		{"Son miles sin luz en el estado", "miles luz estado"},
		{"Le but de la réforme est l'or", "but réforme or"},
		{"O incêndio não é perto da cidade", "incêndio perto cidade"},
		{"Жизнь в городе после пожара", "жизнь городе пожара"},
		{"Baha na sa mga kalsada, stay with the family", "baha kalsada stay family"},
		{"The minister spoke of the war and of the cost: это правда", "minister spoke war cost правда"},
	},
	"scripts without spaces": {
		{"我们的大学今天发布了招生计划", "大学 今天 发布 招生 计划"},
		{"我們的經濟與颱風", "經濟 颱風"},
		{"新款iPhone手机http://example.org/a价格 @用户", "新款 iphone 手机 价格"},
		{"東京で大きな地震がありました。ｶﾒﾗとAndroidの写真", "東京 地震 カメラ android 写真"},
		{"서울에서 지진이 발생 그리고 KTX는 3일에 중단 ㅋㅋ", "서울 지진 발생 ktx 중단"},
		{"서울지진피해복구작업", "서울 울지 지진 진피 피해 해복 복구 구작 작업"},
		{"น้ำท่วมไทยnews", "น้ำท่ ท่ว วม มไท ไทย news"},
	},
}

func TestSplit(t *testing.T) {
	for name, e := range sections {
		t.Run(name, func(t *testing.T) { e.check(t, Options{}, schemas.Document{}) })
	}
}

func TestLanguageTag(t *testing.T) {
	examples{{"Die Mauer war hoch", "mauer hoch"}}.check(t, Options{}, schemas.Document{Language: "DE-at"})
	examples{{"株式会社", "株式会社"}}.check(t, Options{}, schemas.Document{Language: "ja"})
	examples{{"the war", "war"}}.check(t, Options{}, schemas.Document{Language: "und"})
	// Posts are often tagged with the language of their writer's settings.
	examples{{"El río se desborda por la lluvia", "río desborda lluvia"}}.check(t, Options{}, schemas.Document{Language: "en"})
}

func TestOwnStopWords(t *testing.T) {
	o := Options{StopWords: []string{"Flood", " STRASSE ", "covid-19", "地震"}}
	examples{
		{"FLOOD #flood floods Straße COVID-19", "floods"},
		{"東京の地震", "東京"},
	}.check(t, o, schemas.Document{})
	examples{{"Flood flood covid covid-19", "covid"}}.check(t, o, schemas.Document{Tokens: true})
}

func TestTokensAreTakenAsTheyAre(t *testing.T) {
	examples{
		{" The  the\t<b>\n12 a @x http://y ｃａｆé ", "The the <b> 12 a @x http://y ｃａｆé"},
		{"short " + strings.Repeat("x", maxTokenBytes+1), "short"},
		{"", ""},
	}.check(t, Options{}, schemas.Document{Tokens: true})
}

func TestWeights(t *testing.T) {
	for _, c := range []struct {
		doc  schemas.Document
		want []uint32
	}{
		{schemas.Document{Text: "rain wind wind #flood" + strings.Repeat(" snow", 100)}, []uint32{1, 1, 2, 10}},
		{schemas.Document{Text: "the #flood"}, []uint32{1}},
		{schemas.Document{Text: "#flood snow snow snow snow", Tokens: true}, []uint32{1, 4}},
	} {
		var b bag.Builder
		NewSplitter(Options{}).Split(&c.doc, &b)
		b.End()
		if got := b.Take().Counts; !slices.Equal(got, c.want) {
			t.Errorf("%.30q has counts %v, want %v", c.doc.Text, got, c.want)
		}
	}
}

func TestWords(t *testing.T) {
	got := NewSplitter(Options{StopWords: []string{"york"}}).Words("The New York's #Flood, l'eau 12 台风")
	if want := []string{"the", "new", "york", "#flood", "eau", "台风"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryLanguageHasStopWords(t *testing.T) {
	var listed languages
	for _, set := range loadStopLists().sets {
		listed |= set
	}
	for i, language := range catalogue {
		if listed&^marks&(1<<i) == 0 {
			t.Errorf("%s has none", language)
		}
	}
	for tag, want := range map[string]languages{"en": english, "ja": japanese, "zh-Hant": chinese, "ko": korean} {
		if tagged(tag) != want {
			t.Errorf("%s is out of place in the catalogue", tag)
		}
	}
}

// Each sentence is written as the language's own speakers type it, and has one word that is not a
// stop word.
func TestStopListsAgreeWithFolding(t *testing.T) {
	sentences := map[string]string{
		"en": "It isn’t THE flood", "ja": "これはその洪水です", "zh": "我們已經沒有這個洪水", "ko": "그리고 우리 홍수",
		"es": "Él también está en la inundación", "pt": "Não é só a inundação", "fr": "Où était l’inondation à nous", "de": "Daß es über FÜR Flut",
		"it": "Perché è più dell’alluvione", "id": "Yang dan di banjir", "tl": "Ang mga baha", "tr": "BAZI İÇİN Çünkü NASIL değil sel",
		"nl": "Het is een overstroming", "pl": "Że się już był powódź", "vi": "Và của NHỮNG lụt", "sv": "Är på för översvämning",
		"da": "Også på når oversvømmelse", "no": "Også på være flom", "fi": "Että hän tämä tulva", "ca": "Però això és l'aiguat",
		"ro": "Și deși niște toți în şi inundație", "cs": "Že již který povodeň", "hu": "És még már árvíz", "gl": "Máis tamén unha enchente",
		"eu": "Eta ere hau uholdea", "ga": "Agus sé faoi tuile", "ru": "Её ещё еще ЭТО потоп", "uk": "Її ще і є повінь",
		"bg": "Това ще бъде наводнение", "ar": "إلى أن في الذي هذا فيضان", "fa": "این یک را که برای اين يك كه می\u200cشود آن سیل",
		"ckb": "لە بۆ کە لافاو", "ur": "یہ کے لیے میں ہے سیلاب", "he": "של את זה שיטפון", "hi": "यह के लिए में है काफ़ी बाढ़",
		"el": "ΤΗΣ είναι στην όπως πλημμύρα", "hy": "Եւ և է որ ջրհեղեղ",
	}
	s, lists := NewSplitter(Options{}), dictionary.StopWords()
	for _, language := range catalogue {
		for _, tag := range []string{language, ""} {
			if words := split(s, schemas.Document{Text: sentences[language], Language: tag}); len(words) != 1 {
				t.Errorf("%s, tagged %q, leaves %q", language, tag, words)
			}
		}
		for _, w := range lists.Stop[language] {
			// A phrase can't be a stop word, and the scripts without spaces are cut by a dictionary.
			spelled := s.Words(w)
			if len(spelled) != 1 || tagged(language)&(japanese|chinese|korean) != 0 || strings.Contains(contentWords, persianLetters.Replace(w)) ||
				string(fold(nil, normalise(nil, w))) != spelled[0] {
				continue
			}
			if words := split(s, schemas.Document{Text: w, Language: language}); len(words) > 0 {
				t.Errorf("%s lists %q, and keeps it", language, w)
			}
		}
	}
}

func TestSpellingsThatDependOnTheLanguage(t *testing.T) {
	examples{
		{"IŞIK Işık ışık", "ışık"},
		{"Irak ve İran için ILIK bir hava", "ırak iran ılık hava"},
		{"Iraq and Iran told Erdoğan in Iaşi", "iraq iran told erdoğan iaşi"},
		{"بازيكن را با بازیکن", "بازیکن"},
		{"كتاب را با تيم", "کتاب تیم"},
		{"الكتاب في المدينة التي المدینة", "الكتاب المدينة"},
	}.check(t, Options{}, schemas.Document{})
	// These are spelled as an earlier release stored them.
	examples{
		{"Irak ve İran için IŞIK", "iran"},
		{"بازیکن را با مربی", "مربی"},
	}.check(t, Options{StopWords: []string{"irak", "IŞIK", "بازيكن"}}, schemas.Document{})
	if Stem("بازيكن") != Stem("بازیکن") || Stem("ırak") != Stem("irak") {
		t.Error("a search would tell spellings apart")
	}
}

func TestTraditionalCharactersComeInPairs(t *testing.T) {
	forms := simplifiedOf()
	for traditional, simplified := range forms {
		if _, again := forms[simplified]; again {
			t.Errorf("%c gives %c, which is traditional too", traditional, simplified)
		}
	}
}

func TestRepliesLoseTheirAttributions(t *testing.T) {
	examples{
		{"Re: ferries\n\nIn article <1@example.org> ann@example.org (Ann Lee) writes:\n>storm\nharbour", "ferries storm harbour"},
		{"ferries\r\nOn Monday, Ann Lee <ann@example.org>\r\nwrote:\r\n> bo@example.org (Bo Berg) writes: \r\n>> storm", "ferries storm"},
		{"The mayor wrote:\nferries stay", "mayor ferries stay"},
		{"Mayor @user17 wrote:\nferries stay", "mayor ferries stay"},
	}.check(t, Options{}, schemas.Document{})
}

func TestColourCodesAreNotPartOfWords(t *testing.T) {
	examples{{"\x1b[1;32mFerries stay\x1b[0m \x1b[harbour \x1b", "ferries stay harbour"}}.check(t, Options{}, schemas.Document{})
}

func BenchmarkPost(b *testing.B) {
	posts := []string{
		"RT @user17: River levels are still rising near the old bridge, stay safe #flood https://example.org/a1B2",
		"Can't believe it's already Friday… new album out at 9 &amp; the tour starts in May!",
		"El aeropuerto sigue cerrado por la tormenta de esta mañana",
	}
	s := NewSplitter(Options{})
	var bags bag.Builder
	var doc schemas.Document
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		doc.Text = posts[i%len(posts)]
		s.Split(&doc, &bags)
		bags.End()
		Snippet(doc.Text)
		if i%4096 == 0 {
			bags.Take()
		}
	}
}
