//go:build cgo && unix

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

type benchmark struct {
	directory, binary, executable string
	runCount                      int
	samples                       map[sampleKey][]sample
}

type sampleKey struct{ scenario, command string }

// sample is the resource usage of one process.
type sample struct {
	wall, cpu time.Duration
	peakBytes int64
	stdout    []byte
}

// benchmarkRun runs commands on a fresh copy of a workload.
type benchmarkRun struct {
	benchmark
	workload  workload
	directory string
	flags     []string
}

// runScenario runs each of its commands once.
func (b benchmark) runScenario(s scenario) error {
	w := s.workload.withDefaults()
	original := filepath.Join(b.directory, s.name)
	if _, err := os.Stat(original); err != nil {
		// In a process of its own, since a child's peak memory counts from its parent's.
		if output, err := exec.Command(b.executable, "-keep", b.directory, "-build", s.name).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
	}
	t := benchmarkRun{benchmark: b, workload: w, directory: filepath.Join(b.directory, "run")}
	if w.registryLatency > 0 {
		files := http.FileServer(http.Dir(original))
		registry := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
			time.Sleep(w.registryLatency)
			files.ServeHTTP(out, in)
		}))
		defer registry.Close()
		t.flags = []string{"--iglu", registry.URL}
	}
	for _, command := range s.commands {
		if err := cmp.Or(os.RemoveAll(t.directory), os.CopyFS(t.directory, os.DirFS(original))); err != nil {
			return err
		}
		syscall.Sync()
		measurement, err := t.measureCommand(command)
		if err != nil {
			return fmt.Errorf("%s: %w", command, err)
		}
		key := sampleKey{s.name, command}
		b.samples[key] = append(b.samples[key], measurement)
	}
	return nil
}

// printResults returns each command's median run, and the range of them all.
func (b benchmark) printResults(selected []scenario) {
	fmt.Printf("%-14s %-11s %9s %9s %9s %9s %9s\n", "scenario", "command", "seconds", "fastest", "slowest", "CPU s", "peak MB")
	for _, s := range selected {
		for _, command := range s.commands {
			runs := b.samples[sampleKey{s.name, command}]
			slices.SortFunc(runs, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
			median := runs[b.runCount/2]
			fmt.Printf("%-14s %-11s %9.3f %9.3f %9.3f %9.2f %9d\n", s.name, command,
				median.wall.Seconds(), runs[0].wall.Seconds(), runs[b.runCount-1].wall.Seconds(), median.cpu.Seconds(), median.peakBytes/1e6)
			if command == "sql" {
				fmt.Printf("%-14s %d bytes of SQL\n", "", len(median.stdout))
			}
		}
	}
}

func (t benchmarkRun) measureCommand(command string) (sample, error) {
	window := []string{"recipe.yaml", "--since", windowStart.Format(time.DateOnly), "--json"}
	apply := slices.Concat([]string{"apply", "--yes"}, window)
	if t.workload.growth != nil {
		apply = append(apply, "--add-columns")
	}
	watch := slices.Concat([]string{"watch", "--once"}, window)
	matched := int64(t.workload.rows / t.workload.matchInterval)
	switch command {
	case "guide", "copy":
		return t.runProcess(t.executable, "-execute", command+".sql")
	case "apply":
		return t.measureRecovery(matched, apply)
	case "dry-run":
		return t.measureRecovery(matched, append(apply, "--dry-run"))
	case "stage":
		return t.measureRecovery(matched, append([]string{"stage"}, window...))
	case "rerun", "idle":
		repeatedArgs := map[string][]string{"rerun": apply, "idle": watch}[command]
		if _, err := t.measureRecovery(matched, repeatedArgs); err != nil {
			return sample{}, err
		}
		return t.measureRecovery(0, repeatedArgs)
	case "undo":
		first, err := t.measureRecovery(matched, apply)
		if err != nil {
			return sample{}, err
		}
		var report struct{ Run string }
		if err := json.Unmarshal(first.stdout, &report); err != nil {
			return sample{}, err
		}
		return t.runSnowmend("undo", "--yes", report.Run)
	case "sql":
		if t.workload.offline {
			return t.runSnowmend(slices.Concat([]string{"sql", "--dialect", "duckdb", "--columns", "columns.csv"}, window[:3])...)
		}
		return t.runSnowmend(append([]string{"sql"}, window[:3]...)...)
	case "held":
		return t.runSnowmend(append([]string{command}, window...)...)
	case "inspect", "suggest":
		return t.runSnowmend(append([]string{command}, window[1:3]...)...)
	case "help":
		return t.runSnowmend("--help")
	}
	return t.runSnowmend(command)
}

// measureRecovery runs snowmend with args and fails unless it inserts expectedCount events.
func (t benchmarkRun) measureRecovery(expectedCount int64, args []string) (sample, error) {
	measurement, err := t.runSnowmend(args...)
	if err != nil {
		return measurement, err
	}
	var report struct{ Inserted int64 }
	if err := json.Unmarshal(measurement.stdout, &report); err != nil || report.Inserted != expectedCount {
		return measurement, fmt.Errorf("expected %d inserted events, report: %s", expectedCount, measurement.stdout)
	}
	return measurement, nil
}

func (t benchmarkRun) runSnowmend(args ...string) (sample, error) {
	return t.runProcess(t.binary, append(args, t.flags...)...)
}

func (t benchmarkRun) runProcess(program string, args ...string) (sample, error) {
	var stdout, stderr bytes.Buffer
	process := exec.Command(program, args...)
	process.Dir, process.Stdout, process.Stderr = t.directory, &stdout, &stderr
	startTime := time.Now()
	if err := process.Run(); err != nil {
		return sample{}, fmt.Errorf("%w: %s", err, &stderr)
	}
	state := process.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return sample{wall: time.Since(startTime), cpu: state.UserTime() + state.SystemTime(), peakBytes: peak, stdout: stdout.Bytes()}, nil
}
