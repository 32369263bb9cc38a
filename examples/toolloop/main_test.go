package main

func Example() {
	main()
	// Output:
	// LLM calls find_customer {}
	// LLM sees {"name":"<REDACT:CUSTOMER:0557807cb9721a16>","notes":"<REDACT:CUSTOMER:0557807cb9721a16> pays late"}
	// LLM calls send_invoice {"to":"<REDACT:CUSTOMER:0557807cb9721a16>"}
	// send_invoice got {"to":"Ann Lee"}
	// LLM sees {"sent":{"to":"<REDACT:CUSTOMER:0557807cb9721a16>"}}
	// LLM calls web_search {"query":"<REDACT:CUSTOMER:0557807cb9721a16>"}
	// LLM sees call to web_search denied: its arguments hold a token for CUSTOMER, and this tool may not receive hidden values. The operator can allow it with [redaction.tool_egress."web_search"] restore_args = true
}
