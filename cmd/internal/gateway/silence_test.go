package gateway

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyTheProvidersSilenceEndsAStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit = time.Minute
		provider := roundTripper(func(r *http.Request) (*http.Response, error) {
			body, stream := io.Pipe()
			go func() {
				for range 5 {
					time.Sleep(limit - time.Second)
					_, _ = io.WriteString(stream, "x")
				}
				<-r.Context().Done()
				stream.CloseWithError(r.Context().Err())
			}()
			return &http.Response{Body: body}, nil
		})
		resp, err := limitSilence(provider, limit)(httptest.NewRequest(http.MethodGet, "/", nil))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = resp.Body.Close() }()
		time.Sleep(2 * limit) // a client that is slow to read
		if got, err := io.ReadAll(resp.Body); string(got) != "xxxxx" || err == nil {
			t.Errorf("read %q, %v", got, err)
		}
	})
}
