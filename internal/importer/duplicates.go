package importer

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// A row's load_tstamp is between these.
var (
	earliestLoadTime = time.Unix(0, 0).UTC()
	latestLoadTime   = time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)
)

// keySet holds the keys in a window of the table, and those of the rows that this import adds to it.
type keySet struct {
	destination *destination
	isTableNew  bool
	// hashesByHour holds each key in 64 bits, since this is the only memory that grows with the input.
	hashesByHour map[int64]map[int64]struct{}
	keyCount     int
	window       query.Window // zero until the first row
}

// coverWindow reads the table's keys until the set covers required. Each extension at least doubles the window, so there are few queries.
func (s *keySet) coverWindow(ctx context.Context, required query.Window) error {
	const day = 24 * time.Hour
	if s.window.Until.IsZero() {
		s.window = query.Window{Since: required.Since, Until: required.Since}
	}
	margin := max(day, s.window.Until.Sub(s.window.Since))
	var extensions []query.Window
	if required.Since.Before(s.window.Since) {
		extensions = append(extensions, query.Window{Since: required.Since.Add(-margin), Until: s.window.Since})
	}
	if required.Until.After(s.window.Until) {
		extensions = append(extensions, query.Window{Since: s.window.Until, Until: required.Until.Add(margin)})
	}
	for _, extension := range extensions {
		s.window = joinWindows(s.window, extension)
		if s.isTableNew {
			continue
		}
		if err := s.destination.readKeys(ctx, extension, func(key rowKey) { s.addKey(key) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *keySet) addKey(key rowKey) (isNew bool) {
	hour, hash := key.loadMicros/time.Hour.Microseconds(), key.hash^key.loadMicros
	hashes := s.hashesByHour[hour]
	if hashes == nil {
		hashes = map[int64]struct{}{}
		s.hashesByHour[hour] = hashes
	}
	previousCount := len(hashes)
	hashes[hash] = struct{}{}
	s.keyCount += len(hashes) - previousCount
	return len(hashes) > previousCount
}

func (d *destination) readKeys(ctx context.Context, window query.Window, handleKey func(rowKey)) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	items := []expr.Item{{Name: "load_micros", Value: expr.ToMicros(query.ReadColumn(d.live, "", store.LoadTstamp))}, {Value: query.ReadColumn(d.live, "", store.ImportRowHash)}}
	return d.selectRows(ctx, items, window, func(row warehouse.Row) error {
		micros, microsErr := strconv.ParseInt(row[0].String, 10, 64)
		hash, hashErr := strconv.ParseInt(row[1].String, 10, 64)
		handleKey(rowKey{micros, hash})
		return errors.Join(microsErr, hashErr)
	})
}

func (d *destination) selectRows(ctx context.Context, items []expr.Item, window query.Window, handleRow func(warehouse.Row) error) error {
	sql, err := d.dialect.Render("selection", query.Selection{Items: items, Table: d.live.Name, Where: query.IsLoadedBetween(d.live, "", window.Since, window.Until)})
	if err != nil {
		return err
	}
	return d.session.RunQuery(ctx, warehouse.Statement{SQL: sql}, handleRow)
}

// deleteLaterCopies deletes each row that an earlier import has stored too, if the window has more rows than keys. That happens when a
// concurrent import, or the load of a killed one, commits after this import has read the keys.
func (s *keySet) deleteLaterCopies(ctx context.Context) error {
	d := s.destination
	if refresher, ok := d.session.(warehouse.Refresher); ok {
		if err := refresher.RefreshSession(ctx); err != nil {
			return err
		}
	}
	rowCount := 0
	err := d.selectRows(ctx, []expr.Item{{Name: "row_count", Value: expr.NewRawSQL("COUNT(*)", expr.Int64)}}, s.window, func(row warehouse.Row) (err error) {
		rowCount, err = strconv.Atoi(row[0].String)
		return err
	})
	if err != nil || rowCount <= s.keyCount {
		return err
	}
	compareColumn := func(name string, comparison expr.Comparison) *expr.Expr {
		return expr.Compare(query.ReadColumn(d.live, "k", name), comparison, query.ReadColumn(d.live, "g", name))
	}
	return d.runTemplate(ctx, "delete_rows", struct {
		Good, Keys            table.Name
		InRange, Same, Chosen *expr.Expr
		Fence                 string
	}{
		Good: d.live.Name, Keys: d.live.Name, InRange: query.IsLoadedBetween(d.live, "g", s.window.Since, s.window.Until),
		Same:   expr.And(compareColumn(store.LoadTstamp, expr.Equal), compareColumn(store.ImportRowHash, expr.Equal), compareColumn(store.ImportID, expr.Less)),
		Chosen: query.IsLoadedBetween(d.live, "k", s.window.Since, s.window.Until),
	})
}
