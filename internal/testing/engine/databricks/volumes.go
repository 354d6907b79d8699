package databricks

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// These take only names and paths that need no escapes.
var (
	createVolumePattern = regexp.MustCompile("^CREATE VOLUME IF NOT EXISTS `?(\\w+)`?\\.`?(\\w+)`?\\.`?(\\w+)`?$")
	putPattern          = regexp.MustCompile(`^PUT '([^'\\]+)' INTO '/Volumes((?:/\w+){3})(/[\w.]+)' OVERWRITE$`)
	removePattern       = regexp.MustCompile(`^REMOVE '/Volumes((?:/\w+){3})(/[\w.]+)'$`)
)

// volumeServer adds Unity Catalog's volumes to Spark. Each is a directory, and a client transfers files with presigned URLs.
type volumeServer struct {
	directory string
	storage   *httptest.Server
	runSpark  func(context.Context, Statement) Result
}

func startVolumeServer(directory string, runSpark func(context.Context, Statement) Result) *volumeServer {
	v := &volumeServer{directory: directory, runSpark: runSpark}
	v.storage = httptest.NewServer(http.HandlerFunc(v.transferFile))
	return v
}

// stopServer fails if a client has left a file in a volume.
func (v *volumeServer) stopServer() error {
	v.storage.Close()
	files, err := filepath.Glob(filepath.Join(v.directory, "*", "*", "*", "*"))
	if len(files) > 0 {
		return fmt.Errorf("files remain in volumes: %v", files)
	}
	return err
}

func (v *volumeServer) runStatement(ctx context.Context, statement Statement) Result {
	if name := createVolumePattern.FindStringSubmatch(statement.SQL); name != nil {
		// Only a schema that exists can be described.
		if described := v.runSpark(ctx, Statement{SQL: "DESCRIBE SCHEMA " + name[1] + "." + name[2]}); described.Error != "" {
			return described
		}
		if err := os.MkdirAll(filepath.Join(v.directory, name[1], name[2], name[3]), 0o700); err != nil {
			return Result{Error: err.Error(), State: "XX000"}
		}
		return Result{}
	}
	if paths := putPattern.FindStringSubmatch(statement.SQL); paths != nil {
		return v.presignTransfer("PUT", paths[2], paths[3], paths[1])
	}
	if paths := removePattern.FindStringSubmatch(statement.SQL); paths != nil {
		return v.presignTransfer("REMOVE", paths[1], paths[2])
	}
	statement.SQL = strings.Replace(statement.SQL, " FROM text.`/Volumes/", " FROM text.`file:"+v.directory+"/", 1)
	return v.runSpark(ctx, statement)
}

func (v *volumeServer) presignTransfer(operation, volume, file string, localFile ...string) Result {
	if _, err := os.Stat(v.directory + volume); err != nil {
		return Result{Error: "[UC_VOLUME_NOT_FOUND] Volume " + volume + " does not exist.", State: "42704"}
	}
	result := Result{IsStaging: true, Rows: make([][]*string, 1)}
	for i, cell := range append([]string{operation, v.storage.URL + volume + file, "{}"}, localFile...) {
		result.Columns = append(result.Columns, Column{[]string{"operation", "presignedUrl", "headers", "localFile"}[i], "string"})
		result.Rows[0] = append(result.Rows[0], &cell)
	}
	return result
}

func (v *volumeServer) transferFile(w http.ResponseWriter, r *http.Request) {
	content, err := io.ReadAll(r.Body)
	switch path := filepath.Join(v.directory, filepath.Clean(r.URL.Path)); {
	case err != nil:
	case r.Method == http.MethodDelete:
		err = os.RemoveAll(path)
	default:
		err = os.WriteFile(path, content, 0o600)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}
