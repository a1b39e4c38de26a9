//go:build unix

package rig

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// Process is a running program, or one that has ended.
type Process struct {
	Name string

	rig *Rig
	cmd *exec.Cmd
	// mayEnd is false for as long as the process's end would be a failure.
	mayEnd atomic.Bool
	ended  chan struct{}

	mu     sync.Mutex
	output strings.Builder
}

// Start runs a steradian command that must keep running until it is told to stop. Arguments before
// the command that have the form NAME=value are its environment.
func (r *Rig) Start(name string, args ...string) *Process {
	r.t.Helper()
	return r.start(name, *binary, false, args)
}

// Begin is Start for a command that ends by itself.
func (r *Rig) Begin(args ...string) *Process {
	r.t.Helper()
	return r.start("command", *binary, true, args)
}

// Run runs a command that must succeed, and returns its output.
func (r *Rig) Run(args ...string) string {
	r.t.Helper()
	p := r.Begin(args...)
	if code := p.Wait(); code != 0 {
		r.t.Fatalf("%q exited with %d:\n%s", args, code, p.Output())
	}
	return p.Output()
}

func (r *Rig) start(name, program string, mayEnd bool, args []string) *Process {
	r.t.Helper()
	env := []string{"HOME=" + r.Home, "XDG_CONFIG_HOME=" + r.Home, "TMPDIR=" + r.Home}
	for len(args) > 0 && strings.Contains(args[0], "=") {
		env, args = append(env, args[0]), args[1:]
	}
	p := &Process{Name: name, rig: r, cmd: exec.Command(program, args...), ended: make(chan struct{})}
	p.mayEnd.Store(mayEnd)
	output, err := p.cmd.StdoutPipe()
	r.Must(err)
	p.cmd.Env, p.cmd.Stderr = env, p.cmd.Stdout
	r.Must(p.cmd.Start())
	go func() {
		defer close(p.ended)
		for lines := bufio.NewReader(output); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				break
			}
			r.Note(name, fmt.Sprintf("%.400s", strings.TrimSpace(line)))
			p.mu.Lock()
			p.output.WriteString(line)
			p.mu.Unlock()
		}
		if _ = p.cmd.Wait(); !p.mayEnd.Load() {
			r.Fail(fmt.Errorf("%s ended by itself: %v", name, p.cmd.ProcessState))
		}
	}()
	r.t.Cleanup(p.Kill)
	return p
}

// Output is what the process has written so far, to standard output and standard error.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// Expect waits for output that matches a pattern, and returns the match and its groups.
func (p *Process) Expect(pattern string) (groups []string) {
	p.rig.t.Helper()
	wanted := regexp.MustCompile(pattern)
	p.rig.Await(fmt.Sprintf("%s to say %q", p.Name, pattern), func() bool {
		groups = wanted.FindStringSubmatch(p.Output())
		return groups != nil
	})
	return groups
}

// Ended reports whether the process has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Wait returns the exit code.
func (p *Process) Wait() int {
	p.rig.t.Helper()
	p.rig.Await(fmt.Sprintf("%q to end", p.cmd.Args[1:]), p.Ended)
	return p.cmd.ProcessState.ExitCode()
}

// Stop asks the process to end, which it must do cleanly.
func (p *Process) Stop() {
	p.rig.t.Helper()
	p.mayEnd.Store(true)
	if p.signal(syscall.SIGTERM); p.Wait() != 0 {
		p.rig.t.Fatalf("%s did not stop cleanly: %v", p.Name, p.cmd.ProcessState)
	}
}

// Kill is kill -9.
func (p *Process) Kill() {
	p.mayEnd.Store(true)
	p.signal(syscall.SIGKILL)
	<-p.ended
}

// Pause freezes the process, with its connections open.
func (p *Process) Pause() { p.signal(syscall.SIGSTOP) }

// Resume undoes Pause.
func (p *Process) Resume() { p.signal(syscall.SIGCONT) }

func (p *Process) signal(s os.Signal) { _ = p.cmd.Process.Signal(s) } // it may have ended
