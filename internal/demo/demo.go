// Package demo builds a small shop's warehouse, in which a release has broken some of the tracking.
package demo

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/internal/ducktable"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

//go:embed files
var files embed.FS

const (
	databaseFile = "shop.duckdb"
	markerFile   = ".snowmend-demo" // marks a directory that the demo may rebuild
)

// ErrForeignDirectory means that the output directory is not empty and has no markerFile.
var ErrForeignDirectory = errors.New("is not empty and was not created by snowmend demo; set DIR to a new or empty directory")

// Size counts the events that Build loaded.
type Size struct {
	Good   int `json:"good"`
	Failed int `json:"failed"`
}

// BuildDirectory fills a directory with settings, schemas, recipes, bad-row files and a database whose events end at now.
// In a directory that it made before, it starts the database afresh and keeps edited files as NAME.bak.
func BuildDirectory(ctx context.Context, directory string, now time.Time) (size Size, err error) {
	// A build without DuckDB must fail before any file is written.
	probeSession, err := duckdb.Open(ctx, duckdb.Memory, warehouse.Options{})
	if err != nil {
		return size, err
	}
	if err := cmp.Or(probeSession.Close(), prepareDirectory(ctx, directory)); err != nil {
		return size, err
	}
	schemas, err := writeFiles(directory)
	if err != nil {
		return size, err
	}
	config, err := pii.Load(filepath.Join(directory, "pii.json"))
	if err != nil {
		return size, err
	}
	session, err := duckdb.CreateDatabase(ctx, filepath.Join(directory, databaseFile))
	if err != nil {
		return size, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	if err := writeBadRows(directory, simulate.Enricher{Schemas: schema.NewSet(schemas...), PII: *config}, now); err != nil {
		return size, err
	}
	good, failed, err := runPipeline(schemas, *config, now)
	if err != nil {
		return size, err
	}
	return Size{len(good.rows), len(failed.rows)}, errors.Join(good.writeTable(ctx, session, "atomic"), failed.writeTable(ctx, session, "atomic_failed"))
}

func prepareDirectory(ctx context.Context, directory string) error {
	if err := os.MkdirAll(directory, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(directory)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(directory, markerFile)); err != nil && len(entries) > 0 {
		return fmt.Errorf("%s %w", directory, ErrForeignDirectory)
	}
	path := filepath.Join(directory, databaseFile)
	if old, err := duckdb.Open(ctx, duckdb.Scheme+path, warehouse.Options{}); errors.Is(err, warehouse.ErrLocked) {
		return err
	} else if err == nil {
		_ = old.Close() // it is about to be removed
	}
	return errors.Join(os.RemoveAll(path), os.RemoveAll(path+".wal"),
		os.WriteFile(filepath.Join(directory, markerFile), []byte("snowmend demo created this directory, and rebuilds it when run again.\n"), 0o644))
}

// writeFiles copies the embedded files out, and gives the schemas among them.
func writeFiles(directory string) (schemas []*schema.Schema, err error) {
	err = fs.WalkDir(files, "files", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(directory, strings.TrimPrefix(name, "files"))
		if err != nil || entry.IsDir() {
			return errors.Join(err, os.MkdirAll(path, 0o755))
		}
		text, err := files.ReadFile(name)
		if err != nil {
			return err
		}
		if key, ok := strings.CutPrefix(name, "files/schemas/"); ok {
			parsed, err := simulate.ParseSchema("iglu:"+key, text)
			if err != nil {
				return err
			}
			schemas = append(schemas, parsed)
		}
		if old, err := os.ReadFile(path); err == nil && !bytes.Equal(old, text) {
			if err := os.Rename(path, path+".bak"); err != nil {
				return err
			}
		}
		return os.WriteFile(path, text, 0o644)
	})
	return schemas, err
}

// loadedTable is a loader and the rows that it has built.
type loadedTable struct {
	simulate.Loader
	rows []simulate.Row
}

func runPipeline(schemas []*schema.Schema, config pii.Config, now time.Time) (good, failed *loadedTable, err error) {
	var early []*schema.Schema
	for _, s := range schemas {
		if s.Key.String() != lateSchema {
			early = append(early, s)
		}
	}
	before := simulate.Enricher{Schemas: schema.NewSet(early...), PII: config}
	after := simulate.Enricher{Schemas: schema.NewSet(schemas...), PII: config}
	good = &loadedTable{Loader: simulate.Loader{Style: simulate.Lake, Schemas: after.Schemas}}
	failed = &loadedTable{Loader: good.Loader}

	for _, sent := range newShop(now).generateTraffic() {
		enricher, destination := after, good
		if now.Sub(sent.at) > publishedAgo {
			enricher = before
		}
		enriched, err := enricher.EnrichEvent(sent.Tracked)
		if err != nil {
			return nil, nil, err
		}
		if len(enriched.Failures) > 0 {
			destination = failed
		}
		row, err := destination.BuildRow(enriched, sent.at.Add(loadDelay).Truncate(time.Minute))
		if err != nil {
			return nil, nil, err
		}
		destination.rows = append(destination.rows, row)
	}
	return good, failed, nil
}

func (t *loadedTable) writeTable(ctx context.Context, session warehouse.Warehouse, schemaName string) error {
	tables, err := ducktable.NewTables(session)
	if err != nil {
		return err
	}
	name := table.Name{Schema: schemaName, Name: "events"}
	if err := tables.CreateSchema(ctx, name); err != nil {
		return err
	}
	if err := tables.CreateTable(ctx, ducktable.ConvertToLakeTable(t.BuildTable(name))); err != nil {
		return err
	}
	return tables.Load(ctx, name, t.rows)
}
