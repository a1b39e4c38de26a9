//go:build unix

package rig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// serverVariable names a configuration file, and turns the test binary into a NATS server.
const serverVariable = "RIG_NATS_CONFIG"

// Server is a NATS server in a process of its own.
type Server struct {
	*Process
	// Address is for clients, and RouteAddress for the rest of its cluster.
	Address, RouteAddress string
}

// JetStream is the configuration that turns JetStream on, syncing before each acknowledgement.
// A server that is started again under the same name finds its data.
func (r *Rig) JetStream(name string) string {
	return fmt.Sprintf("jetstream { store_dir: %q, sync_interval: always, max_file_store: 100GB }\n", filepath.Join(r.Home, name))
}

// Server starts a server with the given configuration and returns once it listens.
func (r *Rig) Server(name, config string) *Server {
	r.t.Helper()
	self, err := os.Executable()
	r.Must(err)
	path := r.File(name+".conf", fmt.Sprintf("server_name: %s\nlisten: \"127.0.0.1:-1\"\n%s\n", name, config))
	p := r.start(name, self, false, []string{serverVariable + "=" + path})
	addresses := p.Expect(`listening on (\S+) and (\S+)`)
	return &Server{p, addresses[1], addresses[2]}
}

// URL is the server's address as --nats takes it.
func (s *Server) URL() string { return "nats://" + s.Address }

// serve is the server process's main function.
func serve(config string) error {
	options, err := server.ProcessConfigFile(config)
	if err != nil {
		return err
	}
	options.Logtime = false
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	s.ConfigureLogger()
	if s.Start(); !s.ReadyForConnections(time.Minute) {
		return errors.New("the server didn't start")
	}
	fmt.Println("listening on", s.Addr(), "and", s.ClusterAddr())
	s.WaitForShutdown()
	return server.ErrServerNotRunning
}
