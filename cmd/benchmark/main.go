//go:build cgo && unix

// Benchmark times snowmend processes against the manual method and a plain copy, on the same DuckDB.
//
//	go run ./cmd/benchmark [-runs 3] [-keep DIR] [SCENARIO...]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

func main() {
	runs := flag.Int("runs", 3, "how many times to run each command; the median counts")
	keep := flag.String("keep", "", "a directory in which to keep the databases, and to find them again")
	binary := flag.String("binary", "", "the snowmend to time (default: built from this checkout)")
	script := flag.String("execute", "", "run this SQL file on the database in the working directory, and exit")
	build := flag.String("build", "", "write this scenario's workload into the -keep directory, and exit")
	flag.Parse()
	log.SetFlags(0)

	var err error
	switch {
	case *script != "":
		err = executeFile(*script)
	case *build != "":
		err = scenarios[findScenarioIndex(*build)].workload.withDefaults().buildDirectory(filepath.Join(*keep, *build))
	default:
		err = runBenchmarks(benchmark{directory: *keep, binary: *binary, runCount: *runs}, flag.Args())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func findScenarioIndex(name string) int {
	return slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
}

func runBenchmarks(b benchmark, names []string) (err error) {
	for _, name := range names {
		if findScenarioIndex(name) < 0 {
			return fmt.Errorf("there is no scenario %q; cmd/benchmark/scenarios.go lists them", name)
		}
	}
	if b.directory == "" {
		if b.directory, err = os.MkdirTemp("", "snowmend-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.directory)
	}
	if b.executable, err = os.Executable(); err != nil {
		return err
	}
	if b.directory, err = filepath.Abs(b.directory); err != nil {
		return err
	}
	if b.binary == "" {
		b.binary = filepath.Join(b.directory, "snowmend")
		if output, err := exec.Command("go", "build", "-o", b.binary, "./cmd/snowmend").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
	}
	selected := slices.DeleteFunc(slices.Clone(scenarios), func(s scenario) bool { return len(names) > 0 && !slices.Contains(names, s.name) })
	// Scenarios and commands are interleaved, so that variation in machine load affects all of them.
	b.samples = map[sampleKey][]sample{}
	for round := range b.runCount {
		log.Printf("round %d of %d", round+1, b.runCount)
		for _, s := range selected {
			if err := b.runScenario(s); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	b.printResults(selected)
	return nil
}

// executeFile is the process that the manual method and the copy are timed in. It has snowmend's settings, and commits as apply does.
func executeFile(file string) error {
	sql, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	session, err := duckdb.Open(context.Background(), duckdb.Scheme+database, warehouse.Options{})
	if err != nil {
		return err
	}
	defer session.Close()
	return session.(warehouse.Transactor).RunTransaction(context.Background(), []warehouse.Statement{{SQL: string(sql)}})
}
