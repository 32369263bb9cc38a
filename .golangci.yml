version: "2"
run:
  build-tags: [hyperscan, soak, tmpfs]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, misspell, nolintlint, rowserrcheck, unconvert, usestdlibvars, wastedassign]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
