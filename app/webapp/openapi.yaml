openapi: 3.0.3
info:
  title: Dragnet
  version: v1
  description: |
    Runs ModRules on an object, both given in the request. It never reads a cluster, and has no authentication.
    Another path is answered with 404, and another method with 405, each with an Error.
paths:
  /v1/dryrun:
    put:
      operationId: dryRun
      summary: Run rules on an object
      requestBody: {$ref: '#/components/requestBodies/DryRun'}
      responses: &dryRunResponses
        '200':
          description: The verdict, for a rejected object too.
          content: {application/json: {schema: {$ref: '#/components/schemas/Answer'}}}
        '400': {$ref: '#/components/responses/BadRequest'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '429': {$ref: '#/components/responses/Busy'}
        '503': {$ref: '#/components/responses/TooSlow'}
    post:
      operationId: postDryRun
      summary: The same as PUT
      requestBody: {$ref: '#/components/requestBodies/DryRun'}
      responses: *dryRunResponses
  /v1/dryrun/text:
    post:
      operationId: dryRunText
      summary: Run rules on an object, both given as YAML texts, and lint the rules
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/TextRequest'}
            example:
              resourceManifest: '{apiVersion: v1, kind: Pod, metadata: {name: web}}'
              modRules: |
                apiVersion: api.kubemod.io/v1beta1
                kind: ModRule
                metadata: {name: no-pods}
                spec:
                  type: Reject
                  match: [{select: $.kind, matchValue: Pod}]
      responses:
        '200':
          description: The verdict, for a rejected object too.
          content: {application/json: {schema: {$ref: '#/components/schemas/TextAnswer'}}}
        '400': {$ref: '#/components/responses/BadRequest'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '429': {$ref: '#/components/responses/Busy'}
        '503': {$ref: '#/components/responses/TooSlow'}
  /v1/examples:
    get:
      operationId: listExamples
      summary: The rules of the library, each with a request that it acts on
      responses:
        '200':
          description: The examples, by name.
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Example'}}}}
  /openapi.yaml:
    get:
      operationId: getOpenAPI
      summary: This document
      responses:
        '200': {description: OpenAPI 3 in YAML., content: {text/plain: {}}}
  /:
    get:
      operationId: getPlayground
      summary: The playground
      responses:
        '200': {description: The page., content: {text/html: {}}}
  /page/{file}:
    get:
      operationId: getPlaygroundFile
      summary: A file that the playground loads
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}, example: main.js}
      responses:
        '200': {description: The file., content: {text/javascript: {}, text/css: {}, image/svg+xml: {}, text/plain: {}}}
        '404':
          description: There is no such file.
          content: &error {application/json: {schema: {$ref: '#/components/schemas/Error'}}}

