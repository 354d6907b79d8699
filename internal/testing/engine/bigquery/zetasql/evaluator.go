// Package zetasql runs ZetaSQL's reference evaluator, Google's open-source implementation of BigQuery's SQL.
// It is a stateless gRPC server: each call carries its own tables and rows.
package zetasql

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/bufbuild/protocompile"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/emptypb"
)

// Program is the evaluator's file name in its directory.
const Program = "remote_server.so"

// ErrBroken means that the evaluator crashed or was sent too much. It is no verdict on the SQL.
var ErrBroken = errors.New("the ZetaSQL evaluator failed")

// Evaluator is one server process.
type Evaluator struct {
	process    *exec.Cmd
	stdinPipe  io.Closer
	connection *grpc.ClientConn
	service    protoreflect.ServiceDescriptor
}

// untilInputEnds runs a program until its parent closes the pipe, so that a crashed test leaves no server behind.
const untilInputEnds = `"$@" & read -r _; kill -9 $!; wait`

// StartServer runs the evaluator that is installed in dir, on loopback.
func StartServer(ctx context.Context, dir string) (*Evaluator, error) {
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(
		&protocompile.SourceResolver{ImportPaths: []string{filepath.Join(dir, "protos")}})}
	files, err := compiler.Compile(ctx, "local_service.proto")
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	listener.Close()

	e := &Evaluator{service: files[0].Services().Get(0)}
	const poll = 20 * time.Millisecond
	e.connection, err = grpc.NewClient("passthrough:///"+address.String(), grpc.WithNoProxy(),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.Config{BaseDelay: poll, MaxDelay: poll}, MinConnectTimeout: time.Minute}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(1<<30)))
	if err != nil {
		return nil, err
	}
	e.process = exec.Command("sh", "-c", untilInputEnds, "sh", filepath.Join(dir, Program), address.IP.String(), fmt.Sprint(address.Port))
	if e.stdinPipe, err = e.process.StdinPipe(); err == nil {
		err = e.process.Start()
	}
	if err != nil {
		return nil, errors.Join(err, e.connection.Close())
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if _, err := e.CallMethod(ctx, "GetAnalyzerOptions", nil, grpc.WaitForReady(true)); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// CallMethod invokes a method of local_service.proto. An error other than ErrBroken is the evaluator's verdict.
func (e *Evaluator) CallMethod(ctx context.Context, name string, request Message, options ...grpc.CallOption) (Node, error) {
	method := e.service.Methods().ByName(protoreflect.Name(name))
	// An empty message carries the bytes both ways, as its unknown fields.
	var in, out proto.Message = &emptypb.Empty{}, &emptypb.Empty{}
	in.ProtoReflect().SetUnknown(request.encodeFields(method.Input()))
	err := e.connection.Invoke(ctx, fmt.Sprintf("/%s/%s", e.service.FullName(), name), in, out, options...)
	switch status.Code(err) {
	case codes.OK:
		return Node{kind: method.Output(), bytes: out.ProtoReflect().GetUnknown()}, nil
	case codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.ResourceExhausted, codes.Internal:
		return Node{}, fmt.Errorf("%w: %w", ErrBroken, err)
	default:
		return Node{}, errors.New(status.Convert(err).Message())
	}
}

// Close stops the process.
func (e *Evaluator) Close() error {
	return errors.Join(e.connection.Close(), e.stdinPipe.Close(), e.process.Wait())
}
