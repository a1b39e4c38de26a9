package schemas

import (
	"encoding/binary"
	"math"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// AppendBatchHeader appends the start of a msgpack [Batch] of n documents, which n calls of
// [AppendDocument] complete. Its length doesn't depend on n, so a publisher can begin with 0 and
// set the count last, with AppendBatchHeader(batch[:0], n).
func AppendBatchHeader(b []byte, n uint32) []byte {
	b = append(b, msgpcode.FixedMapLow|2)
	b = append(appendString(b, "schema"), Schema)
	b = append(appendString(b, "documents"), msgpcode.Array32)
	return binary.BigEndian.AppendUint32(b, n)
}

// AppendDocument appends a document as msgpack, leaving out the optional fields that are unset.
// It decodes to what [Marshal] would send, but takes no reflection and no allocation.
func AppendDocument(b []byte, doc *Document) []byte {
	start := len(b)
	b = append(b, msgpcode.FixedMapLow)
	// field counts one more entry in the map's first byte, which has room for fifteen.
	field := func(name string) []byte {
		b[start]++
		return append(append(b, msgpcode.FixedStrLow|byte(len(name))), name...)
	}
	if doc.ID != "" {
		b = appendString(field("id"), doc.ID)
	}
	b = appendString(field("text"), doc.Text)
	if doc.Source != "" {
		b = appendString(field("source"), doc.Source)
	}
	if doc.URL != "" {
		b = appendString(field("url"), doc.URL)
	}
	if doc.Author != "" {
		b = appendString(field("author"), doc.Author)
	}
	if doc.Language != "" {
		b = appendString(field("language"), doc.Language)
	}
	if !doc.Time.IsZero() {
		b = append(field("time"), msgpcode.Ext8, 12, 0xff) // the 96-bit form of extension -1
		b = binary.BigEndian.AppendUint32(b, uint32(doc.Time.Nanosecond()))
		b = binary.BigEndian.AppendUint64(b, uint64(doc.Time.Unix()))
	}
	if doc.Tokens {
		b = append(field("tokens"), msgpcode.True)
	}
	if doc.Deleted {
		b = append(field("deleted"), msgpcode.True)
	}
	if doc.Key != 0 {
		b = binary.BigEndian.AppendUint64(append(field("key"), msgpcode.Uint64), doc.Key)
	}
	return b
}

func appendString(b []byte, s string) []byte {
	switch n := len(s); {
	case n <= int(msgpcode.FixedStrMask):
		b = append(b, msgpcode.FixedStrLow|byte(n))
	case n <= math.MaxUint8:
		b = append(b, msgpcode.Str8, byte(n))
	case n <= math.MaxUint16:
		b = binary.BigEndian.AppendUint16(append(b, msgpcode.Str16), uint16(n))
	default:
		b = binary.BigEndian.AppendUint32(append(b, msgpcode.Str32), uint32(n))
	}
	return append(b, s...)
}
