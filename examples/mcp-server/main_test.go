package main

func Example() {
	main()
	// Output:
	// on_call: {"team":"storage","phone":"<REDACT:PHONE:79ada855edb90454>"}
	// payroll: payroll needs the scope payroll:read, which this agent does not hold
}
