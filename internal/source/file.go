package source

import (
	"bufio"
	"cmp"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"steradian.example/steradian/schemas"
)

// A reader is one call of Read.
type reader struct {
	Options
	encoding encoding.Encoding
	yield    func(*schemas.Document) error
	bad      func(error)
	stopped  bool // yield has failed
}

func (r *reader) setEncoding() (err error) {
	if r.encoding, err = htmlindex.Get(cmp.Or(r.Encoding, "utf-8")); err != nil {
		return fmt.Errorf("encoding %q: use a name such as utf-8, windows-1252, shift_jis or gbk", r.Encoding)
	}
	if r.encoding == unicode.UTF8 {
		r.encoding = encoding.Nop // its decoder would replace bad bytes without a word
	}
	return nil
}

// A file is one stream being read.
type file struct {
	decoder
	name   string
	member string // its path within a folder, if it was found in one
	os     *os.File
	window *window
	line   int // where the record in hand starts, if the window has read past it
}

// place names the record in hand.
func (f *file) place() string {
	if f.line == 0 && f.window != nil {
		return fmt.Sprintf("%s:%d", f.name, f.window.line())
	}
	return fmt.Sprintf("%s:%d", f.name, f.line)
}

func (r *reader) readPath(ctx context.Context, f *file) (err error) {
	if f.os, err = os.Open(f.name); err != nil {
		return err
	}
	defer f.os.Close()
	return r.read(ctx, f)
}

// patience is how many bad records may open a file before it counts as misunderstood.
const patience = 100

// read reads an open file. Bad records at its start are held back until a good one comes, so that
// a wrong format or field gives one error and not one for each line.
func (r *reader) read(ctx context.Context, f *file) error {
	var (
		held         []error
		good, warned bool
	)
	f.fields, f.dateOrder = r.Fields, r.DateOrder
	f.yield = func(doc *schemas.Document) error {
		if !good {
			for _, err := range held {
				r.bad(err)
			}
			good, held = true, nil
		}
		err := r.yield(doc)
		r.stopped = err != nil
		return err
	}
	f.reject = func(err error) {
		if err = fmt.Errorf("%s: %w", f.place(), err); good {
			r.bad(err)
		} else if held = append(held, err); len(held) == patience {
			f.err = held[0]
		}
	}
	f.warn = func(err error) {
		if !warned {
			r.Log.Warn("documents are kept without the times that can't be read", "first", f.place(), "cause", err)
		}
		warned = true
	}
	err := r.parse(ctx, f)
	switch {
	case f.err != nil:
		return f.err
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return fmt.Errorf("%s: %w", f.name, err)
	case len(held) > 0:
		return held[0]
	}
	return nil
}

func (r *reader) parse(ctx context.Context, f *file) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	plain, err := decompress(ctx, interruptible(ctx, f.os))
	if err != nil {
		return err
	}
	f.window = newWindow(r.text(plain))
	format := r.Format
	head := f.window.head()
	if format == "auto" {
		format = "lines"
		if looksLikeJSON(head, false) {
			format = "json"
		}
	}
	switch format {
	case "json", "jsonl":
		f.readJSON(f.window)
	case "lines":
		f.eachLine(f.window, func(line string) {
			if strings.TrimSpace(line) != "" {
				f.emitText(line)
			}
		})
	case "tokens":
		f.eachLine(f.window, func(line string) {
			f.doc.Tokens = true
			f.emitText(line)
		})
	default:
		err = errors.ErrUnsupported
	}
	return cmp.Or(f.window.failure(), err)
}

func (w *window) head() string { return w.peek(2) }

// text gives a stream's characters in UTF-8.
func (r *reader) text(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(r.encoding.NewDecoder()))
}

// interruptible gives a reader that fails once ctx ends, even while it waits on a pipe.
func interruptible(ctx context.Context, f *os.File) io.Reader {
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		return contextReader{ctx, f}
	}
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(w, f)
		w.CloseWithError(err)
	}()
	return r
}

type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}

// decompress undoes gzip, zstd or bzip2, which it knows by their first bytes.
func decompress(ctx context.Context, in io.Reader) (*bufio.Reader, error) {
	const size = 64 << 10
	b := bufio.NewReaderSize(in, size)
	var err error
	switch {
	case startsWith(b, "\x1f\x8b"):
		in, err = gzip.NewReader(b)
	case startsWith(b, "\x28\xb5\x2f\xfd") || startsWith(b, "\x50\x2a\x4d\x18"):
		// Reddit's archives need the 2 GiB window of zstd --long=31.
		in, err = zstd.NewReader(b, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(1<<31))
	case startsWith(b, "BZh"):
		if magic, _ := b.Peek(10); !strings.HasSuffix(string(magic), "1AY&SY") {
			return b, nil
		}
		in = bzip2.NewReader(b)
	default:
		return b, nil
	}
	return bufio.NewReaderSize(contextReader{ctx, in}, size), err
}

// startsWith waits for no more bytes than it takes to tell.
func startsWith(b *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		if start, _ := b.Peek(n); string(start) != magic[:n] {
			return false
		}
	}
	return true
}
