// Package e2e contains only tests. They run recoveries on each dialect's engine and compare the stored rows
// with internal/simulate's model of Enrich and the loaders. docs/testing.md describes them.
package e2e