components:
  requestBodies:
    DryRun:
      required: true
      description: Read as JSON, whatever the Content-Type.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Request'}
          example:
            resourceManifest: {apiVersion: v1, kind: Pod, metadata: {name: web}}
            modRules:
              - metadata: {name: team}
                spec:
                  type: Patch
                  match: [{select: $.kind, matchValue: Pod}]
                  patch: [{op: add, path: /metadata/labels/team, value: shop}]

  responses:
    BadRequest:
      description: The body is not JSON, or has a wrong field, text or rule.
      content: *error
    TooLarge:
      description: The body is larger than 16 MiB, or has more than 500,000 values.
      content: *error
    Busy:
      description: No room came free within half a second.
      headers:
        Retry-After: {required: true, description: Seconds., schema: {type: integer}}
      content: *error
    TooSlow:
      description: The dry run took longer than 30 seconds.
      content: *error

  schemas:
    Manifest: {type: object, additionalProperties: true, description: A Kubernetes object.}

    Request:
      type: object
      additionalProperties: false
      required: [resourceManifest, modRules]
      properties:
        resourceManifest: {type: object, additionalProperties: true, description: 'The object; on DELETE, the stored one.'}
        modRules:
          type: array
          items: {$ref: '#/components/schemas/Manifest'}
          description: ModRules. One without a name is called rule-N, after its index.
        oldResourceManifest: {type: object, additionalProperties: true, nullable: true, description: The stored object of an UPDATE.}
        objects:
          type: array
          nullable: true
          items: {$ref: '#/components/schemas/Manifest'}
          description: What the cluster holds, such as Namespaces, Nodes and whatever lookups may find.
        operation: {$ref: '#/components/schemas/Operation'}
        namespace:
          type: string
          nullable: true
          description: |
            Makes scope real, and is the namespace of the object and the rules if they name none.
            Without it, the object and all rules count as being in dryrun-namespace.
        userInfo: {$ref: '#/components/schemas/UserInfo'}

    TextRequest:
      type: object
      additionalProperties: false
      description: A Request whose objects are texts of YAML or JSON, read as the command line reads files.
      required: [resourceManifest, modRules]
      properties:
        resourceManifest: {type: string, description: One object.}
        modRules: {type: string, description: 'At least one ModRule, each with a name.'}
        oldResourceManifest: {type: string, nullable: true, description: One object or none.}
        objects: {type: string, nullable: true, description: Any number of objects.}
        operation: {$ref: '#/components/schemas/Operation'}
        namespace: {type: string, nullable: true, default: default, description: That of the object and the rules if they name none.}
        userInfo: {$ref: '#/components/schemas/UserInfo'}

    Operation: {type: string, nullable: true, enum: [CREATE, UPDATE, DELETE, null], default: CREATE}

    UserInfo:
      type: object
      nullable: true
      additionalProperties: false
      description: Who makes the request, as in an AdmissionReview.
      properties:
        username: {type: string}
        uid: {type: string}
        groups: &strings {type: array, items: {type: string}}
        extra: {type: object, additionalProperties: *strings}

    Answer:
      type: object
      required: [patch, diff, rejections, warnings, generated, rules]
      properties:
        patch: {$ref: '#/components/schemas/Patch'}
        diff: {type: string, description: "The patch as a unified diff of the object's YAML."}
        rejections: {type: array, items: {type: string}, description: 'NS/NAME: "MESSAGE", or NS/NAME, for each rejection.'}
        warnings: {type: array, items: {type: string}, description: 'One line each, such as for a rule that failed and was skipped.'}
        generated: {type: array, items: {$ref: '#/components/schemas/Manifest'}, description: What Generate rules want for the object.}
        rules:
          type: array
          items: {$ref: '#/components/schemas/RuleTrace'}
          description: Every rule, in the order in which they ran, and then those out of scope.

    TextAnswer:
      allOf:
        - $ref: '#/components/schemas/Answer'
        - type: object
          required: [problems, ruleLines, patchedText, generatedText]
          properties:
            problems: {type: array, items: {$ref: '#/components/schemas/Problem'}, description: Warnings about the texts.}
            ruleLines: {type: object, additionalProperties: {type: integer}, description: 'The first line of each rule, by NS/NAME.'}
            patchedText: {type: string, description: 'The patched object as YAML, cut at 1 MiB. Empty without a patch.'}
            generatedText: {type: string, description: 'The generated objects as YAML documents, cut at 1 MiB.'}

    Patch:
      type: array
      description: RFC 6902.
      items:
        type: object
        required: [op, path]
        properties:
          op: {type: string, enum: [add, replace, remove]}
          path: {type: string}
          value: {nullable: true}

    RuleTrace:
      type: object
      required: [rule, type, tier, status]
      properties:
        rule: {type: string, description: NS/NAME.}
        type: {type: string, enum: [Patch, Reject, Generate, Verify]}
        tier: {type: integer}
        status:
          type: string
          enum: [OutOfScope, NoMatch, Exempt, Unchanged, Patched, Rejected, Generated, Verified, WouldPatch, WouldReject, WouldGenerate, Failed]
        reason: {type: string, description: 'Why it was out of scope, exempt or failed, or its rejection message.'}
        forEach: {$ref: '#/components/schemas/CriterionTrace'}
        criteria: {type: array, items: {$ref: '#/components/schemas/CriterionTrace'}}
        patch: {$ref: '#/components/schemas/Patch'}
        generated: {type: array, items: {$ref: '#/components/schemas/Manifest'}, description: 'What this rule wants, or would.'}
        overwrites: {type: array, items: {$ref: '#/components/schemas/Overwrite'}, description: The first 20.}

    Overwrite:
      type: object
      description: A change of an earlier rule that is lost.
      required: [rule, path]
      properties:
        rule: {type: string, description: The earlier rule.}
        path: {type: string, description: A JSON pointer.}

    CriterionTrace:
      type: object
      required: [values, count, holds]
      properties:
        select: {type: string}
        cel: {type: string}
        matchValues: {type: array, items: {type: string}, description: From matchValue or matchValues.}
        matchRegex: {type: string}
        matchFor: {type: string, enum: [All]}
        negate: {type: boolean}
        values: {type: array, items: {nullable: true}, description: The first 20 results.}
        count: {type: integer, description: The number of all results.}
        error: {type: string}
        holds: {type: boolean}
        items: {type: array, items: {type: boolean}, description: Whether it holds for each of the first items of forEach.}
        reads: {type: array, items: {$ref: '#/components/schemas/Read'}, description: The first 8.}

    Read:
      type: object
      description: An operand of a select, or a path that is missing.
      required: [path]
      properties:
        path: {type: string, description: 'Without a value, it ends at the first step that is missing.'}
        value: {nullable: true}
        hint: {type: string, description: Set if no object of the kind can have the path.}

    Problem:
      type: object
      required: [severity, field, message]
      properties:
        severity: {type: string, enum: [error, warning]}
        field: {type: string, description: The field of the request.}
        line: {type: integer, minimum: 1, description: "The line in that field's text."}
        column: {type: integer, minimum: 1}
        message: {type: string}

    Example:
      type: object
      required: [name, type, request]
      properties:
        name: {type: string}
        type: {type: string, description: The type of the rule.}
        request: {$ref: '#/components/schemas/TextRequest'}

    Error:
      type: object
      required: [error]
      properties:
        error: {type: string, description: Every fault with its place.}
        problems:
          type: array
          items: {$ref: '#/components/schemas/Problem'}
          description: From /v1/dryrun/text, the first 100 errors and 100 warnings one by one.
