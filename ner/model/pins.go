package model

import "strings"

const (
	// Revision is the commit of openai/privacy-filter that is installed.
	Revision = "7ffa9a043d54d1be65afb281eddf0ffbe629385b"
	// RuntimeVersion is the release of ONNX Runtime that is installed.
	RuntimeVersion = "1.24.2"
)

const (
	defaultEndpoint = "https://huggingface.co"
	modelPath       = "/openai/privacy-filter/resolve/" + Revision + "/"
	releaseURL      = "https://github.com/microsoft/onnxruntime/releases/download/v" + RuntimeVersion + "/"
)

// A pin is a file, by its path below a URL or a folder, and what it must be.
type pin struct {
	name   string
	size   int64
	sha256 string
}

func modelPins() []pin {
	return []pin{
		{"config.json", 3039, "b2b26a4a4a000639ad30b0c264adbefe365bdb567fbd7bb27303b8c438375bd1"},
		{"tokenizer_config.json", 234, "6c14af9ce1a284d3c3c5146b26efe4cd589c68e1dd4e9d94455606ec911ba774"},
		{"viterbi_calibration.json", 372, "bbc8611ef08a55ed72d64856cbbbb9a91db8dfa881f0a92e2afbad6e4bbc775a"},
		{"onnx/model_q4.onnx", 160219, "8f7dee8b46d096f052b359375dfba5d983cc4d18c44a783bf548615c472f8dea"},
		{"tokenizer.json", 27868174, "0614fe83cadab421296e664e1f48f4261fa8fef6e03e63bb75c20f38e37d07d3"},
		{"onnx/model_q4.onnx_data", 917120144, "f30998e28c71c5374cc7e8b7de8f0f83e981592c0c2d652d2ad4928454dbb496"},
	}
}

// A release is ONNX Runtime for one platform. Its archive has no name if there is none.
type release struct {
	archive pin
	// library is its name once installed, and member its name in the archive's lib folder.
	library, member string
}

func releaseFor(platform string) release {
	r := release{library: "libonnxruntime.so", member: "libonnxruntime.so." + RuntimeVersion}
	switch system, _, _ := strings.Cut(platform, "/"); system {
	case "darwin":
		r.library = "libonnxruntime.dylib"
		r.member = "libonnxruntime." + RuntimeVersion + ".dylib"
	case "windows":
		r.library = "onnxruntime.dll"
		r.member = "onnxruntime.dll"
	}
	r.archive = map[string]pin{
		"darwin/arm64": {
			"onnxruntime-osx-arm64-1.24.2.tgz", 31604221,
			"0af4fa503e8ea285245b47ee42d0a7461b8156a81270857da0c1d4ecf858abde",
		},
		"linux/amd64": {
			"onnxruntime-linux-x64-1.24.2.tgz", 8123282,
			"43725474ba5663642e17684717946693850e2005efbd724ac72da278fead25e6",
		},
		"linux/arm64": {
			"onnxruntime-linux-aarch64-1.24.2.tgz", 7135756,
			"6715b3d19965a2a6981e78ed4ba24f17a8c30d2d26420dbed10aac7ceca0085e",
		},
		"windows/amd64": {
			"onnxruntime-win-x64-1.24.2.zip", 74075355,
			"8e3e9c826375352e29cb2614fe44f3d7a4b0ff7b8028ad7a456af9d949a7e8b0",
		},
		"windows/arm64": {
			"onnxruntime-win-arm64-1.24.2.zip", 74960464,
			"dd8180d98e5a0ead7ead99029acc80b86a8b905b9aba4cc978e388039bb5823b",
		},
	}[platform]
	return r
}
