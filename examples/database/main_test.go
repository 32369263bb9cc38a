package main

func Example() {
	main()
	// Output:
	// the LLM sees: {"rows":[{"id":1,"name":"<REDACT:CUSTOMER:086a103122cfcf8d>","city":"Taipei"}],"row_count":1,"truncated":false}
	// orders by token: {"rows":[{"sum_total":200}],"row_count":1,"truncated":false}
	// a way round: customers.name is masked,
	// the owner reads: 王小明 spent 200.
}
