/* eslint-disable @typescript-eslint/no-explicit-any -- walks a third party's JSON */

const KEPT = ["type", "enum", "required", "minimum", "maximum", "maxLength", "minItems", "maxItems"];

/** The routes' operations as plain JSON Schema, without prose or examples. */
export function openapiSubset(description: any, routes: string[]) {
  const definitions: Record<string, object> = {};
  const follow = (node: any) =>
    node?.$ref
      ? node.$ref
          .split("/")
          .slice(1)
          .reduce((at: any, key: string) => at[key], description)
      : node;

  function convert(schema: any): any {
    if (schema.$ref) {
      const name = schema.$ref.split("/").at(-1);
      if (!definitions[name]) {
        // Taken before it is filled, because schemas refer to themselves.
        definitions[name] = {};
        definitions[name] = convert(follow(schema));
      }
      return { $ref: name };
    }
    const plain: any = Object.fromEntries(Object.entries(schema).filter(([key]) => KEPT.includes(key)));
    for (const key of ["oneOf", "anyOf", "allOf"]) if (schema[key]) plain[key] = schema[key].map(convert);
    if (schema.items) plain.items = convert(schema.items);
    if (schema.additionalProperties === false) plain.additionalProperties = false;
    if (schema.properties) {
      const properties = Object.entries(schema.properties).map(([name, each]) => [name, convert(each)]);
      plain.properties = Object.fromEntries(properties);
    }
    if (!schema.nullable) return plain;
    if (!plain.type || plain.oneOf || plain.anyOf || plain.allOf) return { anyOf: [plain, { type: "null" }] };
    return { ...plain, type: [plain.type, "null"], enum: plain.enum && [...new Set([...plain.enum, null])] };
  }

  function operationOf(route: string) {
    const [method, path] = route.split(" ");
    const { parameters = [], requestBody, responses } = description.paths[path][method.toLowerCase()];
    const status = Object.keys(responses).find((code) => code.startsWith("2"))!;
    const schemaOf = (node: any) => {
      const schema = follow(node)?.content?.["application/json"]?.schema;
      return schema && convert(schema);
    };
    const inQuery = parameters.map(follow).filter((each: any) => each.in === "query");
    const properties = Object.fromEntries(inQuery.map((each: any) => [each.name, convert(each.schema)]));
    const body = schemaOf(requestBody);
    return {
      status: Number(status),
      // GitHub ignores what it does not know, which would hide a misspelt name.
      query: { type: "object", properties, additionalProperties: false },
      body: body?.properties ? { ...body, additionalProperties: false } : body,
      reply: schemaOf(responses[status]),
    };
  }

  return { operations: Object.fromEntries(routes.map((route) => [route, operationOf(route)])), definitions };
}
