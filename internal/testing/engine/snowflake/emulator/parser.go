//go:build cgo

package emulator

import (
	_ "embed"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"sync"
)

//go:embed parse.py
var parseScript string

// parser is a Python process that runs sqlglot.
type parser struct {
	mu      sync.Mutex
	process *exec.Cmd
	input   io.WriteCloser
	output  *json.Decoder
}

func startParser(python string) (*parser, error) {
	process := exec.Command(python, "-I", "-c", parseScript)
	process.Stderr = os.Stderr
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &parser{process: process, input: input, output: json.NewDecoder(output)}, process.Start()
}

// parseStatement returns the one statement in sql.
func (p *parser) parseStatement(sql string) node {
	var reply struct {
		Statements []node
		Error      string
	}
	p.mu.Lock()
	err := json.NewEncoder(p.input).Encode(sql)
	if err == nil {
		err = p.output.Decode(&reply)
	}
	p.mu.Unlock()
	switch {
	case err != nil:
		raiseError(603, "XX000", "the emulator's parser died: %v", err)
	case reply.Error != "":
		rejectStatement("syntax error: %s", reply.Error)
	case len(reply.Statements) != 1:
		raiseError(8, "0A000", "Actual statement count %d did not match the desired statement count 1.", len(reply.Statements))
	}
	reply.Statements[0].validateSyntax()
	return reply.Statements[0]
}

func (p *parser) stopProcess() error {
	p.input.Close()
	return p.process.Wait()
}
