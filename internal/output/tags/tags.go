// Package tags writes documents' topic mixtures in their public forms. There is one for every
// document, in two encodings, so they are written directly rather than by reflection; the result
// decodes as [schemas.Tags].
package tags

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/tinylib/msgp/msgp"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/model/topic"
	"steradian.example/steradian/internal/packed"
	"steradian.example/steradian/internal/stream/wire"
	"steradian.example/steradian/schemas"
)

// List is an epoch's mixtures under a model, which is nil before the first.
type List struct {
	Epoch    *bag.Epoch
	Model    *topic.Model
	Mixtures topic.Mixtures
	// Stories has each document's story or 0, unless it is empty.
	Stories []uint32
}

// Of tags an epoch.
func Of(e *bag.Epoch, m *topic.Model) List { return List{Epoch: e, Model: m, Mixtures: m.Tag(&e.Set)} }

func (l List) of(d int) ([]uint16, []float32) {
	if d >= l.Mixtures.Len() {
		return nil, nil
	}
	return l.Mixtures.Of(d)
}

func (l List) story(d int) uint32 {
	if d >= len(l.Stories) {
		return 0
	}
	return l.Stories[d]
}

// thousandths rounds a weight, so that both encodings carry the same number.
func thousandths(weight float32) int { return int(weight*1000 + 0.5) }

// AppendJSON appends documents from up to to as a [schemas.Tags].
func (l List) AppendJSON(b []byte, id string, version uint64, from, to int) []byte {
	b = strconv.AppendInt(append(b, `{"schema":`...), schemas.Schema, 10)
	if id != "" {
		b = appendQuoted(append(b, `,"id":`...), id)
	}
	b = strconv.AppendUint(append(b, `,"version":`...), version, 10)
	b = append(b, `,"tags":[`...)
	for d := from; d < to; d++ {
		if d > from {
			b = append(b, ',')
		}
		b = l.AppendTag(b, d)
	}
	return append(b, "]}"...)
}

// AppendTag appends document d as a [schemas.Tag] in JSON.
func (l List) AppendTag(b []byte, d int) []byte {
	b = appendQuoted(append(b, `{"id":`...), l.Epoch.ID(d))
	b = append(b, `,"topics":[`...)
	rows, weights := l.of(d)
	for i, row := range rows {
		if i > 0 {
			b = append(b, ',')
		}
		b = strconv.AppendInt(append(b, `{"id":`...), int64(l.Model.Topics[row].ID), 10)
		t := thousandths(weights[i])
		b = append(append(b, `,"weight":`...), byte('0'+t/1000), '.', byte('0'+t/100%10), byte('0'+t/10%10), byte('0'+t%10), '}')
	}
	b = append(b, ']')
	if story := l.story(d); story != 0 {
		b = strconv.AppendUint(append(b, `,"story":`...), uint64(story), 10)
	}
	if seconds := l.Epoch.Times[d]; seconds != 0 {
		b = append(bag.Time(seconds).AppendFormat(append(b, `,"time":"`...), time.RFC3339), '"')
	}
	if source := l.Epoch.Sources.At(d); source != "" {
		b = appendQuoted(append(b, `,"source":`...), source)
	}
	return append(b, '}')
}

func appendQuoted(b []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(s) // a string always encodes
			return append(b, quoted...)
		}
	}
	return append(append(append(b, '"'), s...), '"')
}

// AppendMsgpack appends documents from up to to as a [schemas.Tags].
func (l List) AppendMsgpack(b []byte, id string, version uint64, from, to int) []byte {
	b = append(append(b, "\x84\xa6schema"...), schemas.Schema)
	b = msgp.AppendString(append(b, "\xa2id"...), id)
	b = msgp.AppendUint64(append(b, "\xa7version"...), version)
	b = msgp.AppendArrayHeader(append(b, "\xa4tags"...), uint32(to-from))
	for d := from; d < to; d++ {
		rows, weights := l.of(d)
		fields := len(b) // where the map says how many it has
		b = msgp.AppendString(append(b, "\x82\xa2id"...), l.Epoch.ID(d))
		b = msgp.AppendArrayHeader(append(b, "\xa6topics"...), uint32(len(rows)))
		for i, row := range rows {
			b = msgp.AppendUint(append(b, "\x82\xa2id"...), uint(l.Model.Topics[row].ID))
			b = msgp.AppendFloat32(append(b, "\xa6weight"...), float32(thousandths(weights[i]))/1000)
		}
		if story := l.story(d); story != 0 {
			b = msgp.AppendUint32(append(b, "\xa5story"...), story)
			b[fields]++
		}
		if seconds := l.Epoch.Times[d]; seconds != 0 {
			b = msgp.AppendTimeExt(append(b, "\xa4time"...), bag.Time(seconds))
			b[fields]++
		}
		if source := l.Epoch.Sources.At(d); source != "" {
			b = msgp.AppendString(append(b, "\xa6source"...), source)
			b[fields]++
		}
	}
	return b
}

// Assignments is the list in the form that search takes, given the model's version and fusion's verdict.
func (l List) Assignments(version uint64, v *wire.Verdict, prints []uint64) *wire.Assignments {
	a := &wire.Assignments{
		After: v.After, Last: v.Last, First: v.First, Fates: v.Fates, Prints: prints,
		Stories: v.Stories, LatePositions: v.LatePositions, LateStories: v.LateStories,
	}
	if l.Model == nil || len(l.Model.Topics) == 0 || l.Mixtures.Len() == 0 {
		return a
	}
	a.Version, a.Ends = version, make([]uint32, l.Epoch.Len())
	for d := range a.Ends {
		rows, weights := l.of(d)
		for i, row := range rows {
			a.Topics.Push(uint32(l.Model.Topics[row].ID))
			a.Thousandths.Push(uint16(thousandths(weights[i])))
		}
		a.Ends[d] = uint32(len(a.Topics))
	}
	return a
}

// Volumes returns the topics' ids and the documents that each has in the epoch, of those from the hour
// before the stream's clock. A copy counts, and a resend doesn't.
func (l List) Volumes() (ids packed.Slice[int64], volumes packed.Slice[float32]) {
	if l.Model == nil {
		return nil, nil
	}
	for _, t := range l.Model.Topics {
		ids, volumes = append(ids, int64(t.ID)), append(volumes, 0)
	}
	for d, fate := range l.Epoch.Fates {
		if rows, weights := l.of(d); (fate == bag.Counted || fate == bag.Copy) && l.Epoch.Clock-l.Epoch.Times[d] < 3600 {
			for i, row := range rows {
				volumes[row] += weights[i]
			}
		}
	}
	return ids, volumes
}
