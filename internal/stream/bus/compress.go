package bus

import (
	"bytes"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// No sealed value begins as a compressed blob does. Blobs in the S2 format are read, but not written.
var zstdMark, s2Mark = []byte{0x28, 0xb5, 0x2f, 0xfd}, []byte{0xff}

// newCompressor returns a function whose result is valid until its next call. Models and checkpoints
// are mostly floats, which shrink by coding their bytes and seldom repeat, so the window is small.
func newCompressor() func([]byte) []byte {
	encoder, _ := zstd.NewWriter(nil, // fails only on a wrong option
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(128<<10),
		zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false))
	var frame []byte
	return func(data []byte) []byte {
		frame = encoder.EncodeAll(data, frame[:0])
		return frame
	}
}

// expand returns a stored blob's own bytes. If it is damaged, they may be wrong or too few.
func expand(stored []byte, size int) (data []byte) {
	if bytes.HasPrefix(stored, zstdMark) {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)) // as above
		defer decoder.Close()
		data, _ = decoder.DecodeAll(stored, make([]byte, 0, size))
	} else if block, found := bytes.CutPrefix(stored, s2Mark); !found {
		data = stored
	} else if claimed, _ := s2.DecodedLen(block); claimed == size {
		data, _ = s2.Decode(nil, block)
	}
	return data
}
