//go:build cgo

package ner

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
static void trim_heap(void) { malloc_trim(0); }
#else
static void trim_heap(void) {}
#endif
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// starting guards ONNX Runtime's one start in a process.
var starting sync.Mutex

func checkBuild() error { return nil }

func startRuntime(library string) error {
	starting.Lock()
	defer starting.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	ort.SetSharedLibraryPath(library)
	// Its log goes to stderr, and may quote a tensor.
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		const format = "%s is not ONNX Runtime 1.24 or later for this platform; %s: %w"
		return fmt.Errorf(format, library, installHint, err)
	}
	return ort.DisableTelemetry()
}

type onnxGraph struct {
	session *ort.DynamicAdvancedSession
	inputs  []string
}

func openGraph(library, path string, threads int) (graph, error) {
	if err := startRuntime(library); err != nil {
		return nil, err
	}
	inputs, output, err := readSignature(path)
	if err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer C.trim_heap()
	defer func() { _ = options.Destroy() }() // it cannot fail
	err = errors.Join(options.SetIntraOpNumThreads(threads), options.SetLogSeverityLevel(ort.LoggingLevelFatal),
		options.AddSessionConfigEntry("session.force_spinning_stop", "1"))
	if err != nil {
		return nil, err
	}
	session, err := ort.NewDynamicAdvancedSession(path, inputs, []string{output}, options)
	return &onnxGraph{session, inputs}, err
}

func (g *onnxGraph) run(ctx context.Context, ids []int32) ([]float32, error) {
	var inputs []ort.Value
	outputs := []ort.Value{nil}
	defer func() {
		for _, value := range append(inputs, outputs...) {
			if value != nil {
				_ = value.Destroy() // it cannot fail
			}
		}
	}()
	for _, name := range g.inputs {
		row := make([]int64, len(ids))
		feed := feeds[name]
		for at, id := range ids {
			row[at] = feed(at, id)
		}
		tensor, err := ort.NewTensor(ort.NewShape(1, int64(len(ids))), row)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, tensor)
	}
	options, err := ort.NewRunOptions()
	if err != nil {
		return nil, err
	}
	terminated := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { terminated <- options.Terminate() })
	err = g.session.RunWithOptions(inputs, outputs, options)
	if !stop() {
		err = errors.Join(err, <-terminated)
	}
	if err = errors.Join(err, options.Destroy()); err != nil {
		outputs = nil // the binding may have left a nil tensor there
		return nil, err
	}
	logits, ok := outputs[0].(*ort.Tensor[float32])
	if !ok {
		return nil, errors.New("the output is no float32 tensor")
	}
	return slices.Clone(logits.GetData()), nil
}

// close also asks glibc to give back what was freed, which it would otherwise keep.
func (g *onnxGraph) close() {
	_ = g.session.Destroy() // it cannot fail
	C.trim_heap()
}
