package main

func Example() {
	main()
	// Output:
	// the provider sees: <REDACT:PERSON:…>
	// the user reads: Your best customer is 王小明.
}
