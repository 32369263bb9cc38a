package shape

// SchemaFrame is what [RoleSchema] expands to. The names of properties pass,
// since a client must spell them to call the tool. A property called "email"
// therefore does not get its description masked.
var SchemaFrame = Frame(
	All(&Layout{Each: Schema}, "properties patternProperties $defs definitions dependentSchemas"),
	All(Schema, "items prefixItems additionalItems additionalProperties unevaluatedProperties unevaluatedItems"),
	All(Schema, "propertyNames contains anyOf oneOf allOf not if then else"),
	All(&Layout{Each: Word}, "dependentRequired"),
	All(Word, "$ref required x-mcp-header"),
	All(Number, "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems"),
	All(Number, "minProperties maxProperties uniqueItems readOnly writeOnly deprecated nullable"),
	All(Prose, "title description $comment $id pattern enum enumNames const default examples"),
	Members{
		"type":    OneOf("object array string number integer boolean null"),
		"format":  Matching(`^[a-z0-9-]{1,24}$`),
		"$schema": Matching(`^https?://json-schema\.org/[\w/#-]*$`),
	},
)
