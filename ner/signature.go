package ner

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// feeds gives the value of each input that a graph may ask for, at one token.
var feeds = map[string]func(at int, id int32) int64{
	"input_ids":      func(_ int, id int32) int64 { return int64(id) },
	"attention_mask": func(int, int32) int64 { return 1 },
	"position_ids":   func(at int, _ int32) int64 { return int64(at) },
	"token_type_ids": func(int, int32) int64 { return 0 },
}

// Field numbers and element types of onnx.proto.
const (
	modelGraph    = 7
	graphInput    = 11
	graphOutput   = 12
	valueName     = 1
	valueType     = 2
	typeTensor    = 1
	tensorElement = 1

	float32Element = 1
	int64Element   = 7
)

// The wire types of protocol buffers.
const (
	wireVarint  = 0
	wireFixed64 = 1
	wireBytes   = 2
	wireFixed32 = 5
)

var errNotONNX = errors.New("it is not an ONNX file, or is cut short")

// readSignature returns the names that a session is made with. The binding can
// tell them only by loading the whole model an extra time.
func readSignature(path string) (inputs []string, output string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = file.Close() }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, "", err
	}
	return signatureOf(io.NewSectionReader(file, 0, size))
}

func signatureOf(model *io.SectionReader) (inputs []string, output string, err error) {
	p := &protoReader{}
	graph := p.first(model, modelGraph).body
	for _, f := range p.all(graph, graphInput) {
		name, element := p.value(f.body)
		if p.err == nil && (feeds[name] == nil || element != int64Element) {
			const format = "its input %q is not an int64 input_ids, attention_mask, position_ids or token_type_ids"
			return nil, "", fmt.Errorf(format, name)
		}
		inputs = append(inputs, name)
	}
	output, element := p.value(p.first(graph, graphOutput).body)
	if p.err == nil && (!slices.Contains(inputs, "input_ids") || element != float32Element) {
		p.err = errors.New("it must take input_ids, and give float32 logits as its first output")
	}
	return inputs, output, p.err
}

// A protoReader finds fields of protocol buffers, and seeks past the weights.
type protoReader struct{ err error }

type protoField struct {
	number uint64
	body   *io.SectionReader
}

func (p *protoReader) value(info *io.SectionReader) (name string, element uint64) {
	text, _ := io.ReadAll(io.LimitReader(p.first(info, valueName).body, 256)) // a name cut short is refused
	tensor := p.first(p.first(info, valueType).body, typeTensor).body
	return string(text), p.first(tensor, tensorElement).number
}

func (p *protoReader) first(message *io.SectionReader, field uint64) protoField {
	return append(p.all(message, field), protoField{body: io.NewSectionReader(message, 0, 0)})[0]
}

func (p *protoReader) all(message *io.SectionReader, field uint64) (found []protoField) {
	for at := int64(0); at < message.Size() && p.err == nil; {
		varint := func() uint64 {
			var buffer [binary.MaxVarintLen64]byte
			read, _ := message.ReadAt(buffer[:], at)
			n, size := binary.Uvarint(buffer[:read])
			at += int64(max(size, 0))
			if size <= 0 {
				p.err = errNotONNX
			}
			return n
		}
		var number, length uint64
		key := varint()
		switch key & 7 {
		case wireVarint:
			number = varint()
		case wireFixed64:
			length = 8
		case wireBytes:
			length = varint()
		case wireFixed32:
			length = 4
		default:
			p.err = errNotONNX
		}
		if length > uint64(message.Size()-at) {
			p.err = errNotONNX
		} else if key>>3 == field {
			found = append(found, protoField{number, io.NewSectionReader(message, at, int64(length))})
		}
		at += int64(length)
	}
	return found
}
