package source

import (
	"errors"
	"strings"
)

// readJSON reads JSON values one after another, so JSON Lines, pretty-printed objects and arrays
// of either are all one format. Only one record is in memory at a time. After a broken record,
// reading resumes at the next line that opens an object at the same indentation.
func (d *decoder) readJSON(w *window) {
	var (
		inArray   bool
		inWrapper bool // the array is a member of an object too large to hold
		indent    int
	)
	for d.err == nil {
		rest := w.peek(1)
		if rest == "" {
			if inArray && w.failure() == nil {
				d.finish(errCutShort)
			}
			return
		}
		switch c := rest[0]; {
		case c == w.newline:
			w.pos, indent = w.pos+1, 0
		case c == ' ' || c == '\t':
			w.pos, indent = w.pos+1, indent+1
		case isSpace(c) || c == ',' || c == 0x1e || c == endOfFile[0]: // 0x1e is RFC 7464's separator
			w.pos++
		case c == '#' || c == '`' || c == '/' && strings.HasPrefix(w.peek(2), "//"): // a comment, or a Markdown fence
			w.skipPast(string(w.newline))
			indent = 0
		case c == 0xef && strings.HasPrefix(w.peek(len(byteOrderMark)), byteOrderMark): // files joined by cat
			w.pos += len(byteOrderMark)
		case c == '[' && !inArray:
			w.pos, inArray = w.pos+1, true
		case c == ']' && inWrapper:
			inArray, inWrapper = false, false
			skipWrapper(w)
		case c == ']' && inArray:
			w.pos, inArray = w.pos+1, false
		default:
			err := d.readValue(w)
			if errors.Is(err, errLongRecord) && !inArray && d.enterWrapper(w) {
				inArray, inWrapper = true, true
			} else if err != nil && w.failure() == nil {
				d.finish(err)
				if !resume(w, indent) {
					return
				}
			} else if err != nil {
				return
			}
		}
	}
}

const (
	byteOrderMark = "\ufeff"
	endOfFile     = "\x1a" // as DOS programs mark it
)

// readValue reads the value at the start of the window, or fails without moving.
func (d *decoder) readValue(w *window) (err error) {
	for {
		rest, end := w.rest(), 0
		if d.members = d.members[:0]; isObject(rest) {
			if d.members, end, err = scanObject(d.members, rest); err == nil {
				d.object(rest[:end], d.members, nil)
			}
		} else if end, err = scanValue(rest, 0); err == nil {
			d.value(rest[:end], nil)
		}
		switch {
		case err == nil:
			w.pos += end
			return nil
		case !errors.Is(err, errCutShort):
			return err
		case len(rest) > maxRecord && w.r != nil:
			return errLongRecord
		case !w.extend("}\n"):
			return err
		}
	}
}

// resume moves to the next line that opens an object after exactly indent spaces or tabs.
func resume(w *window, indent int) bool {
	for w.skipPast(string(w.newline)) {
		n := 0
		for rest := w.peek(1); rest != "" && (rest[0] == ' ' || rest[0] == '\t'); rest = w.peek(1) {
			w.pos, n = w.pos+1, n+1
		}
		if n == indent && isObject(w.rest()) {
			return true
		}
	}
	return false
}

// enterWrapper moves into the list of an object such as {"data": [...]} that readValue found too long.
func (d *decoder) enterWrapper(w *window) bool {
	if len(d.members) == 0 {
		return false
	}
	last := d.members[len(d.members)-1]
	if !isList(last) || checkSchema(d.members) != nil {
		return false
	}
	w.pos = len(w.buf) - len(last.value) + 1
	return true
}

// skipWrapper passes over the members that follow the list that enterWrapper entered.
func skipWrapper(w *window) {
	w.buf[w.pos] = '{' // in place of the list's ']', which makes the rest look like an object
	for {
		end, err := scanNested(w.rest(), 0)
		if err == nil {
			w.pos += end
			return
		}
		if !errors.Is(err, errCutShort) || len(w.rest()) > maxRecord || !w.extend("}\n") {
			resume(w, 0)
			return
		}
	}
}
