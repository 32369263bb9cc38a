package gateway

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

func newMetrics() *metrics {
	m := &metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "redactkit_gateway_requests_total",
			Help: "Requests, by route and status.",
		}, []string{"route", "code"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "redactkit_gateway_first_byte_seconds",
			Help:    "Time until the response's header: masking, and the provider's first answer.",
			Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
		}, []string{"route"}),
	}
	m.registry.MustRegister(m.requests, m.seconds)
	return m
}

// measure counts a handler's requests. The route must be a pattern and never a path, which is the client's text.
func (m *metrics) measure(route string, handler http.Handler) http.Handler {
	labels := prometheus.Labels{"route": route}
	timed := promhttp.InstrumentHandlerTimeToWriteHeader(m.seconds.MustCurryWith(labels), handler)
	return promhttp.InstrumentHandlerCounter(m.requests.MustCurryWith(labels), timed)
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// methodLabel keeps a client from making up labels.
func methodLabel(method string) string {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodPost, http.MethodDelete:
		return method
	}
	return "OTHER"
}
