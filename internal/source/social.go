package source

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// post reads a service's post, deletion or other event, and reports whether the object was one.
// An event that is no post gives an empty record. A repost gets the whole text of its original,
// which makes it a copy.
func (d *decoder) post(o object, page *tweetPage) (r record, known bool) {
	for _, m := range o {
		switch m.key {
		case "time_us":
			if o.has("did") {
				return d.blueskyEvent(d.text(o.get("did")), o.get("commit"), m.value), true
			}
		case "$type":
			if event := o.get("payload"); m.value == `"message"` && isObject(event) {
				return d.blueskyEvent(d.at(event, "did"), event, d.at(event, "time")), true
			} else if m.value == `"error"` {
				return r, true
			}
		case "record":
			if strings.HasPrefix(o.get("uri"), `"at://`) {
				return d.blueskyPost(d.text(o.get("uri")), m.value, d.at(o.get("author"), "handle")), true
			}
		case "account":
			if isObject(m.value) && o.has("content") && gjson.Get(m.value, "acct").Exists() {
				return d.toot(o), true
			}
		case "retweet_count", "id_str", "retweeted_status", "extended_tweet":
			if o.hasText() && (isObject(o.get("user")) || isObject(o.get("entities")) || isObject(m.value)) {
				return d.tweetV1(o), true
			}
		case "edit_history_tweet_ids", "referenced_tweets", "note_tweet", "reply_settings", "public_metrics":
			if o.hasText() {
				return d.tweetV2(o, page), true
			}
		case "delete":
			if id := d.at(m.value, "status.id_str", "status.id"); id != "" && len(o) == 1 {
				return d.deletion(twitter, id), true
			}
		case "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends", "errors", "meta":
			if len(o) == 1 || len(o) == 2 && o.has("__twarc") || m.key == "errors" && isArray(m.value) && !o.has("data") && !o.hasText() {
				return r, true
			}
		case "connection_issue", "disconnect_type":
			return r, true
		case "event":
			if o.has("payload") && m.value == `"delete"` {
				return d.deletion(mastodon, d.text(o.get("payload"))), true
			} else if o.has("stream") && !isUpdate(o) {
				return r, true
			}
		}
	}
	if page != nil && o.hasText() {
		return d.tweetV2(o, page), true
	}
	return r, false
}

// The sources of the services' posts. A deletion has the source and id of the post it withdraws.
const (
	twitter  = "twitter"
	mastodon = "mastodon"
	bluesky  = "bluesky"
)

func (o object) hasText() bool { return isString(o.get("text")) || isString(o.get("full_text")) }

// hasProse reports whether the object has a text of its own, under any of the usual names.
func (o object) hasProse() bool {
	return slices.ContainsFunc(o, func(m member) bool {
		role, rank := roleOf(m.key)
		return role == roleText && rank > 2 && isString(m.value)
	})
}

func (d *decoder) deletion(source, id string) record {
	d.doc.Deleted = true
	return record{roleSource: source, roleID: id}
}

// envelope reads the posts that a service has wrapped in the object, and reports whether it had any.
func (d *decoder) envelope(o object) bool {
	for _, m := range o {
		switch m.key {
		case "data":
			if o.hasProse() || !isObject(m.value) && !isArray(m.value) {
				continue
			}
			var page *tweetPage
			if o.has("includes") || o.has("matching_rules") || gjson.Get(o.get("meta"), "newest_id").Exists() {
				page = d.newTweetPage(o.get("includes"))
			}
			if isObject(m.value) {
				d.value(m.value, page)
				return true
			} else if page != nil {
				d.list(m.value, page)
				return true
			}
		case "version":
			if isJSONFeed(o) {
				d.jsonFeed(o)
				return true
			}
		case "tweet", "post": // Twitter's archives, and Bluesky's feeds
			if isObject(m.value) && !o.hasProse() {
				d.value(m.value, nil)
				return true
			}
		case "payload": // Mastodon's stream sends a status as JSON inside a string
			if status := strings.Clone(d.text(m.value)); isUpdate(o) && isObject(status) && !strings.Contains(status, `"payload"`) {
				d.value(status, nil)
				return true
			}
		}
	}
	return false
}

func isUpdate(o object) bool {
	return o.get("event") == `"update"` || o.get("event") == `"status.update"`
}

func firstOf(texts ...string) string {
	for _, text := range texts {
		if text != "" {
			return text
		}
	}
	return ""
}

