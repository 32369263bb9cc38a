package main

func Example() {
	main()
	// Output:
	// sales-lead calls overdue_customer {}
	//   {"name":"<REDACT:CUSTOMER:086a103122cfcf8d>"}
	// sales-lead calls send_to_agent {"agent_id":"clerk","prompt":"Find the balance of <REDACT:CUSTOMER:086a103122cfcf8d>"}
	//   {"queued":true}
	// stock-lead calls send_to_agent {"agent_id":"clerk","prompt":"Find the balance of <REDACT:CUSTOMER:086a103122cfcf8d>"}
	//   denied (different_department): stock-lead may not give work to clerk: neither is above the other, they are not a pair in [delegation] allow, and they are in different departments
	// clerk calls find_customer {"name":"<REDACT:CUSTOMER:086a103122cfcf8d>"}
	//   {"name":"<REDACT:CUSTOMER:086a103122cfcf8d>","owes":1200}
	// sales-lead reads: <REDACT:CUSTOMER:086a103122cfcf8d> owes 1200.
	// alice reads: 王小明 owes 1200.
}
