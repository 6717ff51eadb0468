openapi: 3.0.3
info: {title: The Hotel API, version: "1"}
servers: [{url: "https://{region}.hotel.example/v1", variables: {region: {default: eu}}}]
security: [{password: []}, {token: []}]
paths:
  /stays/{stayId}:
    parameters: [{$ref: "#/components/parameters/Stay"}]
    get:
      operationId: getStay
      summary: Find a stay.
      parameters:
        - {name: withGuests, in: query, schema: {type: boolean}}
        - {name: fields, in: query, explode: false, schema: {type: array, items: {type: string}}}
        - {name: filter, in: query, schema: {type: object}}
    patch:
      operationId: stays.change
      description: "Change a stay: dates or room.\n\nMore words."
      security: [{key: []}]
      parameters:
        - {name: Idempotency-Key, in: header, schema: {type: string}}
        - {name: Hotel-Version, in: header, required: true, schema: {type: string, enum: ["2027-01"]}}
        - {name: notify, in: query, schema: {type: string, enum: ["yes", "no"], default: maybe}}
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Change"}}}
    head: {}
  /photos:
    post: {requestBody: {content: {multipart/form-data: {}}}}
    put: {requestBody: {required: true, content: {application/json: {schema: {type: array}}}}}
    get: {parameters: [{$ref: "other.yaml#/Page"}]}
    delete: {parameters: [{$ref: "#/components/parameters/Loop"}]}
  /${HOME}:
    get: {}
components:
  securitySchemes:
    password: {type: http, scheme: basic}
    token: {type: http, scheme: Bearer}
    key: {type: apiKey, in: header, name: X-Key}
  parameters:
    Stay: {name: stayId, in: path, required: true, schema: {type: integer, format: int64}}
    Loop: {$ref: "#/components/parameters/Loop"}
  schemas:
    Stay:
      required: [id, roomId]
      properties:
        id: {type: string, readOnly: true}
        roomId: {type: string, nullable: true}
    Change:
      allOf:
        - $ref: "#/components/schemas/Stay"
        - properties:
            roomId: {maxLength: 4}
            price: {type: number, minimum: 0, exclusiveMinimum: true}
            guest: {$ref: "#/components/schemas/Guest"}
    Guest:
      properties:
        name: {type: string, nullable: true}
        host: {$ref: "#/components/schemas/Guest"}
