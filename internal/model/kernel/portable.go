package kernel

import "math"

var portable = set{"portable", drawGo, refineGo, addSignsGo, scatterGo, productGo, argMaxGo, aboveGo}

// tiny keeps a word that no topic has from dividing by zero.
const tiny = 1e-30

func drawGo(moves [][2]uint16, words []uint32, docs, topics []uint16, wordTable, docTable, scale, noise, _ []float32) (moved int) {
	n := len(scale)
	for i, present := range topics {
		word, doc, race := wordTable[int(words[i])*n:][:n], docTable[int(docs[i])*n:][:n], noise[i*Lanes:][:n]
		var best int32
		if own := int(present); own < n {
			best = max(0, entry((word[own]-1)*race[own]*(doc[own]-scale[own]), own))
		}
		// Most topics have neither the word nor the document, so four together seldom reach the token's own.
		floor := math.Float32frombits(uint32(best) &^ (MaxTopics - 1))
		for k := 0; k < n; k += 4 {
			w, r, d := (*[4]float32)(word[k:k+4]), (*[4]float32)(race[k:k+4]), (*[4]float32)(doc[k:k+4])
			s0, s1, s2, s3 := float32(w[0]*r[0]*d[0]), float32(w[1]*r[1]*d[1]), float32(w[2]*r[2]*d[2]), float32(w[3]*r[3]*d[3])
			if (s0+s1)+(s2+s3) < floor {
				continue
			}
			for j, score := range [4]float32{s0, s1, s2, s3} {
				if k+j != int(present) {
					best = max(best, entry(score, k+j))
				}
			}
			floor = math.Float32frombits(uint32(best) &^ (MaxTopics - 1))
		}
		if k := uint16(best & (MaxTopics - 1)); k != present {
			moves[moved] = [2]uint16{uint16(i), k}
			moved++
		}
	}
	return moved
}

// entry is a score with its topic in the low bits. Positive floats are in the order of their bits.
func entry(score float32, topic int) int32 {
	return int32(math.Float32bits(score))&^(MaxTopics-1) | int32(topic)
}

func refineGo(mix, part, weights, norms, table []float32, words []uint32, counts []float32) {
	n := len(mix)
	for j, w := range words[:len(counts)] {
		row, weight, norm := table[int(w)*n:][:n], weights[j*n:][:n], norms[j]
		var even, odd float32
		for k := 0; k < n; k += 4 {
			m, w, r := (*[4]float32)(mix[k:]), (*[4]float32)(weight[k:]), (*[4]float32)(row[k:])
			a, b := positive(m[0]-w[0]*norm)*r[0], positive(m[1]-w[1]*norm)*r[1]
			c, d := positive(m[2]-w[2]*norm)*r[2], positive(m[3]-w[3]*norm)*r[3]
			w[0], w[1], w[2], w[3] = a, b, c, d
			even, odd = even+(a+c), odd+(b+d)
		}
		norms[j] = 1 / (even + odd + tiny)
	}
	for k := 0; k < n; k += 4 {
		var a, b, c, d float32
		for j, norm := range norms {
			w, share := (*[4]float32)(weights[j*n+k:]), norm*counts[j]
			a, b, c, d = a+w[0]*share, b+w[1]*share, c+w[2]*share, d+w[3]*share
		}
		for i, sum := range [4]float32{a, b, c, d} {
			mix[k+i], part[k+i] = mix[k+i]+(sum-part[k+i]), sum
		}
	}
}

// positive is max(x, 0), without the cost of the built-in's care for NaN and -0.
func positive(x float32) float32 {
	if x < 0 {
		return 0
	}
	return x
}

// signsOf has the eight signs of each byte.
var signsOf = func() (table [256][8]float32) {
	for b := range table {
		for i := range table[b] {
			table[b][i] = float32(1 - 2*(b>>i&1))
		}
	}
	return table
}()

// addSignsGo keeps eight sums in registers while it runs through the words.
func addSignsGo(sum []float32, signs, words, counts []uint32) {
	n := len(sum) / 32
	for p := 0; p < len(sum); p += 8 {
		s, column, shift := (*[8]float32)(sum[p:]), signs[p/32:], p%32
		s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		for j, w := range words {
			d, c := &signsOf[uint8(column[int(w)*n]>>shift)], float32(counts[j])
			s0, s1, s2, s3, s4, s5, s6, s7 = s0+c*d[0], s1+c*d[1], s2+c*d[2], s3+c*d[3], s4+c*d[4], s5+c*d[5], s6+c*d[6], s7+c*d[7]
		}
		*s = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

func scatterGo(table []int32, rows []uint32, weights, from []float32) {
	// A sum with rounder has no bits for a fraction, so its low bits are the other term rounded to even.
	const rounder = 3 << 51
	for j, r := range rows {
		row, weight := table[int(r)*len(from):][:len(from)], weights[j]
		for k, v := range from {
			row[k] += int32(math.Float64bits(float64(float32(weight*v)) + rounder))
		}
	}
}

// productGo keeps four rows by two columns of sums in registers.
func productGo(c, a, b []float32, depth int) {
	n := len(c) / TileRows
	a0, a1, a2, a3 := a[:depth], a[depth:][:depth], a[2*depth:][:depth], a[3*depth:][:depth]
	for j := 0; j < n; j += 2 {
		panel := b[j/TileColumns*TileColumns*depth+j%TileColumns:]
		var l0, l1, l2, l3, r0, r1, r2, r3 float32
		for d := range a0 {
			pair := (*[2]float32)(panel[d*TileColumns:])
			l0, l1, l2, l3 = l0+a0[d]*pair[0], l1+a1[d]*pair[0], l2+a2[d]*pair[0], l3+a3[d]*pair[0]
			r0, r1, r2, r3 = r0+a0[d]*pair[1], r1+a1[d]*pair[1], r2+a2[d]*pair[1], r3+a3[d]*pair[1]
		}
		c[j], c[n+j], c[2*n+j], c[3*n+j] = l0, l1, l2, l3
		c[j+1], c[n+j+1], c[2*n+j+1], c[3*n+j+1] = r0, r1, r2, r3
	}
}

func argMaxGo(v []float32, sign float32) (best int) {
	for i, x := range v {
		if sign*x > sign*v[best] {
			best = i
		}
	}
	return best
}

func aboveGo(places []uint16, v []float32, floor float32) (n int) {
	for i, x := range v {
		if x > floor {
			places[n] = uint16(i)
			n++
		}
	}
	return n
}
