package llmproxy

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"reflect"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/rawjson"
)

// A responseError carries a Go error through a provider's SDK, as the error that ends the
// body of a refusal. An SDK would retry an error from RoundTrip itself, as a broken connection.
type responseError struct {
	failure  dialect.Failure
	cause    error
	response *http.Response
	body     []byte
}

func (e *responseError) Error() string            { return e.failure.Type + ": " + e.failure.Message }
func (e *responseError) Unwrap() error            { return e.cause }
func (e *responseError) Read([]byte) (int, error) { return 0, e }

// As makes the error that OpenAI's or Anthropic's SDK would have made of the response, so
// that [errors.As] still finds one. It knows their types by their fields, to import neither.
func (e *responseError) As(target any) bool {
	pointer := reflect.ValueOf(target).Elem()
	if pointer.Kind() != reflect.Pointer || pointer.Type().Elem().Kind() != reflect.Struct {
		return false
	}
	made := reflect.New(pointer.Type().Elem())
	decoder, ok := made.Interface().(json.Unmarshaler)
	if !ok {
		return false
	}
	response := *e.response
	response.Body = io.NopCloser(bytes.NewReader(e.body))
	for name, value := range map[string]any{
		"StatusCode": response.StatusCode, "Request": response.Request, "Response": &response,
	} {
		field := made.Elem().FieldByName(name)
		if !field.IsValid() || field.Type() != reflect.TypeOf(value) {
			return false
		}
		field.Set(reflect.ValueOf(value))
	}
	details := e.body
	if made.Elem().FieldByName("Message").IsValid() { // OpenAI's has the members of "error" as its own
		details = rawjson.Get(details, "error")
	}
	if decoder.UnmarshalJSON(details) != nil {
		return false
	}
	pointer.Set(made)
	return true
}
