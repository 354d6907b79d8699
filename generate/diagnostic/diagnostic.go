// Package diagnostic collects what the stages of planning find wrong, so that one run reports all of it.
package diagnostic

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/recipe"
)

// Rejection explains why a well-formed request cannot be run safely, with one cause on each line.
type Rejection []string

func (r Rejection) Error() string { return strings.Join(r, "\n") }

// Warning is a message, with the position in a recipe that caused it if there is one.
type Warning struct {
	At      recipe.Position
	Message string
}

func (w Warning) String() string {
	if w.At == (recipe.Position{}) {
		return w.Message
	}
	return w.At.String() + ": " + w.Message
}

// Collector keeps each message once. Its zero value is empty.
type Collector struct {
	Warnings []Warning

	problems  recipe.Problems
	rejection Rejection
}

// ReportProblem records a mistake in a recipe.
func (c *Collector) ReportProblem(at recipe.Position, format string, args ...any) {
	c.problems = appendOnce(c.problems, recipe.Problem{At: at, Message: fmt.Sprintf(format, args...)})
}

// RejectPlan records a cause for which the plan cannot be run safely.
func (c *Collector) RejectPlan(format string, args ...any) {
	c.rejection = appendOnce(c.rejection, fmt.Sprintf(format, args...))
}

// AddWarning records a warning. Its position may be zero.
func (c *Collector) AddWarning(at recipe.Position, format string, args ...any) {
	c.Warnings = appendOnce(c.Warnings, Warning{at, fmt.Sprintf(format, args...)})
}

// GetError returns the recipe.Problems if there are any, or else the Rejection, or else nil.
func (c *Collector) GetError() error {
	if err := c.problems.GetError(); err != nil || c.rejection == nil {
		return err
	}
	return c.rejection
}

func appendOnce[S ~[]T, T comparable](list S, item T) S {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
