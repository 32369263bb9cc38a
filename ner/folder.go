package ner

import (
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
	if dir == "" {
		return nil, errors.New("no model folder is set; install one with package ner/model, and set NERConfig.ModelDir")
	}
	f := &folder{dir: dir}
	if err := f.findGraph(); err != nil {
		return nil, err
	}
	if err := f.readSettings(); err != nil {
		return nil, err
	}
	if f.revision == "" {
		fingerprint, err := f.fingerprint()
		if err != nil {
			return nil, err
		}
		f.revision = fingerprint
	}
	return f, nil
}

// findGraph sets the graph's path, and the revision of a model that the installer put there.
func (f *folder) findGraph() error {
	graphs := []string{
		"model.onnx", "onnx/model.onnx",
		"model_quantized.onnx", "onnx/model_quantized.onnx",
		"model_q4.onnx", "onnx/model_q4.onnx",
	}
	if !marker.UsersOwn(f.dir) {
		notInstalled := fmt.Errorf("the NER model is not installed in %s; %s", f.dir, installHint)
		m, err := marker.Read(f.dir)
		if err != nil {
			return notInstalled
		}
		for name := range m.Files {
			if !marker.Has(f.dir, name) {
				return notInstalled
			}
		}
		f.revision = m.ModelRevision
		graphs = slices.DeleteFunc(graphs, func(name string) bool { return m.Files[name] == "" })
	}
	found := slices.IndexFunc(graphs, func(name string) bool { return marker.Has(f.dir, name) })
	if found < 0 || !marker.Has(f.dir, "tokenizer.json") {
		return fmt.Errorf("%s needs tokenizer.json and model.onnx (or onnx/model.onnx) beside its config.json", f.dir)
	}
	f.graph = filepath.Join(f.dir, graphs[found])
	return nil
}

// readSettings sets the tags and the window.
func (f *folder) readSettings() error {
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
	err := errors.Join(
		f.readJSON("config.json", &config),
		f.readJSON("label_map.json", &labelMap),
		f.readJSON("viterbi_calibration.json", &calibration),
	)
	if err != nil {
		return err
	}
	f.tags, err = newTagSet(config.Labels, labelMap, calibration.Points["default"].Biases)
	if err != nil {
		return fmt.Errorf("the NER model in %s: %w", f.dir, err)
	}
	// Rounding down drops the two positions that RoBERTa counts but cannot use.
	f.window = setting(config.Positions&^7, sentenceWindow, 8, longWindow)
	if f.window <= 512 {
		f.window = min(f.window, sentenceWindow)
	}
	return nil
}

// readJSON leaves into as it is if there is no such file.
func (f *folder) readJSON(name string, into any) error {
	path := filepath.Join(f.dir, name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// fingerprint hashes each file's length and both its ends, as all of a gigabyte
// would hold up the start.
func (f *folder) fingerprint() (string, error) {
	paths := []string{
		filepath.Join(f.dir, "config.json"), filepath.Join(f.dir, "tokenizer.json"),
		f.graph, f.graph + "_data", f.graph + ".data",
	}
	hash := sha256.New()
	for _, path := range paths {
		if err := copyEnds(hash, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return fmt.Sprintf("%s@%x", filepath.Base(f.dir), hash.Sum(nil)[:6]), nil
}

// copyEnds writes a file's length, its start and its end.
func copyEnds(to io.Writer, path string) error {
	const length = 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(to, size); err != nil {
		return err
	}
	start := io.NewSectionReader(file, 0, length)
	end := io.NewSectionReader(file, max(size-length, 0), length)
	_, err = io.Copy(to, io.MultiReader(start, end))
	return err
}
