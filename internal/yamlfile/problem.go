package yamlfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Position is a 1-based line and column in a file. With Line 0 it refers to the whole file, or to a flag.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Problem is one error in a file.
type Problem struct {
	At      Position
	Message string
}

func (p Problem) Error() string { return p.At.String() + ": " + p.Message }

// Problems is an error with one problem on each line.
type Problems []Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.Error()
	}
	return strings.Join(lines, "\n")
}

// AddProblem records a problem at a position.
func (p *Problems) AddProblem(at Position, format string, args ...any) {
	*p = append(*p, Problem{At: at, Message: fmt.Sprintf(format, args...)})
}

// GetError returns the problems in order of file and line, each once, or nil if there are none.
func (p Problems) GetError() error {
	if len(p) == 0 {
		return nil
	}
	seen := map[Problem]bool{}
	sorted := slices.DeleteFunc(slices.Clone(p), func(problem Problem) bool {
		repeated := seen[problem]
		seen[problem] = true
		return repeated
	})
	slices.SortStableFunc(sorted, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line), cmp.Compare(a.At.Column, b.At.Column))
	})
	return sorted
}