func (d *decoder) tweet(o object, text, name, userID string) record {
	id := firstOf(d.text(o.get("id_str")), d.text(o.get("id")))
	r := record{
		roleID: id, roleText: text, roleSource: twitter, roleAuthor: firstOf(name, userID),
		roleTime: d.text(o.get("created_at")), roleLanguage: d.text(o.get("lang")),
	}
	if id != "" {
		r[roleURL] = d.join("https://x.com/", firstOf(name, "i"), "/status/", id)
	}
	return r
}

func (d *decoder) tweetV1(o object) record {
	text := firstOf(
		d.at(o.get("retweeted_status"), "extended_tweet.full_text", "full_text", "text"),
		d.at(o.get("extended_tweet"), "full_text"), d.text(o.get("full_text")), d.text(o.get("text")))
	user := o.get("user")
	if name := d.at(user, "screen_name"); name != "" {
		return d.tweet(o, text, name, "")
	}
	return d.tweet(o, text, "", d.at(user, "id_str", "id"))
}

// A tweetPage holds the users and tweets that a response of Twitter's API v2 refers to by id.
type tweetPage struct {
	names map[string]string
	texts map[string]string
	spare int // bytes of originals that retweets may still take, lest a small page expand without end
}

func (d *decoder) newTweetPage(includes string) *tweetPage {
	page := &tweetPage{names: map[string]string{}, texts: map[string]string{}, spare: 8<<20 + 16*len(includes)}
	for user := range gjson.Get(includes, "users").Values() {
		page.names[strings.Clone(d.at(user.Raw, "id"))] = strings.Clone(d.at(user.Raw, "username"))
	}
	for tweet := range gjson.Get(includes, "tweets").Values() {
		page.texts[strings.Clone(d.at(tweet.Raw, "id"))] = strings.Clone(d.at(tweet.Raw, "note_tweet.text", "text"))
	}
	return page
}

// tweetV2 reads a tweet whose author and original are in the page or, as twarc flattens it, in itself.
func (d *decoder) tweetV2(o object, page *tweetPage) record {
	retweeted := gjson.Get(o.get("referenced_tweets"), `#(type=="retweeted")`).Raw
	original := d.at(retweeted, "note_tweet.text", "text")
	userID, name := d.text(o.get("author_id")), d.at(o.get("author"), "username")
	if page != nil {
		name = firstOf(name, page.names[userID])
		if text := page.texts[d.at(retweeted, "id")]; retweeted != "" && text != "" && len(text) <= page.spare {
			original, page.spare = text, page.spare-len(text)
		}
	}
	return d.tweet(o, firstOf(original, d.at(o.get("note_tweet"), "text"), d.text(o.get("text"))), name, userID)
}

// toot reads a Mastodon status. Its content is HTML, after any content warning.
func (d *decoder) toot(o object) record {
	field := func(key string) string { return firstOf(d.at(o.get("reblog"), key), d.text(o.get(key))) }
	return record{
		roleID: d.text(o.get("id")), roleText: d.paragraphs(field("spoiler_text"), field("content")),
		roleSource: mastodon, roleURL: firstOf(field("url"), field("uri")), roleAuthor: d.at(o.get("account"), "acct"),
		roleTime: d.text(o.get("created_at")), roleLanguage: field("language"),
	}
}

// BlueskyPosts is the collection of records that are posts.
const BlueskyPosts = "app.bsky.feed.post"

// blueskyEvent reads an event of Bluesky's Jetstream, whose second version has the commit's
// fields in the event itself. A post's id is its at:// address.
func (d *decoder) blueskyEvent(did, commit, seen string) record {
	if d.at(commit, "collection") != BlueskyPosts {
		return record{}
	}
	uri := d.join("at://", did, "/"+BlueskyPosts+"/", d.at(commit, "rkey"))
	if d.at(commit, "operation") == "delete" {
		return d.deletion(bluesky, uri)
	}
	r := d.blueskyPost(uri, gjson.Get(commit, "record").Raw, did)
	r[roleTime] = firstOf(r[roleTime], seen)
	return r
}

func (d *decoder) blueskyPost(uri, post, author string) record {
	did, key, _ := strings.Cut(strings.TrimPrefix(uri, "at://"), "/"+BlueskyPosts+"/")
	return record{
		roleID: uri, roleText: d.at(post, "text"), roleSource: bluesky, roleAuthor: firstOf(author, did),
		roleURL:  d.join("https://bsky.app/profile/", did, "/post/", key),
		roleTime: d.at(post, "createdAt"), roleLanguage: d.at(post, "langs.0"),
	}
}
