package filesrc

// A Fence is the files that may be read. The zero Fence has none.
type Fence struct {
	// Roots are folders. A relative path is looked for in each in turn.
	Roots []string
	// Private are files and folders that stay closed, though a root holds them
	// or is one of them. A root further inside one is still open.
	Private []string
	// Encoding is that of a text with no byte-order mark: "utf-8" (the default),
	// "shift_jis", "big5", "euc-jp" or "windows-1252".
	Encoding string
}
