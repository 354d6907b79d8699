package service

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Statement is the record of a statement that was billed.
type Statement struct {
	SQL    string
	Labels map[string]string
	Reads  []Read
}

// Read records a statement's read of one table.
type Read struct {
	Table      string // project.dataset.table
	Columns    []string
	Partitions int // that hold rows; an unpartitioned table has one
	Bytes      int64
}

// ListStatements lists the statements that have run.
func (s *Service) ListStatements() []Statement {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.history)
}

// leastBilled is the on-demand minimum for each table that a statement reads.
const leastBilled = 10 << 20

// computeBilledBytes prices the statement: the logical size of the columns it needs, in the partitions it cannot prune.
// Clustering and the unread fields of a struct earn no discount.
func (st *statement) computeBilledBytes() error {
	byTable := map[string][]scan{}
	for _, s := range st.scans {
		byTable[s.table] = append(byTable[s.table], s)
	}
	configuration := st.job.Configuration
	record := Statement{SQL: st.renderNode(st.syntax), Labels: configuration.Labels}
	var processed, billed int64
	for _, name := range slices.Sorted(maps.Keys(byTable)) {
		read, err := st.measureTableRead(name, byTable[name])
		if err != nil {
			return err
		}
		record.Reads = append(record.Reads, read)
		if processed += read.Bytes; read.Bytes > 0 {
			billed += max(read.Bytes, leastBilled)
		}
	}
	st.processed += processed
	if configuration.DryRun {
		return nil
	}
	if limit := configuration.Query.MaximumBytesBilled; limit > 0 && st.billed+billed > limit {
		return &apiError{http.StatusBadRequest, "bytesBilledLimitExceeded",
			fmt.Sprintf("Query exceeded limit for bytes billed: %d. %d or higher required.", limit, st.billed+billed)}
	}
	st.billed += billed
	st.service.mutex.Lock()
	defer st.service.mutex.Unlock()
	st.service.history = append(st.service.history, record)
	return nil
}

func (st *statement) measureTableRead(name string, scans []scan) (Read, error) {
	found := st.tables[name]
	fields, partitioning := found.getFields(), found.metadata.TimePartitioning
	partitionColumn := ""
	if partitioning != nil {
		partitionColumn = strings.ToLower(partitioning.Field)
	}
	// UPDATE and DELETE rewrite whole partitions; this counts all that they cannot prune.
	rewritten := st.resolved.GetField("where_expr").IsSet() && st.resolved.GetField("table_scan", "table", "name").AsText() == name
	read := Read{Table: st.fullName(name)}
	needed := make([][]bool, len(scans))
	for i, s := range scans {
		if _, filtered := s.bounds[partitionColumn]; found.metadata.RequirePartitionFilter && !filtered {
			return Read{}, fmt.Errorf("cannot query over table '%s' without a filter over column(s) '%s' that can be used for partition elimination", name, partitionColumn)
		}
		for _, f := range fields {
			needed[i] = append(needed[i], rewritten || slices.Contains(s.columns, f.Name))
		}
	}
	for column, f := range fields {
		if slices.ContainsFunc(needed, func(columns []bool) bool { return columns[column] }) {
			read.Columns = append(read.Columns, f.Name)
		}
	}
	partitions := map[time.Time]bool{}
	for _, cells := range found.rows {
		var start, end time.Time
		if i := fieldIndex(fields, partitionColumn); i >= 0 {
			start, end = partitionOf(partitioning.Type, getCell(cells, i).AsTime())
		}
		isBilled := make([]bool, len(fields)) // a cell that two scans read is billed once
		for i, s := range scans {
			limits := s.bounds[partitionColumn]
			if !limits.from.IsZero() && !limits.from.Before(end) || !limits.to.IsZero() && limits.to.Before(start) {
				continue
			}
			partitions[start] = true
			for column, f := range fields {
				if needed[i][column] && !isBilled[column] {
					isBilled[column] = true
					read.Bytes += logicalSize(f, getCell(cells, column))
				}
			}
		}
	}
	read.Partitions = len(partitions)
	return read, nil
}

func partitionOf(unit string, at time.Time) (start, end time.Time) {
	year, month, day := at.Date()
	switch unit {
	case "HOUR":
		start = at.Truncate(time.Hour)
		return start, start.Add(time.Hour)
	case "MONTH":
		start = time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
		return start, start.AddDate(0, 1, 0)
	default:
		start = time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
		return start, start.AddDate(0, 0, 1)
	}
}
