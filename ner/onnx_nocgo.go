//go:build !cgo

package ner

import "errors"

func checkBuild() error {
	return errors.New("this build has no cgo, which the NER model needs; with a C compiler installed, " +
		"run `CGO_ENABLED=1 go install github.com/redactkit/redactkit/cmd/...@latest`, " +
		"or build your own program that way")
}

func startRuntime(string) error                    { return checkBuild() }
func openGraph(string, string, int) (graph, error) { return nil, checkBuild() }
