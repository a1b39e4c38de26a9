//go:build unix

package access

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"steradian.example/steradian/test/rig"
)

// secret is in every password and token, the right and the wrong, and must be in no output.
const secret = "s3cr3t"

// admitted is what status says once it is in: it has asked JetStream, which has no pipeline.
const admitted = "no such pipeline"

// fails runs a command that must exit with 1 and say something, but no secret.
func fails(t *testing.T, r *rig.Rig, says string, args ...string) {
	t.Helper()
	p := r.Begin(args...)
	code, output := p.Wait(), p.Output()
	if code != 1 || !strings.Contains(strings.ToLower(output), strings.ToLower(says)) || strings.Contains(output, secret) {
		t.Errorf("%q exited with %d, and should have said %q:\n%s", args, code, says, output)
	}
}

func TestToken(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	const token = "right-" + secret
	s := r.Server("nats", r.JetStream("nats")+"authorization { token: "+token+" }")
	fails(t, r, admitted, "status", "--nats", s.URL(), "--token", token)
	fails(t, r, admitted, "status", "--nats", "nats://"+token+"@"+s.Address)
	fails(t, r, admitted, "NATS_URL="+s.URL(), "NATS_USER="+token, "status")
	fails(t, r, "authorization", "status", "--nats", s.URL())
	fails(t, r, "authorization", "status", "--nats", "nats://wrong-"+secret+"@"+s.Address)
	fails(t, r, "authorization", "serve", "shard", "--nats", s.URL(), "--token", "wrong-"+secret)
}

func TestPasswordAndContexts(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	const password = "right-" + secret
	s := r.Server("nats", r.JetStream("nats")+"authorization { user: user17, password: "+password+" }")
	fails(t, r, admitted, "status", "--nats", s.URL(), "--user", "user17", "--password", password)
	fails(t, r, admitted, "STERADIAN_USER=user17", "NATS_PASSWORD="+password, "status", "--nats", s.URL())
	fails(t, r, "authorization", "status", "--nats", "nats://user17:wrong-"+secret+"@"+s.Address)
	fails(t, r, "malformed", "status", "--nats", "nats://user17:%zz"+secret+"@"+s.Address)

	r.File("nats/context/test.json", fmt.Sprintf(`{"url": %q, "user": "user17", "password": %q}`, s.URL(), password))
	fails(t, r, admitted, "status", "--context", "test")
	fails(t, r, "authorization", "status", "--context", "test", "--user", "user17", "--password", "wrong-"+secret)
	r.File("nats/context.txt", "test")
	fails(t, r, admitted, "status", "--nats", s.URL())

	// A service goes on to log a server's loss, and a page shows where to publish.
	p := r.Start("run", "run", "--log-level", "debug", "--http", "127.0.0.1:0", "--http-token", "page-"+secret,
		"--webhook", "http://"+r.Proxy(func() string { return "" }, nil).Address+"/"+secret,
		"--nats", "nats://user17:"+password+"@"+r.Proxy(func() string { return s.Address }, nil).Address)
	p.Expect("leading")
	s.Kill()
	p.Expect("trying again")
	if p.Stop(); strings.Contains(p.Output(), secret) {
		t.Errorf("a secret is in the log:\n%s", p.Output())
	}
}

// identity is an nkey.
type identity struct {
	nkeys.KeyPair
	public string
	seed   []byte
}

func newIdentity(r *rig.Rig, kind nkeys.PrefixByte) (id identity) {
	var err error
	id.KeyPair, err = nkeys.CreatePair(kind)
	r.Must(err)
	id.public, err = id.PublicKey()
	r.Must(err)
	id.seed, err = id.Seed()
	r.Must(err)
	return id
}

func (id identity) sign(r *rig.Rig, claims jwt.Claims) string {
	token, err := claims.Encode(id.KeyPair)
	r.Must(err)
	return token
}

func TestNKey(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	user, stranger := newIdentity(r, nkeys.PrefixByteUser), newIdentity(r, nkeys.PrefixByteUser)
	s := r.Server("nats", r.JetStream("nats")+"authorization { users: [{nkey: "+user.public+"}] }")
	fails(t, r, admitted, "status", "--nats", s.URL(), "--nkey", r.File("user.nk", string(user.seed)))
	fails(t, r, "authorization", "status", "--nats", s.URL(), "--nkey", r.File("stranger.nk", string(stranger.seed)))
	fails(t, r, "--nkey", "status", "--nats", s.URL(), "--nkey", r.File("broken.nk", "SU"+secret))
}

func TestCredentialsFile(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	operator, system := newIdentity(r, nkeys.PrefixByteOperator), newIdentity(r, nkeys.PrefixByteAccount)
	account, user := newIdentity(r, nkeys.PrefixByteAccount), newIdentity(r, nkeys.PrefixByteUser)
	claims := jwt.NewAccountClaims(account.public)
	claims.Limits.DiskStorage, claims.Limits.MemoryStorage = jwt.NoLimit, jwt.NoLimit
	s := r.Server("nats", r.JetStream("nats")+fmt.Sprintf("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload: {%[2]s: %q, %s: %q}",
		operator.sign(r, jwt.NewOperatorClaims(operator.public)),
		system.public, operator.sign(r, jwt.NewAccountClaims(system.public)), account.public, operator.sign(r, claims)))
	creds, err := jwt.FormatUserConfig(account.sign(r, jwt.NewUserClaims(user.public)), user.seed)
	r.Must(err)
	fails(t, r, admitted, "status", "--nats", s.URL(), "--creds", r.File("user.creds", string(creds)))
	fails(t, r, "authorization", "status", "--nats", s.URL())
}

func TestTLS(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	// One self-signed certificate is the authority, the server's and the client's.
	public, private, err := ed25519.GenerateKey(nil)
	r.Must(err)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}, IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	r.Must(err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	r.Must(err)
	cert := r.File("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	key := r.File("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})))
	config := fmt.Sprintf("tls { cert_file: %q, ca_file: %[1]q, key_file: %q, verify: true, timeout: 30", cert, key)

	s := r.Server("nats", r.JetStream("nats")+config+"}")
	fails(t, r, admitted, "status", "--nats", s.URL(), "--tlsca", cert, "--tlscert", cert, "--tlskey", key)
	fails(t, r, "certificate", "status", "--nats", s.URL(), "--tlscert", cert, "--tlskey", key)
	fails(t, r, "connecting to NATS", "status", "--nats", s.URL(), "--tlsca", cert)
	r.Start("shard", "serve", "shard", "--nats", s.URL()).Expect("certificate")

	s = r.Server("first", r.JetStream("first")+config+", handshake_first: true}")
	fails(t, r, admitted, "NATS_CA="+cert, "NATS_CERT="+cert, "NATS_KEY="+key, "status", "--nats", s.URL(), "--tlsfirst")
}
