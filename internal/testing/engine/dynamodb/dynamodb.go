// Package dynamodb runs dynalite, an in-memory DynamoDB, on the loopback interface.
package dynamodb

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/snowmend/snowmend/internal/testing/engine"
)

// The server picks its own port, and ends with its input so that a killed test leaves nothing running.
const program = `
const server = require(process.argv[1])({createTableMs: 0})
server.listen(0, '127.0.0.1', () => console.log(server.address().port))
process.stdin.on('end', () => process.exit()).resume()
`

// Server is a running dynalite.
type Server struct {
	URL     string
	process *exec.Cmd
	input   io.Closer
}

// StartServer returns once the server listens.
func StartServer() (*Server, error) {
	module := filepath.Join(engine.GetDirectory("dynamodb"), "node_modules", "dynalite")
	if _, err := os.Stat(module); err != nil {
		return nil, fmt.Errorf("dynalite: %w", engine.ErrNotInstalled)
	}
	process := exec.Command("node", "-e", program, module)
	process.Stderr = os.Stderr
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, fmt.Errorf("starting dynalite: %w", err)
	}
	server := &Server{process: process, input: input}
	port, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("dynalite ended before it listened: %w", server.Close())
	}
	server.URL = "http://127.0.0.1:" + strings.TrimSpace(port)
	return server, nil
}

// Close stops the server.
func (s *Server) Close() error {
	_ = s.input.Close() // Wait reports the process's error
	return s.process.Wait()
}
