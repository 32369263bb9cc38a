package httpserve

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestALoadQueuesBodiesAndRefusesRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var load Load
		limits := Limits{Requests: 3, Bytes: 40 << 20}
		var shares [3]*Share
		for i := range shares {
			shares[i], _ = load.Admit(limits)
		}
		if _, err := load.Admit(limits); !errors.Is(err, ErrBusy) || !load.IsFull(limits) {
			t.Fatal("a request past the limit got", err)
		}
		expect := func(got, want error) {
			t.Helper()
			if !errors.Is(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
		expect(shares[0].Reserve(t.Context(), 30<<20), nil)
		expect(shares[1].Reserve(t.Context(), 8<<20), ErrBusy)
		expect(shares[2].Reserve(t.Context(), 2<<20), nil)
		_, err := io.Copy(io.Discard, shares[1].Reader(t.Context(), bytes.NewReader(make([]byte, 8<<20))))
		expect(err, ErrBusy)
		time.AfterFunc(time.Second, shares[0].Release)
		expect(shares[1].Reserve(t.Context(), 8<<20), nil)
	})
}

func TestStalledClientsAreDropped(t *testing.T) {
	const stall = 500 * time.Millisecond
	ended := make(chan error, 1)
	server := httptest.NewServer(DropStalled(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := io.Copy(io.Discard, r.Body)
		if err == nil && r.URL.Path == "/slow" {
			time.Sleep(2 * stall)
			err = r.Context().Err()
		}
		for err == nil && r.URL.Path == "/endless" {
			_, err = w.Write(make([]byte, 1<<20))
		}
		ended <- err
	}), stall))
	defer server.Close()
	for request, want := range map[string]error{
		"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhalf":      os.ErrDeadlineExceeded,
		"GET /endless HTTP/1.1\r\nHost: a\r\n\r\n":                         os.ErrDeadlineExceeded,
		"POST /slow HTTP/1.1\r\nHost: a\r\nContent-Length: 5\r\n\r\nwhole": nil,
	} {
		client, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(client, request)
		if got := <-ended; !errors.Is(got, want) {
			t.Errorf("%q ended with %v, want %v", request, got, want)
		}
		_ = client.Close()
	}
}
