// Package broker embeds the NATS server, with the guards that it lacks by default: a lock on its
// folder, a loopback address, and acknowledgements that wait for the disk.
package broker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Options configure a [Broker].
type Options struct {
	// Dir holds JetStream's files. Only one broker at a time may use it.
	Dir string
	// Listen is a host and port; port 0 picks a free one. If empty, no socket is opened.
	Listen string
	// Sync is the longest that stored data waits to be flushed to disk. With 0, every message is
	// flushed before it is acknowledged.
	Sync time.Duration
	// Token, or User and Password, must be shown by clients. One is needed off loopback.
	Token, User, Password string
	// Log gets the server's warnings, among them its count of dropped messages. Nil discards them.
	Log *slog.Logger
}

// Broker is a running NATS server with JetStream.
type Broker struct {
	server *server.Server
	lock   *flock.Flock
	login  []nats.Option
}

// Start returns once the server accepts clients.
func Start(o Options) (*Broker, error) {
	config, err := o.serverOptions()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(o.Dir, 0o700); err != nil {
		return nil, err
	}
	// Two servers on one folder both acknowledge messages, and one's are lost.
	lock := flock.New(filepath.Join(o.Dir, "lock"))
	// A process that was just killed keeps its lock for a moment.
	wait, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if _, err := lock.TryLockContext(wait, 50*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another process is using the data folder %s: stop it, or name another with --data", o.Dir)
	} else if err != nil {
		return nil, err
	}
	s, err := server.NewServer(config)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	b := &Broker{server: s, lock: lock, login: []nats.Option{nats.Token(o.Token), nats.UserInfo(o.User, o.Password)}}
	log := newServerLog(o.Log)
	s.SetLogger(log, false, false)
	s.Start() // returns after listening, or after a fatal message
	if err = log.fatal(); err == nil && !s.ReadyForConnections(time.Minute) {
		err = errors.New("not ready after a minute")
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("starting NATS: %w", err)
	}
	return b, nil
}

func (o Options) serverOptions() (*server.Options, error) {
	config := &server.Options{
		DontListen: o.Listen == "", Host: "127.0.0.1", NoSigs: true,
		Authorization: o.Token, Username: o.User, Password: o.Password,
		JetStream: true, StoreDir: o.Dir, SyncAlways: o.Sync == 0, SyncInterval: o.Sync,
		// Each stream has a limit of its own, or is bounded by the protocol.
		JetStreamMaxMemory: math.MaxInt64 / 2, JetStreamMaxStore: math.MaxInt64 / 2,
		// Room for the longest document.
		MaxPayload: 8 << 20,
		// A publisher that doesn't wait for acknowledgements loses what overflows this queue.
		StreamMaxBufferedMsgs: 2_000_000, StreamMaxBufferedSize: 512 << 20,
	}
	if o.Listen == "" {
		return config, nil
	}
	address, err := net.ResolveTCPAddr("tcp", o.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	if !address.IP.IsLoopback() && o.Token == "" && o.Password == "" {
		return nil, fmt.Errorf("--listen %s is open to other machines: give --token, or --user and --password", o.Listen)
	}
	config.Host, config.Port = "0.0.0.0", address.Port
	if address.IP != nil {
		config.Host = address.IP.String()
	}
	if address.Port == 0 {
		config.Port = server.RANDOM_PORT
	}
	return config, nil
}

// URL is where clients connect, or "" if the broker doesn't listen.
func (b *Broker) URL() string {
	address, ok := b.server.Addr().(*net.TCPAddr)
	if !ok {
		return ""
	}
	return "nats://" + net.JoinHostPort(address.IP.String(), strconv.Itoa(address.Port))
}

// Connect opens a connection within the process.
func (b *Broker) Connect(options ...nats.Option) (*nats.Conn, error) {
	options = append(options, nats.InProcessServer(b.server))
	return nats.Connect("", append(options, b.login...)...)
}

// Close flushes the streams, stops the server and frees the folder.
func (b *Broker) Close() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
	_ = b.lock.Unlock() // the lock also ends with the process
}
