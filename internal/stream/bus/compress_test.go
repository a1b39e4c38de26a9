package bus

import (
	"bytes"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
)

func TestBlobsAreReadInEveryStoredForm(t *testing.T) {
	data := append([]byte{0x93}, bytes.Repeat([]byte("storm closes the harbour"), 20_000)...)
	var frames []byte
	compress := newCompressor()
	for part := range slices.Chunk(data, 200_000) {
		frames = append(frames, compress(part)...)
	}
	for form, stored := range map[string][]byte{"plain": data, "zstd": frames, "s2": append([]byte{0xff}, s2.Encode(nil, data)...)} {
		if !bytes.Equal(expand(stored, len(data)), data) {
			t.Errorf("%s is misread", form)
		}
		if got := expand(stored[:len(stored)-1], len(data)); bytes.Equal(got, data) || len(got) > len(data) {
			t.Errorf("%s, cut short, gives %d bytes", form, len(got))
		}
	}
}
