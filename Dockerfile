# The gateway. docs/releases.md says how to run it.
FROM golang:1.26-trixie AS build
WORKDIR /src
ENV GOWORK=off
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags='-s -w' -o /out/redactkit ./cmd/redactkit && mkdir -m 700 /out/home

# This base has the C and C++ libraries that SQLite and the NER model need, and root certificates.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /out/redactkit /usr/local/bin/redactkit
COPY --from=build --chown=nonroot:nonroot /out/home /data
ENV REDACTKIT_HOME=/data
VOLUME /data
EXPOSE 8788
ENTRYPOINT ["/usr/local/bin/redactkit"]
CMD ["gateway", "--listen", "0.0.0.0:8788"]
