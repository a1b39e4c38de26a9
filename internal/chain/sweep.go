package chain

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/blas/gonum"

	"steradian.example/steradian/internal/kernel"
	"steradian.example/steradian/internal/parallel"
	"steradian.example/steradian/internal/sparse"
)

// A sweep has a round for each roundBlocks blocks, within limits. Fewer rounds leave the counts
// staler, and more spend their time waking the other cores.
const minRounds, maxRounds, roundBlocks = 4, 16, 8

// Tokens are drawn in steps of at most maxStep, and of half as many as their block has documents,
// so that few of one step share a document.
const minStep, maxStep = 16, 512

// worker is one goroutine's scratch space.
type worker struct {
	counts  []float32
	drawn   []uint16
	changed []uint16
}

// Sweep redraws, n times over, the topic of every token from about the given document on.
func (c *Chain) Sweep(n, from int) {
	c.sweep(n, c.blocks[sort.Search(len(c.blocks), func(i int) bool { return c.blocks[i].first+c.blocks[i].documents > from }):], func() {})
}

// Mean sweeps n times and returns the mean counts by word, without those under floor. One state of
// the chain is a single draw from the posterior; the mean of many predicts much better.
func (c *Chain) Mean(n int, floor float32) (mean sparse.Matrix[float32]) {
	sum := make([]float32, len(c.table))
	c.sweep(n, c.blocks, func() {
		parallel.Ranges(len(sum), 1<<17, func(start, end int) {
			gonum.Implementation{}.Saxpy(end-start, 1/float32(n), c.table[start:], 1, sum[start:], 1)
		})
	})
	for w, prior := range c.priors {
		for k, v := range sum[w*c.stride:][:len(c.Alpha)] {
			if v-prior > floor {
				mean.Add(k, v-prior)
			}
		}
		mean.End()
	}
	return mean
}

func (c *Chain) sweep(n int, blocks []block, after func()) {
	prior, scale := make([]float32, c.stride), kernel.Table[float32](c.stride)
	copy(prior, c.Alpha)
	rounds := min(max(len(blocks)/roundBlocks, minRounds), maxRounds)
	room := c.blockTokens
	if need := (len(blocks)/rounds + 1) * room; need > len(c.moves) {
		c.moves = make([]move, need)
	}
	workers := parallel.NewTeam(func() worker {
		return worker{kernel.Table[float32](min(c.blockDocuments, c.documents.Len()) * c.stride), make([]uint16, maxStep), make([]uint16, maxStep)}
	})
	for range n {
		c.shuffleNoise()
		for round := range min(rounds, len(blocks)) {
			for k, total := range c.Totals {
				scale[k] = float32(1 / (total + c.priorMass))
			}
			// A round takes blocks from all over, so that a sorted stream is no staler than a shuffled one.
			tasks, seed := (len(blocks)-round+rounds-1)/rounds, c.random.Uint64()
			workers.For(tasks, func(w worker, i int) {
				c.draw(&blocks[round+i*rounds], w, prior, scale, c.moves[i*room:][:0:room], seed+uint64(i)*0x9e3779b97f4a7c15)
			})
			for i := range tasks {
				c.apply(c.moves[i*room:][:blocks[round+i*rounds].moves])
			}
		}
		after()
	}
	c.store(blocks)
}

// draw redraws a block's tokens, and lists in moves those that changed.
func (c *Chain) draw(b *block, w worker, prior, scale []float32, moves []move, seed uint64) {
	counts, stride := w.counts, c.stride
	for d := range b.documents {
		copy(counts[d*stride:], prior)
	}
	all := c.tokens.From(b.start)
	for i, k := range all.Topics[:b.end-b.start] {
		if k != None {
			counts[int(all.Docs[i])*stride+int(k)]++
		}
	}
	step := min(max(b.documents/2, minStep), maxStep)
	for start := b.start; start < b.end; start += step {
		tokens, drawn := c.tokens.From(start), w.drawn[:min(step, b.end-start)]
		seed = (seed ^ seed>>31) * 0xbf58476d1ce4e5b9
		kernel.Draw(drawn, tokens, c.table, counts, scale, c.noise, seed)
		// Whether a token moved is a coin toss, so the movers are listed without a branch.
		n, changed, old := 0, w.changed, tokens.Topics[:len(drawn)]
		for i, k := range drawn {
			changed[n] = uint16(i)
			n += int((uint32(k^old[i]) + math.MaxUint16) >> 16)
		}
		for _, i := range changed[:n] {
			m, row := move{tokens.Words[i], old[i], drawn[i]}, int(tokens.Docs[i])*stride
			if m.from != None {
				counts[row+int(m.from)]--
			}
			counts[row+int(m.to)]++
			old[i], moves = m.to, append(moves, m)
		}
	}
	b.moves = len(moves)
}

func (c *Chain) apply(moves []move) {
	table, totals, stride := c.table, c.Totals, c.stride
	for _, m := range moves {
		row := int(m.word) * stride
		if m.from != None {
			table[row+int(m.from)]--
			totals[m.from]--
		}
		table[row+int(m.to)]++
		totals[m.to]++
	}
}

// shuffleNoise puts the quantiles of 1/E, for exponential E, in a new order.
func (c *Chain) shuffleNoise() {
	if n := kernel.NoiseOffsets + c.stride; len(c.noise) < n {
		c.noise = make([]float32, n)
		for i := range c.noise {
			c.noise[i] = float32(-1 / math.Log((float64(i)+0.5)/float64(n)))
		}
	}
	c.random.Shuffle(len(c.noise), func(i, j int) { c.noise[i], c.noise[j] = c.noise[j], c.noise[i] })
}
