// Package ner finds names, addresses and other values that have no shape, with a
// named-entity recognition (NER) model that runs in this process on ONNX Runtime.
// It adds to the recogniser that package redact has built in.
//
// Install the default NER model, OpenAI's Privacy Filter, with package ner/model.
// Then give its paths to [New], the [Detector] to redact.Options, and add the
// ai_pii profile or a ner rule to the config:
//
//	cfg.NER.ModelDir, cfg.NER.Runtime = installer.Paths()
//	detector, err := ner.New(cfg.NER)
//	defer detector.Close()
//	m, err := redact.New(cfg, &redact.Options{Detector: detector})
//
// Any other Hugging Face token-classification model in ONNX form works too. Its
// folder holds config.json, tokenizer.json and model.onnx, and a label_map.json
// such as {"PER": "private_person", "ORG": ""} if its entity types are unusual.
//
// An NER model misses things, so keep the pattern rules on beside it.
//
// The package compiles without cgo, but then New always fails. A process
// loads one ONNX Runtime library, the first that is needed, and keeps it.
package ner
