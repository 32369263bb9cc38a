package envelope

import "sync"

// SchemaFrame is what the [Schema] role expands to. The names of properties
// pass, as a client must spell them to call the tool; so a property called
// "email" is not taken for a cue on its description.
var SchemaFrame = sync.OnceValue(func() *Layout {
	named := &Layout{Each: schema}
	return frame(
		all(named, "properties patternProperties $defs definitions dependentSchemas"),
		all(schema, "items prefixItems additionalItems additionalProperties unevaluatedProperties unevaluatedItems propertyNames contains anyOf oneOf allOf not if then else"),
		all(word, "$ref required x-mcp-header"),
		all(number, "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems minProperties maxProperties uniqueItems readOnly writeOnly deprecated nullable"),
		all(prose, "title description $comment $id pattern enum enumNames const default examples"),
		members{
			"type":    oneOf("object array string number integer boolean null"),
			"format":  shaped(`^[a-z0-9-]{1,24}$`),
			"$schema": shaped(`^https?://json-schema\.org/[\w/#-]*$`),
		},
	)
})
