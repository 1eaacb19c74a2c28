"""The pieces from which kinds build their JSON Schemas, in draft 7."""

JsonSchema = dict[str, object]


def list_schema(item: JsonSchema, fewest: int, most: int) -> JsonSchema:
    return {"type": "array", "items": item, "minItems": fewest, "maxItems": most}


def pair_schema(first: JsonSchema, second: JsonSchema) -> JsonSchema:
    return {"type": "array", "items": [first, second], "minItems": 2, "maxItems": 2}


def table_schema(properties: dict[str, JsonSchema]) -> JsonSchema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def any_schema(*options: JsonSchema) -> JsonSchema:
    return {"anyOf": list(options)}
