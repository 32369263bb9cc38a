package dialect

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/redactkit/redactkit/internal/rawjson"
)

const awsContentType = "application/vnd.amazon.eventstream"

// awsEvents is AWS's binary framing. A frame is its own length, its headers' length, a
// CRC-32 of those, the headers, the payload, and a CRC-32 of all before it.
var awsEvents = &framing{
	contentType: awsContentType,
	newCodec:    func(body io.Reader, limit int) codec { return awsCodec{body, limit} },
}

const (
	preludeBytes  = 12
	checksumBytes = 4
)

var errBadFrame = errors.New("a frame of the event stream is damaged or too large")

type awsCodec struct {
	body  io.Reader
	limit int
}

func (c awsCodec) next() (event, error) {
	prelude := make([]byte, preludeBytes)
	if _, err := io.ReadFull(c.body, prelude); err != nil {
		return event{}, err
	}
	size := int64(binary.BigEndian.Uint32(prelude))
	headersEnd := preludeBytes + int64(binary.BigEndian.Uint32(prelude[4:]))
	if !endsWithChecksum(prelude) || size > int64(c.limit) || headersEnd+checksumBytes > size {
		return event{}, errBadFrame
	}
	frame := append(prelude, make([]byte, size-preludeBytes)...)
	_, err := io.ReadFull(c.body, frame[preludeBytes:])
	if errors.Is(err, io.EOF) {
		return event{}, io.ErrUnexpectedEOF
	}
	if err != nil {
		return event{}, err
	}
	if !endsWithChecksum(frame) {
		return event{}, errBadFrame
	}
	headers := frame[preludeBytes:headersEnd]
	return event{name: awsEventType(headers), data: frame[headersEnd : size-checksumBytes], rest: headers}, nil
}

func endsWithChecksum(data []byte) bool {
	end := len(data) - checksumBytes
	return crc32.ChecksumIEEE(data[:end]) == binary.BigEndian.Uint32(data[end:])
}

func (awsCodec) write(out *bytes.Buffer, e event) {
	headers := e.rest
	if headers == nil {
		headers = awsHeaders("event", ":event-type", e.name)
	}
	frame := binary.BigEndian.AppendUint32(nil, uint32(preludeBytes+len(headers)+len(e.data)+checksumBytes))
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(headers)))
	frame = binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))
	frame = append(append(frame, headers...), e.data...)
	out.Write(binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame)))
}

func (awsCodec) end(*bytes.Buffer) {}

// A header is a name after its 1-byte length, the type of its value, and the value.
// A string's type is 7, and it follows its 2-byte length.
func appendAWSName(headers []byte, name string) []byte {
	return append(append(append(headers, byte(len(name))), name...), 7)
}

func awsHeaders(messageType, nameHeader, name string) []byte {
	var headers []byte
	for _, header := range [][2]string{
		{nameHeader, name}, {":content-type", "application/json"}, {":message-type", messageType},
	} {
		headers = binary.BigEndian.AppendUint16(appendAWSName(headers, header[0]), uint16(len(header[1])))
		headers = append(headers, header[1]...)
	}
	return headers
}

// awsEventType returns "" for an exception.
func awsEventType(headers []byte) string {
	_, value, _ := bytes.Cut(headers, appendAWSName(nil, ":event-type"))
	if len(value) < 2 {
		return ""
	}
	return string(value[2:min(2+int(binary.BigEndian.Uint16(value)), len(value))])
}

// awsChunks is awsEvents in which each "chunk" holds one of a vendor's own events, in base64.
var awsChunks = &framing{
	contentType: awsContentType,
	newCodec:    func(body io.Reader, limit int) codec { return chunkCodec{awsCodec{body, limit}} },
}

type chunkCodec struct{ awsCodec }

func (c chunkCodec) next() (event, error) {
	e, err := c.awsCodec.next()
	if err == nil && e.name == "chunk" {
		e.data, err = base64.StdEncoding.DecodeString(textAt(e.data, "bytes"))
	}
	return e, err
}

func (c chunkCodec) write(out *bytes.Buffer, e event) {
	if e.name == "chunk" {
		e.data = rawjson.Object{{Key: "bytes", Value: rawjson.Quote(base64.StdEncoding.EncodeToString(e.data))}}.Bytes()
	}
	c.awsCodec.write(out, e)
}
