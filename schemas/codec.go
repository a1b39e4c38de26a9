package schemas

import (
	"bytes"
	"io"

	"github.com/vmihailenco/msgpack/v5"
)

// Marshal encodes a message as msgpack, under the names of its JSON fields.
func Marshal[M any](message *M) ([]byte, error) { return Append(nil, message) }

// Append is [Marshal] onto the end of b.
func Append[M any](b []byte, message *M) ([]byte, error) {
	buf := bytes.NewBuffer(b)
	err := Encode(buf, message)
	return buf.Bytes(), err
}

// Encode is [Marshal] to a writer.
func Encode[M any](w io.Writer, message *M) error {
	enc := msgpack.GetEncoder()
	defer msgpack.PutEncoder(enc)
	enc.Reset(w)
	enc.SetCustomStructTag("json")
	enc.UseCompactInts(true)
	enc.SetSortMapKeys(true)
	return enc.Encode(message)
}

// Unmarshal decodes a message that [Marshal] made.
func Unmarshal[M any](data []byte) (*M, error) { return Decode[M](bytes.NewReader(data)) }

// Decode is [Unmarshal] from a reader.
func Decode[M any](r io.Reader) (*M, error) {
	dec := msgpack.GetDecoder()
	defer msgpack.PutDecoder(dec)
	dec.Reset(r)
	dec.SetCustomStructTag("json")
	message := new(M)
	if err := dec.Decode(message); err != nil {
		return nil, err
	}
	return message, nil
}
