// This module is never published. It keeps sugarme/tokenizer out of users' module graphs.
module github.com/redactkit/redactkit/ner/internal/crosscheck

go 1.26.0

require (
	github.com/redactkit/redactkit v0.0.0
	github.com/sugarme/tokenizer v0.3.0
)

require (
	github.com/dlclark/regexp2/v2 v2.15.0 // indirect
	github.com/emirpasic/gods v1.18.1 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/mitchellh/colorstring v0.0.0-20190213212951-d06e56a500db // indirect
	github.com/patrickmn/go-cache v2.1.0+incompatible // indirect
	github.com/rivo/uniseg v0.4.7 // indirect
	github.com/schollz/progressbar/v2 v2.15.0 // indirect
	github.com/sugarme/regexpset v0.0.0-20200920021344-4d4ec8eaf93c // indirect
	golang.org/x/text v0.45.0 // indirect
	gopkg.in/yaml.v3 v3.0.1 // indirect
)

replace github.com/redactkit/redactkit => ../../..
