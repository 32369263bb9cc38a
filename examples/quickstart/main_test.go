package main

func Example() {
	main()
	// Output:
	// tool returned: {"customer_name":"林雅婷","email":"mei@example.com","card":4111111111111111,"total":1.10}
	// LLM saw:       {"customer_name":"<REDACT:PERSON:e1652646019479fd>","email":"<REDACT:EMAIL:507baec521ae1373>","card":"<REDACT:CREDIT_CARD:c0f8e5d73b538a6e>","total":1.10}
	// LLM replied:   I wrote to <REDACT:PERSON:e1652646019479fd> at <REDACT:EMAIL:507baec521ae1373>.
	// owner reads:   I wrote to 林雅婷 at mei@example.com.
}
