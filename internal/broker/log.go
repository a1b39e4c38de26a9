package broker

import (
	"fmt"
	"log/slog"
	"sync/atomic"
)

// serverLog passes the server's warnings and errors to slog, and keeps its first fatal error
// instead of ending the process.
type serverLog struct {
	log   *slog.Logger
	first atomic.Pointer[error]
}

func newServerLog(log *slog.Logger) *serverLog {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	return &serverLog{log: log.With("service", "nats")}
}

func (l *serverLog) fatal() error {
	if err := l.first.Load(); err != nil {
		return *err
	}
	return nil
}

func (l *serverLog) Fatalf(format string, v ...any) {
	err := fmt.Errorf(format, v...)
	l.first.CompareAndSwap(nil, &err)
}

func (l *serverLog) Errorf(format string, v ...any) { l.log.Error(fmt.Sprintf(format, v...)) }
func (l *serverLog) Warnf(format string, v ...any)  { l.log.Warn(fmt.Sprintf(format, v...)) }
func (*serverLog) Noticef(string, ...any)           {}
func (*serverLog) Debugf(string, ...any)            {}
func (*serverLog) Tracef(string, ...any)            {}
