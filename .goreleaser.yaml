# The binaries need cgo, for SQLite and ONNX Runtime. zig is the C compiler for
# Linux and Windows. Apple's SDK is not redistributable, so run this on a Mac,
# or set SKIP_DARWIN=true.
version: 2
project_name: redactkit

builds:
  - &binary
    id: redactkit
    binary: redactkit
    main: ./cmd/redactkit
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64_v1, linux_arm64_v8.0, windows_amd64_v1]
    env:
      - CGO_ENABLED=1
      - >-
        CC=zig cc -target {{ if eq .Arch "amd64" }}x86_64{{ else }}aarch64{{ end }}-{{ .Os }}-gnu{{ if eq .Os "linux" }}.2.28{{ end }}
  - <<: *binary
    id: mcp-proxy
    binary: mcp-proxy
    main: ./cmd/mcp-proxy
  - &darwin
    <<: *binary
    id: redactkit-darwin
    targets: [darwin_arm64_v8.0, darwin_amd64_v1]
    env: [CGO_ENABLED=1]
    skip: '{{ envOrDefault "SKIP_DARWIN" "false" }}'
  - <<: *darwin
    id: mcp-proxy-darwin
    binary: mcp-proxy
    main: ./cmd/mcp-proxy

archives:
  - files: [LICENSE, README.md, docs/*]
    format_overrides:
      - goos: windows
        formats: [zip]

checksum:
  name_template: checksums.txt
