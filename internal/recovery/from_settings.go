package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/schema/export"
	"github.com/snowmend/snowmend/templates"
)

// NewRequest adds the loader settings, the PII configuration and the rules' schemas to in. It passes their credentials to addSecrets.
func NewRequest(ctx context.Context, in generate.Input, s *settings.Settings, addSecrets func(...string)) (request Request, err error) {
	request.Input = in
	request.SkipSchemas, request.LegacySchemas = s.SkipSchemas, s.LegacyColumns
	if request.PII, err = s.LoadPII(addSecrets); err != nil || len(route.ListRequiredSchemas(in.Rules)) == 0 {
		return request, err
	}
	resolver, err := s.NewResolver(addSecrets)
	if err == nil {
		request.Schemas, err = CollectSchemas(ctx, resolver, in.Rules)
	}
	return request, err
}

// BuildPlanFromExport plans from the column export in s, without a connection. hasUntil is true if --until was set.
func BuildPlanFromExport(s *settings.Settings, hasUntil bool, buildRequest func() (Request, error)) (*generate.Plan, error) {
	if err := s.RequireKeys("dialect", "columns", "good", "failed"); err != nil {
		return nil, err
	}
	dialect, err := templates.LoadDialect(s.Dialect)
	if err != nil {
		return nil, s.WrapError("dialect", err)
	}
	columnExport, err := export.Read(s.Columns, dialect.TypeNames)
	if err != nil {
		return nil, exit.Usage.MarkError(err)
	}
	request, err := buildRequest()
	if err != nil {
		return nil, err
	}
	in := request.Input
	in.Dialect = dialect
	if in.Window, err = clampWindowToExport(in.Window, hasUntil, columnExport.ExportedAt); err != nil {
		return nil, err
	}
	var goodErr, failedErr error
	in.Good, goodErr = columnExport.FindTable(s.Good)
	in.Failed, failedErr = columnExport.FindTable(s.Failed)
	if err := cmp.Or(s.WrapError("good", goodErr), s.WrapError("failed", failedErr)); err != nil {
		return nil, err
	}
	if err := query.CheckEventsTable(in.Good); err != nil {
		return nil, exit.Usage.Errorf("%w\nCheck too that the column export is from %s", err, dialect.Title)
	}
	keys := ledger.KeysTable(dialect, in.Good.Name)
	for _, table := range columnExport.Tables {
		if strings.EqualFold(table.Name.String(), keys.String()) {
			in.Keys = table
		}
	}
	return generate.New(in)
}

// clampWindowToExport ends window at or before exportedAt, because later rows may have columns that the export lacks.
func clampWindowToExport(window query.Window, hasUntil bool, exportedAt time.Time) (query.Window, error) {
	var err error
	switch {
	case !hasUntil && exportedAt.IsZero():
		err = errors.New("the column export does not record when it was made, so pass that time, or an earlier one, as --until; rows loaded since may have columns that it does not list")
	case exportedAt.IsZero() || !window.Until.After(exportedAt):
	case !hasUntil && window.Since.Before(exportedAt):
		window.Until = exportedAt
	default:
		err = fmt.Errorf("the column export was made at %s, and rows loaded since may have columns that it does not list; export again, or choose an earlier window", exportedAt.Format(time.RFC3339))
	}
	return window, exit.Usage.MarkError(err)
}
