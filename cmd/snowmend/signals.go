package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// enableGracefulShutdown returns a context that the first signal cancels. a.ctx then stays active until
// the second signal, so that the current operation can finish.
func (a *app) enableGracefulShutdown() context.Context {
	a.isGraceful.Store(true)
	return a.interrupted
}

func (a *app) listenForSignals() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	a.handleSignals(signals)
}

func (a *app) handleSignals(signals chan os.Signal) {
	ctx, cancel := context.WithCancel(context.Background())
	interrupted, interrupt := context.WithCancel(ctx)
	a.ctx, a.interrupted = ctx, interrupted
	go func() {
		<-signals
		interrupt()
		if a.isGraceful.Load() {
			a.Log.Warn("stopping after the current operation; interrupt again to cancel it")
			<-signals
		}
		cancel()
		signal.Stop(signals) // one more ends the process at once
	}()
}
