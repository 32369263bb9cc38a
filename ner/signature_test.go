package ner

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

// message spells one short field of a protocol buffer.
func message(field byte, parts ...string) string {
	body := strings.Join(parts, "")
	return string([]byte{field<<3 | 2, byte(len(body))}) + body
}

func tensorNamed(field byte, name string, element byte) string {
	return message(field, message(1, name), message(2, message(1, string([]byte{8, element}))))
}

func signatureText(file string) string {
	inputs, output, err := signatureOf(io.NewSectionReader(strings.NewReader(file), 0, int64(len(file))))
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintln(inputs, output)
}

func FuzzSignature(f *testing.F) {
	ids, logits := tensorNamed(11, "input_ids", 7), tensorNamed(12, "scores", 1)
	good := "\x08\x0a" + message(7, message(5, "weights"), tensorNamed(11, "attention_mask", 7), ids, logits, tensorNamed(12, "extra", 7))
	for file, want := range map[string]string{
		good:               "[attention_mask input_ids] scores",
		good[:len(good)-1]: "cut short",
		"version https://git-lfs.github.com/spec/v1":          "not an ONNX file",
		message(7, tensorNamed(11, "input_ids", 6), logits):   `"input_ids" is not an int64`,
		message(7, ids, tensorNamed(11, "pixels", 7), logits): `"pixels" is not`,
		message(7, ids, tensorNamed(12, "scores", 10)):        "float32",
		"": "must take input_ids",
	} {
		if f.Add(file); !strings.Contains(signatureText(file), want) {
			f.Errorf("%q: got %s, want %s", file, signatureText(file), want)
		}
	}
	f.Fuzz(func(t *testing.T, file string) {
		if got := signatureText(file); got[0] == '[' && !strings.Contains(file, "input_ids") {
			t.Errorf("accepted as %s", got)
		}
	})
}
