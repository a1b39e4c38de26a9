package packed

import (
	"bytes"
	"math"
	"reflect"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
)

func encode[T any](t *testing.T, v T) []byte {
	t.Helper()
	data, err := msgpack.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRoundTrip(t *testing.T) {
	type columns struct {
		Bytes  Slice[uint8]
		Signed Slice[int64]
		Floats Slice[float32]
		None   Slice[uint16]
		Names  Strings
	}
	want := columns{Bytes: Slice[uint8]{0, 255}, Signed: Slice[int64]{math.MinInt64, 7}, Floats: Slice[float32]{-0.5, math.MaxFloat32}}
	names := []string{"", "rain", "雨", ""}
	for _, name := range names {
		want.Names.Append(name)
	}
	got := columns{None: Slice[uint16]{1}}
	if err := msgpack.Unmarshal(encode(t, want), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v and error %v, want %v", got, err, want)
	}
	for i := range got.Names.Len() {
		if got.Names.At(i) != names[i] {
			t.Errorf("string %d is %q, want %q", i, got.Names.At(i), names[i])
		}
	}
}

func TestLayoutIsOneLittleEndianBin(t *testing.T) {
	if got, want := encode(t, Slice[uint16]{0x0102, 3}), []byte{0xc4, 4, 2, 1, 3, 0}; !bytes.Equal(got, want) {
		t.Errorf("got % x, want % x", got, want)
	}
}

func TestNilAndEmptyEncodeAlike(t *testing.T) {
	if none, empty := encode(t, Slice[int32](nil)), encode(t, Slice[int32]{}); !bytes.Equal(none, empty) {
		t.Errorf("nil is % x, empty % x", none, empty)
	}
}

func TestDamagedSliceIsRefused(t *testing.T) {
	for name, data := range map[string][]byte{
		"part of an element": {0xc4, 3, 1, 2, 3},
		"cut short":          {0xc4, 8, 1, 2, 3, 4},
		"not a bin":          {0x91, 1},
	} {
		var s Slice[uint32]
		if err := msgpack.Unmarshal(data, &s); err == nil {
			t.Errorf("%s: decoded as %v", name, s)
		}
	}
}
