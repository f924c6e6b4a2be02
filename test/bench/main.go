// Command bench measures Dragnet beside a webhook that does nothing and the API server's own CEL
// policies, and prints each figure beside its target. It needs Linux.
//
//	bench [hook] [api] [store] [apply] [tools] [wide] [rulesets] [scan] [reports] [generate] [verify] [isolation] [lookups]
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 4 && args[0] == "floor":
		err = serveFloor(args[1], args[2], args[3])
	case len(args) == 2 && args[0] == "roundtrip":
		err = roundTrip(args[1])
	case len(args) > 1 && args[0] == "peak":
		err = printPeak(args[1], args[2:])
	default:
		err = run(args)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(chosen []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b := &bench{}
	defer b.stop()
	if err := b.start(ctx); err != nil {
		return err
	}
	for _, section := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"apply", b.apply}, {"tools", b.tools}, {"wide", b.wide}, {"store", b.store}, {"rulesets", b.ruleSets},
		{"api", b.api}, {"hook", b.hook},
		{"scan", b.scan}, {"reports", b.reports}, {"generate", b.generate}, {"verify", b.verify},
		{"isolation", b.isolation}, {"lookups", b.lookups},
	} {
		if len(chosen) == 0 || slices.Contains(chosen, section.name) {
			if err := section.run(ctx); err != nil {
				return fmt.Errorf("%s: %w", section.name, err)
			}
		}
	}
	fmt.Printf("\n%d targets missed\n", b.missed)
	return nil
}
