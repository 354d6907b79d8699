package service

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	api "google.golang.org/api/bigquery/v2"

	"github.com/snowmend/snowmend/internal/testing/engine/bigquery/zetasql"
)

// table is one version of a table. It never changes, so a transaction's snapshot is just a copy of the map.
type table struct {
	metadata  *api.Table
	rows      []row
	mutations int // committed updates and deletes
}

// row may be shorter than its table, and its structs shorter than their types, after a patch.
type row []zetasql.Value

func (t *table) getFields() []*field { return t.metadata.Schema.Fields }

func datasetName(r *http.Request) string {
	return r.PathValue("project") + "." + r.PathValue("dataset")
}

func tableName(r *http.Request) string { return datasetName(r) + "." + r.PathValue("table") }

func (s *Service) insertDataset(r *http.Request) (any, error) {
	dataset, err := decodeRequestBody[api.Dataset](r)
	if err != nil {
		return nil, err
	}
	dataset.DatasetReference.ProjectId = r.PathValue("project")
	dataset.Location = cmp.Or(dataset.Location, "US")
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.datasets[r.PathValue("project")+"."+dataset.DatasetReference.DatasetId] = dataset
	return dataset, nil
}

func (s *Service) getDataset(r *http.Request) (any, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if dataset := s.datasets[datasetName(r)]; dataset != nil {
		return dataset, nil
	}
	return nil, notFound("Dataset", datasetName(r))
}

func (s *Service) deleteDataset(r *http.Request) (any, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.datasets, datasetName(r))
	maps.DeleteFunc(s.tables, func(name string, _ *table) bool { return strings.HasPrefix(name, datasetName(r)+".") })
	return struct{}{}, nil
}

func (s *Service) listDatasets(r *http.Request) (any, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var list api.DatasetList
	for _, dataset := range s.datasets {
		if dataset.DatasetReference.ProjectId == r.PathValue("project") {
			list.Datasets = append(list.Datasets, &api.DatasetListDatasets{DatasetReference: dataset.DatasetReference, Location: dataset.Location})
		}
	}
	return list, nil
}

func (s *Service) insertTable(r *http.Request) (any, error) {
	metadata, err := decodeRequestBody[api.Table](r)
	if err != nil {
		return nil, err
	}
	return metadata, s.createTable(datasetName(r)+"."+metadata.TableReference.TableId, &table{metadata: metadata}, false)
}

