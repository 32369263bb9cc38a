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
	"path/filepath"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/redactkit/redactkit/ner/internal/marker"
)

// starting guards ONNX Runtime's one start in a process.
var starting sync.Mutex

func checkBuild() error { return nil }

func startRuntime(library string) error {
	if library == "" {
		return errors.New("no ONNX Runtime library is set; install one with package ner/model, and set NERConfig.Runtime")
	}
	// A bare name would be looked for in the system's folders.
	library, err := filepath.Abs(library)
	if err != nil || !marker.Has("", library) {
		return fmt.Errorf("ONNX Runtime is not at %s; %s, or name its library in redaction.ner.runtime", library, installHint)
	}
	starting.Lock()
	defer starting.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	ort.SetSharedLibraryPath(library)
	// Its log goes to stderr, and may quote a tensor.
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("%s is not ONNX Runtime 1.24 or later for this platform; %s: %w", library, installHint, err)
	}
	return ort.DisableTelemetry()
}

// feeds gives the value of each input that a graph may ask for, at one token.
var feeds = map[string]func(at int, id int32) int64{
	"input_ids":      func(_ int, id int32) int64 { return int64(id) },
	"attention_mask": func(int, int32) int64 { return 1 },
	"position_ids":   func(at int, _ int32) int64 { return int64(at) },
	"token_type_ids": func(int, int32) int64 { return 0 },
}

type onnxGraph struct {
	session *ort.DynamicAdvancedSession
	inputs  []string
}

func withOptions(threads int, use func(*ort.SessionOptions) error) error {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return err
	}
	err = errors.Join(options.SetIntraOpNumThreads(threads), options.SetLogSeverityLevel(ort.LoggingLevelFatal),
		options.AddSessionConfigEntry("session.force_spinning_stop", "1"))
	if err == nil {
		err = use(options)
	}
	return errors.Join(err, options.Destroy())
}

// signature loads the graph as cheaply as it can, since a session is made with the names.
func signature(path string) (inputs, outputs []ort.InputOutputInfo, err error) {
	err = withOptions(1, func(options *ort.SessionOptions) error {
		err := errors.Join(options.SetGraphOptimizationLevel(ort.GraphOptimizationLevelDisableAll), options.AddSessionConfigEntry("session.disable_prepacking", "1"))
		if err == nil {
			inputs, outputs, err = ort.GetInputOutputInfoWithOptions(path, options)
		}
		return err
	})
	return inputs, outputs, err
}

func openGraph(path string, threads int) (graph, error) {
	defer C.trim_heap()
	inputs, outputs, err := signature(path)
	if err != nil {
		return nil, err
	}
	g := &onnxGraph{}
	for _, input := range inputs {
		if feeds[input.Name] == nil || input.DataType != ort.TensorElementDataTypeInt64 {
			return nil, fmt.Errorf("its input %s is not an int64 input_ids, attention_mask, position_ids or token_type_ids", input.Name)
		}
		g.inputs = append(g.inputs, input.Name)
	}
	if !slices.Contains(g.inputs, "input_ids") || len(outputs) == 0 || outputs[0].DataType != ort.TensorElementDataTypeFloat {
		return nil, errors.New("it must take input_ids, and give float32 logits as its first output")
	}
	return g, withOptions(threads, func(options *ort.SessionOptions) (err error) {
		g.session, err = ort.NewDynamicAdvancedSession(path, g.inputs, []string{outputs[0].Name}, options)
		return err
	})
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
		row, feed := make([]int64, len(ids)), feeds[name]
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
	if err = g.session.RunWithOptions(inputs, outputs, options); !stop() {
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
