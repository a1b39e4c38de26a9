//go:build unix

package access

import (
	"path/filepath"
	"testing"

	"steradian.example/steradian/test/rig"
)

func TestListeningElsewhereNeedsCredentials(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	const elsewhere = "0.0.0.0:0"
	fails(t, r, "give --token", "run", "--listen", elsewhere, "--http", "")
	fails(t, r, "set a token", "run", "--listen", "127.0.0.1:0", "--http", elsewhere)
}

func TestEmbeddedServerGuardsItsPortAndFolder(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	run := []string{"run", "--data", filepath.Join(r.Home, "data"), "--listen", "127.0.0.1:0", "--http", "", "--token", secret}
	first := r.Start("run", append(run, "--topics", "5")...)
	url := first.Expect(`NATS: +(\S+),`)[1]
	fails(t, r, "another process is using the data folder", run...)
	fails(t, r, "authorization", "status", "--nats", url)
	r.Run("status", "--nats", url, "--token", secret)

	const disagreement = "made with --topics 5, and can't change to --topics 6"
	for _, service := range []string{"shard", "fusion"} {
		fails(t, r, disagreement, "serve", service, "--topics", "6", "--nats", url, "--token", secret)
	}
	first.Stop()
	fails(t, r, disagreement, append(run, "--topics", "6")...)
}

func TestServerWithoutJetStream(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	for _, s := range []*rig.Server{
		r.Server("plain", ""),
		r.Server("other-account", r.JetStream("nats")+"accounts { A { users: [{user: a, password: a}] } }\nno_auth_user: a"),
	} {
		for _, command := range [][]string{{"status"}, {"serve", "fusion"}, {"serve", "shard"}, {"publish", "-"}} {
			fails(t, r, "start the server with --jetstream, or enable it for the account", append(command, "--nats", s.URL())...)
		}
	}
}