func (s *Service) createTable(name string, created *table, replace bool) error {
	parts := strings.Split(name, ".")
	if len(parts) != 3 {
		return newInvalidError("Invalid table ID %q.", name)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	dataset := s.datasets[parts[0]+"."+parts[1]]
	if dataset == nil {
		return notFound("Dataset", parts[0]+":"+parts[1])
	}
	if s.tables[name] != nil && !replace {
		return newDuplicateError("Table", name)
	}
	metadata := created.metadata
	metadata.TableReference = &api.TableReference{ProjectId: parts[0], DatasetId: parts[1], TableId: parts[2]}
	metadata.Type, metadata.Location, metadata.Etag = "TABLE", dataset.Location, rand.Text()
	if metadata.View != nil {
		metadata.Type = "VIEW"
	}
	s.tables[name] = created
	return nil
}

func (s *Service) findTable(name string) (*table, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if found := s.tables[name]; found != nil {
		return found, nil
	}
	return nil, notFound("Table", name)
}

func (s *Service) getTable(r *http.Request) (any, error) {
	found, err := s.findTable(tableName(r))
	if err != nil {
		return nil, err
	}
	return found.metadata, nil
}

func (s *Service) listRows(r *http.Request) (any, error) {
	found, err := s.findTable(tableName(r))
	if err != nil {
		return nil, err
	}
	rows, next := encodeRowPage(r, found.getFields(), found.rows)
	return api.TableDataList{Rows: rows, PageToken: next, TotalRows: int64(len(found.rows))}, nil
}

// pageSize is small so that ordinary tests turn pages.
const pageSize = 100

func encodeRowPage(r *http.Request, fields []*field, rows []row) (encoded []*api.TableRow, next string) {
	start, _ := strconv.Atoi(r.FormValue("pageToken")) // absent on the first page
	size := pageSize
	if most, err := strconv.Atoi(r.FormValue("maxResults")); err == nil {
		size = min(size, most)
	}
	end := min(start+size, len(rows))
	for _, cells := range rows[start:end] {
		encoded = append(encoded, restRow(fields, cells))
	}
	if end < len(rows) {
		next = strconv.Itoa(end)
	}
	return encoded, next
}

func (s *Service) patchTable(r *http.Request) (any, error) {
	patch, err := decodeRequestBody[api.Table](r)
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	old := s.tables[tableName(r)]
	if old == nil {
		return nil, notFound("Table", tableName(r))
	}
	if etag := r.Header.Get("If-Match"); etag != "" && etag != old.metadata.Etag {
		return nil, &apiError{http.StatusPreconditionFailed, "conditionNotMet", "Precondition check failed."}
	}
	if err := inheritPolicyTags(old.getFields(), patch.Schema.Fields); err != nil {
		return nil, err
	}
	return s.replaceSchema(tableName(r), patch.Schema.Fields)
}

// replaceSchema changes the schema of an existing table. The caller holds s.mutex.
func (s *Service) replaceSchema(name string, fields []*field) (*api.Table, error) {
	old := s.tables[name]
	if err := checkPatch(old.getFields(), fields); err != nil {
		return nil, err
	}
	metadata := *old.metadata
	metadata.Schema, metadata.Etag = &api.TableSchema{Fields: fields}, rand.Text()
	s.tables[name] = &table{&metadata, old.rows, old.mutations}
	return &metadata, nil
}

// inheritPolicyTags keeps the policy tags that a patch omits. Sending one needs a permission that dataEditor lacks.
// Other omitted attributes, such as data policies, are removed: the documentation does not promise to keep them.
func inheritPolicyTags(old, patched []*field) error {
	for _, f := range patched {
		if f.PolicyTags != nil {
			return &apiError{http.StatusForbidden, "accessDenied", "Access Denied: Permission bigquery.tables.setCategory denied on table."}
		}
		var oldChildren []*field
		if i := fieldIndex(old, f.Name); i >= 0 {
			f.PolicyTags, oldChildren = old[i].PolicyTags, old[i].Fields
		}
		if err := inheritPolicyTags(oldChildren, f.Fields); err != nil {
			return err
		}
	}
	return nil
}

// checkPatch lets a schema gain optional fields at its end and relax REQUIRED, and nothing else.
func checkPatch(old, patched []*field) error {
	const mismatch = "Provided Schema does not match Table. "
	for i, oldField := range old {
		if i >= len(patched) || patched[i].Name != oldField.Name {
			return newInvalidError(mismatch+"Field %s is missing in new schema", oldField.Name)
		}
		newField := patched[i]
		if newField.Type != oldField.Type || getFieldMode(newField) != getFieldMode(oldField) && (getFieldMode(oldField) != required || getFieldMode(newField) != nullable) {
			return newInvalidError(mismatch+"Field %s has changed type or mode", oldField.Name)
		}
		if err := checkPatch(oldField.Fields, newField.Fields); err != nil {
			return err
		}
	}
	for i := len(old); i < len(patched); i++ {
		if getFieldMode(patched[i]) == required {
			return newInvalidError(mismatch+"Cannot add required fields to an existing schema. (field: %s)", patched[i].Name)
		}
		if fieldIndex(patched, patched[i].Name) != i {
			return newInvalidError("Field %s already exists in schema", patched[i].Name)
		}
	}
	return nil
}

// columnsView is the part of a dataset's INFORMATION_SCHEMA.COLUMNS that names columns.
func columnsView(tables map[string]*table, dataset string) *table {
	view := &table{metadata: &api.Table{Schema: &api.TableSchema{Fields: []*field{
		{Name: "table_name", Type: "STRING"}, {Name: "column_name", Type: "STRING"},
	}}}}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if short, ok := strings.CutPrefix(name, dataset+"."); ok {
			for _, column := range tables[name].getFields() {
				view.rows = append(view.rows, row{zetasql.String(short), zetasql.String(column.Name)})
			}
		}
	}
	return view
}
