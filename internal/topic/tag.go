package topic

import (
	"slices"

	"steradian.example/steradian/internal/bag"
	"steradian.example/steradian/internal/kernel"
	"steradian.example/steradian/internal/parallel"
	"steradian.example/steradian/internal/sparse"
)

const (
	// minShare is the least part of a document that is reported, unless it is the largest.
	minShare = 0.02
	// A short document settles in fewer sweeps than a long one.
	shortSweeps, longSweeps, longDocument = 4, 6, 24
	// stepWords is how many words are refined against one state of the mixture. Taking up each
	// step's result at once settles a long document in half the sweeps.
	stepWords = 16
	// tagBatch is how many documents make one task.
	tagBatch = 256
)

// Mixtures holds the topics of each of a list of documents.
type Mixtures struct{ shares sparse.Matrix[float32] }

// Len is the number of documents.
func (x Mixtures) Len() int { return x.shares.Len() }

// Of returns document d's topics, as places in [Model.Topics], and their weights, largest first.
// Tiny shares are left out. A document without a known word has none.
func (x Mixtures) Of(d int) (rows []uint16, weights []float32) {
	if d >= x.Len() {
		return nil, nil
	}
	return x.shares.Row(d)
}

// Tag finds each bag's mixture, which depends on that bag and the model alone. A nil model, like
// one without topics, gives empty mixtures.
func (m *Model) Tag(s *bag.Set) Mixtures { return m.Count(s, nil, Tally{}) }

// Tally is a table of topic-word counts in fixed point.
type Tally struct {
	// Table has a column for each topic, padded by [kernel.Pad].
	Table []int32
	// Rows gives each word of a set's dictionary its row, or -1 if it is not to be counted.
	Rows []int32
	// Unit is one token.
	Unit float32
}

// Count is [Model.Tag] that also shares out the words of the chosen bags among the topics, and adds
// them to the tally. A word that the model lacks takes its document's mixture, and so is learnt.
func (m *Model) Count(s *bag.Set, chosen []bool, tally Tally) (all Mixtures) {
	if m == nil || len(m.Topics) == 0 {
		return all
	}
	m.once.Do(m.expand)
	rows := make([]uint32, len(s.Hashes))
	for i, w := range m.index.FindAll(m.Hashes, s.Hashes) {
		rows[i] = min(uint32(w), uint32(len(m.Hashes))) // -1 becomes the row of ones
	}
	start := func() *tagger {
		stride := len(m.alpha)
		return &tagger{model: m, set: s, rows: rows, mix: kernel.Table[float32](stride), next: kernel.Table[float32](stride)}
	}
	if s.Len() <= tagBatch || chosen != nil {
		t := start()
		for d := range s.Len() {
			if t.tag(d, &all); chosen != nil && chosen[d] {
				t.count(d, tally)
			}
		}
		return all
	}
	parts := make([]Mixtures, (s.Len()+tagBatch-1)/tagBatch)
	parallel.With(len(parts), start, func(t *tagger, i int) {
		for d := i * tagBatch; d < min(s.Len(), (i+1)*tagBatch); d++ {
			t.tag(d, &parts[i])
		}
	})
	for i := range parts {
		all.shares.Extend(&parts[i].shares)
	}
	return all
}

// tagger takes the refinement step on the bags of one set, one at a time.
type tagger struct {
	model *Model
	set   *bag.Set
	// rows gives each word of the set's dictionary its row in the model's table.
	rows                      []uint32
	words                     []uint32
	counts, mix, next, shares []float32
}

// tag appends bag d's mixture to x. It holds the topics fixed, and repeats
//
//	share_j ∝ p(word_j | topic) × (alpha + Σ_i count_i × share_i - share_j)
//
// The tagger keeps the shares until the next call.
func (t *tagger) tag(d int, x *Mixtures) {
	m, stride := t.model, len(t.mix)
	words, counts := t.set.Bag(d)
	t.words, t.counts = t.words[:0], t.counts[:0]
	var tokens float32
	for j, w := range words {
		if row := t.rows[w]; int(row) < len(m.Hashes) {
			t.words, t.counts = append(t.words, row), append(t.counts, float32(counts[j]))
			tokens += float32(counts[j])
		}
	}
	if need := len(words) * stride; need > len(t.shares) {
		t.shares = kernel.Table[float32](need + need/2)
	}
	clear(t.shares[:len(t.words)*stride])
	sweeps := shortSweeps
	if len(t.words) >= longDocument {
		sweeps = longSweeps
	}
	copy(t.mix, m.alpha)
	for range sweeps {
		for from := 0; from < len(t.words); from += stepWords {
			copy(t.next, t.mix)
			kernel.Refine(t.next, t.mix, t.shares[from*stride:], m.table, t.words[from:min(from+stepWords, len(t.words))], t.counts[from:])
			t.mix, t.next = t.next, t.mix
		}
	}
	if tokens > 0 {
		t.report(tokens, &x.shares)
	}
	x.shares.End()
}

// report lists the document's main topics, scaled to sum to 1.
func (t *tagger) report(tokens float32, out *sparse.Matrix[float32]) {
	for k, a := range t.model.alpha {
		t.next[k] = t.mix[k] - a
	}
	start, sum := len(out.Values), float32(0)
	for {
		k := kernel.ArgMax(t.next)
		count := t.next[k]
		if !(count > 0) || sum > 0 && count < minShare*tokens {
			break
		}
		out.Add(k, count)
		t.next[k], sum = 0, sum+count
	}
	for i := start; i < len(out.Values); i++ {
		out.Values[i] /= sum
	}
}

// count adds the shares of bag d, which must be the last one tagged, to the tally.
func (t *tagger) count(d int, tally Tally) {
	m, stride, row := t.model, len(t.mix), tally.Rows
	words, counts := t.set.Bag(d)
	known := len(t.words)
	t.words, t.counts = slices.Grow(t.words[:0], len(words))[:len(words)], slices.Grow(t.counts[:0], len(words))[:len(words)]
	next, extra := 0, known
	for j, w := range words {
		at := next
		if int(t.rows[w]) < len(m.Hashes) {
			next++
		} else if at = extra; row[w] >= 0 {
			share := t.shares[at*stride:][:stride]
			clear(share)
			kernel.Refine(t.next, t.mix, share, m.table, t.rows[w:w+1], []float32{0})
			extra++
		} else {
			continue
		}
		t.words[at], t.counts[at] = uint32(max(row[w], 0)), 0
		if row[w] >= 0 {
			t.counts[at] = tally.Unit * float32(counts[j])
		}
	}
	if len(tally.Table) > 0 {
		kernel.Scatter(tally.Table, stride, t.words[:extra], t.counts, t.shares, stride)
	}
}
