package ner

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/redactkit/redactkit/ner/internal/marker"
)

const installHint = "run `redactkit model install`"

// The most tokens of one inference. Its memory may grow with their square. BERT
// and its kin have 512 positions but are tuned on sentences, and with all of them
// filled bert-base-NER misses over three times as many names.
const (
	longWindow     = 1024
	sentenceWindow = 128
)

// A folder is what can be known of a model without loading it.
type folder struct {
	dir, graph, revision string
	tags                 tagSet
	window               int
}

func readFolder(dir string) (*folder, error) {
	f := &folder{dir: dir}
	if dir == "" {
		return nil, errors.New("no model folder is set; install one with package ner/model, and set NERConfig.ModelDir")
	}
	graphs := []string{"model.onnx", "onnx/model.onnx", "model_quantized.onnx", "onnx/model_quantized.onnx", "model_q4.onnx", "onnx/model_q4.onnx"}
	if !marker.UsersOwn(dir) {
		m, err := marker.Read(dir)
		for name := range m.Files {
			if !marker.Has(dir, name) {
				err = fs.ErrNotExist
			}
		}
		if err != nil {
			return nil, fmt.Errorf("the model is not installed in %s; %s", dir, installHint)
		}
		f.revision, graphs = m.ModelRevision, slices.DeleteFunc(graphs, func(name string) bool { return m.Files[name] == "" })
	}
	found := slices.IndexFunc(graphs, func(name string) bool { return marker.Has(dir, name) })
	if found < 0 || !marker.Has(dir, "tokenizer.json") {
		return nil, fmt.Errorf("%s needs tokenizer.json and model.onnx (or onnx/model.onnx) beside its config.json", dir)
	}
	f.graph = filepath.Join(dir, graphs[found])
	var config struct {
		Labels    map[int]string `json:"id2label"`
		Positions int            `json:"max_position_embeddings"`
	}
	var labelMap map[string]string
	var calibration struct {
		Points map[string]struct {
			Biases map[string]float64 `json:"biases"`
		} `json:"operating_points"`
	}
	err := errors.Join(f.readJSON("config.json", &config), f.readJSON("label_map.json", &labelMap), f.readJSON("viterbi_calibration.json", &calibration))
	if err != nil {
		return nil, err
	}
	if f.tags, err = newTagSet(config.Labels, labelMap, calibration.Points["default"].Biases); err != nil {
		return nil, fmt.Errorf("the model in %s: %w", dir, err)
	}
	// Rounding down drops the two positions that RoBERTa counts but cannot use.
	if f.window = setting(config.Positions&^7, sentenceWindow, 8, longWindow); f.window <= 512 {
		f.window = min(f.window, sentenceWindow)
	}
	if f.revision == "" {
		f.revision, err = f.fingerprint()
	}
	return f, err
}

// readJSON leaves into as it is if there is no such file.
func (f *folder) readJSON(name string, into any) error {
	path := filepath.Join(f.dir, name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		if err = json.Unmarshal(data, into); err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}
	return err
}

// fingerprint hashes each file's length and both its ends, as all of a gigabyte
// would hold up the start.
func (f *folder) fingerprint() (string, error) {
	const end = 64 << 10
	hash := sha256.New()
	for _, path := range []string{filepath.Join(f.dir, "config.json"), filepath.Join(f.dir, "tokenizer.json"), f.graph, f.graph + "_data", f.graph + ".data"} {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return "", err
		}
		size, err := file.Seek(0, io.SeekEnd)
		_, _ = fmt.Fprintln(hash, size)
		_, failed := io.Copy(hash, io.MultiReader(io.NewSectionReader(file, 0, end), io.NewSectionReader(file, max(size-end, 0), end)))
		if err = cmp.Or(err, failed, file.Close()); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%s@%x", filepath.Base(f.dir), hash.Sum(nil)[:6]), nil
}
