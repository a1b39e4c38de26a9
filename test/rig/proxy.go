//go:build unix

package rig

import (
	"context"
	"net"
	"sync/atomic"
)

// Verdict is what a [Proxy] does with something that a client wrote.
type Verdict int

// The verdicts.
const (
	Forward Verdict = iota
	// Drop closes the connection instead.
	Drop
	// DropReply forwards it and closes the connection before an answer can come.
	DropReply
	// Silence loses everything from now on, both ways, and tells neither side.
	Silence
)

// Proxy is an address that outlives the servers behind it, and a place to break connections.
type Proxy struct{ Address string }

// Proxy passes each connection to the address that target gives, unless that is empty. tap, if not
// nil, judges each piece of a client's writing, which is held up for as long as tap takes.
func (r *Rig) Proxy(target func() string, tap func([]byte) Verdict) *Proxy {
	r.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.Must(err)
	r.t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(r.ctx, client, target(), tap)
		}
	}()
	return &Proxy{listener.Addr().String()}
}

// URL is the proxy's address as --nats takes it.
func (p *Proxy) URL() string { return "nats://" + p.Address }

func relay(ctx context.Context, client net.Conn, address string, tap func([]byte) Verdict) {
	defer client.Close()
	if address == "" {
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { server.Close() })
	var silent atomic.Bool
	go func() {
		each(server, func(data []byte) bool {
			if !silent.Load() {
				_, _ = client.Write(data) // the other direction notices a closed connection
			}
			return true
		})
		if server.Close(); !silent.Load() {
			client.Close()
		}
	}()
	each(client, func(data []byte) bool {
		verdict := Forward
		if tap != nil && !silent.Load() {
			verdict = tap(data)
		}
		if verdict == Silence || silent.Load() {
			silent.Store(true)
			return true
		}
		if verdict != Forward {
			client.Close()
		}
		if verdict != Drop {
			_, _ = server.Write(data)
		}
		return verdict == Forward
	})
	if !silent.Load() {
		_ = server.(*net.TCPConn).CloseWrite() // Close could discard what was last written
	}
}

// each gives visit all that is read from a connection, for as long as it wants more.
func each(conn net.Conn, visit func([]byte) bool) {
	for buffer := make([]byte, 64<<10); ; {
		if n, err := conn.Read(buffer); err != nil || !visit(buffer[:n]) {
			return
		}
	}
}
