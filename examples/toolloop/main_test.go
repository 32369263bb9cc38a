package main

func Example() {
	main()
	// Output:
	// model calls find_customer {}
	// model sees {"name":"<REDACT:CUSTOMER:0557807cb9721a16>","notes":"<REDACT:CUSTOMER:0557807cb9721a16> pays late"}
	// model calls send_invoice {"to":"<REDACT:CUSTOMER:0557807cb9721a16>"}
	// send_invoice got {"to":"Ann Lee"}
	// model sees {"sent":{"to":"<REDACT:CUSTOMER:0557807cb9721a16>"}}
	// model calls web_search {"query":"<REDACT:CUSTOMER:0557807cb9721a16>"}
	// model sees call to web_search denied: its arguments hold a token for CUSTOMER, and this tool may not receive hidden values. The operator can allow it with [redaction.tool_egress."web_search"] restore_args = true
}
