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
      summary: Run rules on objects, both given as YAML texts, and lint the rules
      requestBody: &texts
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
  /v1/complete:
    post:
      operationId: complete
      summary: What may be typed at the end of modRules
      requestBody: *texts
      responses:
        '200':
          description: The options, which may be none.
          content: {application/json: {schema: {$ref: '#/components/schemas/Completions'}}}
        '400': {$ref: '#/components/responses/BadRequest'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '429': {$ref: '#/components/responses/Busy'}
        '503': {$ref: '#/components/responses/TooSlow'}
  /v1/convert:
    post:
      operationId: convert
      summary: Turn the Kyverno, Gatekeeper and Kubernetes policies in modRules into ModRules
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/TextRequest'}
            example:
              resourceManifest: ''
              modRules: |
                apiVersion: kyverno.io/v1
                kind: ClusterPolicy
                metadata: {name: team}
                spec:
                  rules:
                    - name: label
                      match: {any: [{resources: {kinds: [Service]}}]}
                      mutate: {patchStrategicMerge: {metadata: {labels: {team: shop}}}}
      responses:
        '200':
          description: At least one policy was converted.
          content: {application/json: {schema: {$ref: '#/components/schemas/Conversion'}}}
        '400': {$ref: '#/components/responses/BadRequest'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '429': {$ref: '#/components/responses/Busy'}
        '503': {$ref: '#/components/responses/TooSlow'}
  /v1/examples:
    get:
      operationId: listExamples
      summary: The lessons and the rules of the library, each with a request that it acts on
      responses:
        '200':
          description: 'The lessons in their order, then the library by name.'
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
  /docs/{file}:
    get:
      operationId: getManualPage
      summary: A page of the manual
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}, example: modrule.md}
      responses:
        '200': {description: The page., content: {text/html: {}}}
        '404': {description: There is no such page., content: *error}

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
        resourceManifest: {type: string, description: At least one object.}
        modRules: {type: string, description: 'At least one ModRule, each with a name.'}
        oldResourceManifest: {type: string, nullable: true, description: The stored objects of an UPDATE.}
        objects: {type: string, nullable: true, description: Any number of objects.}
        selected:
          type: integer
          nullable: true
          description: The index of the object to answer about. The default is the first that is rejected, or else the first.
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
        restored: {$ref: '#/components/schemas/Change'}

    TextAnswer:
      allOf:
        - $ref: '#/components/schemas/Answer'
        - type: object
          required: [verdicts, selected, problems, ruleLines, patchedText, generatedText]
          properties:
            verdicts: {type: array, items: {$ref: '#/components/schemas/Verdict'}, description: One for each object.}
            selected: {type: integer, description: The index of the object that the other fields are about.}
            problems: {type: array, items: {$ref: '#/components/schemas/Problem'}, description: Warnings about the texts.}
            ruleLines: {type: object, additionalProperties: {type: integer}, description: 'The first line of each rule, by NS/NAME.'}
            patchedText: {type: string, description: 'The patched object as YAML, cut at 1 MiB. Empty without a patch.'}
            generatedText: {type: string, description: 'The generated objects as YAML documents, cut at 1 MiB.'}

    Verdict:
      type: object
      description: What became of an object, as counts.
      required: [object, line, rejections, changes, generated, warnings]
      properties:
        object: {type: string, description: 'Its kind and name, as in Pod shop/web.'}
        line: {type: integer, minimum: 1}
        rejections: {type: integer}
        changes: {type: integer}
        generated: {type: integer}
        warnings: {type: integer}

    Change:
      type: object
      description: A change that a guard held back, or that gave frozen fields their stored values.
      required: [reason, patch]
      properties:
        reason: {type: string}
        patch: {$ref: '#/components/schemas/Patch'}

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
        heldBack: {type: array, items: {$ref: '#/components/schemas/Change'}, description: What it would also have changed.}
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
        fix: {type: string, enum: [convert, copyObject], description: What an editor can offer to do about it.}

    Completions:
      type: object
      required: [typed, options]
      properties:
        typed: {type: string, description: The word before the cursor. The options are not filtered by it.}
        options: {type: array, maxItems: 500, items: {$ref: '#/components/schemas/Option'}}

    Option:
      type: object
      required: [label, insert]
      properties:
        label: {type: string}
        insert: {type: string, description: 'Replaces the word. If it begins with a bracket, it replaces the dot before the word too.'}
        detail: {type: string, description: A few words.}
        info: {type: string, description: A few sentences.}
        likely: {type: boolean, description: 'The object has it, or the rule must have it.'}

    Conversion:
      type: object
      required: [modRules, policies, leftOut]
      properties:
        modRules: {type: string, description: 'The other documents of the text, and then the new rules.'}
        policies: {type: integer, description: How many the text had.}
        leftOut: {type: array, items: {type: string}, description: The reason for each that was not converted.}

    Lesson:
      type: object
      description: Backquotes mark code.
      required: [title, text, task, page]
      properties:
        title: {type: string}
        text: {type: string}
        task: {type: string, description: A change to try.}
        page: {type: string, description: The file under /docs/ that says more.}

    Example:
      type: object
      required: [name, type, request]
      properties:
        name: {type: string}
        type: {type: string, description: The type of the rule.}
        lesson: {$ref: '#/components/schemas/Lesson'}
        request: {$ref: '#/components/schemas/TextRequest'}

    Error:
      type: object
      required: [error]
      properties:
        error: {type: string, description: Every fault with its place.}
        problems:
          type: array
          items: {$ref: '#/components/schemas/Problem'}
          description: For a request with texts, the first 100 errors and 100 warnings one by one.
