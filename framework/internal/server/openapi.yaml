openapi: 3.0.3
info:
  title: nluhost
  version: "1"
  description: >-
    Rasa's NLU API, with a batch parse, probes and metrics added. Offsets count Unicode code points, end exclusive.
    Where the server has a token, send it in the query, as a bearer header, or as "token" in a JSON body.
    A web page of another origin may call it only if the server's --cors allows that.
security: [{}, {query: []}, {bearer: []}]
paths:
  /:
    get:
      summary: Rasa's greeting
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
  /version:
    get:
      summary: The version of Rasa's API, and of nluhost
      security: []
      responses:
        "200":
          description: The versions.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [version, minimum_compatible_version, nluhost_version]
                properties:
                  version: {type: string}
                  minimum_compatible_version: {type: string}
                  nluhost_version: {type: string}
  /status:
    get:
      summary: The loaded model
      parameters: [{$ref: "#/components/parameters/Model"}]
      responses:
        "200":
          description: A model is loaded.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [model_file, model_id, num_active_training_jobs]
                properties:
                  model_file: {type: string}
                  model_id: {type: string}
                  num_active_training_jobs: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /models:
    get:
      summary: Every model of the server; the first answers requests that name none
      responses:
        "200":
          description: The models, in the order of the command line.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [models]
                properties:
                  models: {type: array, items: {$ref: "#/components/schemas/Model"}}
        default: {$ref: "#/components/responses/Error"}
  /model/parse:
    post:
      summary: Find the intent and slots of a text
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Request"}
      responses:
        "200":
          description: The frame.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Frame"}
        default: {$ref: "#/components/responses/Error"}
  /model/parse/batch:
    post:
      summary: Parse many texts
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Context"
                - type: object
                  required: [texts]
                  properties:
                    texts:
                      type: array
                      maxItems: 1000
                      items:
                        oneOf: [{type: string}, {$ref: "#/components/schemas/Request"}]
      responses:
        "200":
          description: A frame for each text, in order. One that failed has an error.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [results]
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Frame"}}
        default: {$ref: "#/components/responses/Error"}
  /model:
    put:
      summary: Serve another file of the models folder
      description: Off unless the server has a token. If it fails, the old model goes on serving.
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [model_file]
              properties:
                model_file: {type: string}
                model: {type: string, description: Which of several models to replace.}
      responses:
        "204": {description: The model is serving.}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Unload the model
      parameters: [{$ref: "#/components/parameters/Model"}]
      description: Off unless the server has a token.
      responses:
        "204": {description: No model is loaded.}
        default: {$ref: "#/components/responses/Error"}
  /model/fallback:
    put:
      summary: Change a model's thresholds
      description: >-
        Off unless the server has a token. What is sent is laid over the model's own limits and the server's flags.
        It replaces what was last sent, so {} undoes that. It outlasts a change of model, but not the server.
      parameters: [{$ref: "#/components/parameters/Model"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Fallback"
                - {type: object, properties: {model: {type: string}}}
      responses:
        "200":
          description: The model, with the limits now in force.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        default: {$ref: "#/components/responses/Error"}
  /model/train:
    post:
      summary: Train a model with the server's config
      description: Off unless the server has a token. The model is not served until PUT /model names it.
      parameters:
        - {name: model, in: query, description: The model in whose folder to save it; by default the first., schema: {type: string}}
        - {name: save_to_default_model_directory, in: query, schema: {type: boolean, default: true}}
        - {name: force_training, in: query, description: Accepted; every request trains., schema: {type: boolean}}
      requestBody: {$ref: "#/components/requestBodies/Data"}
      responses:
        "200":
          description: The model file.
          headers:
            filename: {required: true, description: Its name in the models folder., schema: {type: string}}
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        default: {$ref: "#/components/responses/Error"}
  /model/test/intents:
    post:
      summary: Score a model, or cross-validate the server's config
      description: Off unless the server has a token.
      parameters:
        - {name: model, in: query, description: A model's name or a file of the models folder; by default the first model., schema: {type: string}}
        - {name: cross_validation_folds, in: query, schema: {type: integer, minimum: 2, maximum: 20}}
      requestBody: {$ref: "#/components/requestBodies/Data"}
      responses:
        "200":
          description: >-
            Rasa's evaluation. Entity results are keyed by extractor, and a part that does not apply is null.
            In a cross-validation every part is one flat object, whose report may be empty.
          headers:
            Nluhost-Left-Out:
              required: true
              description: How many texts are not scored because the model was trained on them. If all are, the answer is 400.
              schema: {type: integer}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [intent_evaluation, entity_evaluation, response_selection_evaluation]
                properties:
                  intent_evaluation: {type: object, nullable: true}
                  entity_evaluation: {type: object, nullable: true}
                  response_selection_evaluation: {type: object, nullable: true}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      summary: Liveness
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
  /readyz:
    get:
      summary: Readiness; 503 with no model, with a plugin that cannot start, or while stopping
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      summary: Prometheus metrics
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Error"}
  /openapi.yaml:
    get:
      summary: This file
      security: []
      responses:
        "200": {description: The file.}
  /ui:
    get:
      summary: The playground
      security: []
      responses:
        "200": {description: The page.}
components:
  securitySchemes:
    query: {type: apiKey, in: query, name: token}
    bearer: {type: http, scheme: bearer}
  parameters:
    Model:
      name: model
      in: query
      description: As "model" in the body, which wins. A request that changes one of several models must name it.
      schema: {type: string}
  requestBodies:
    Data:
      required: true
      description: Rasa YAML or JSON, a training request in JSON, or any other format that a single data file may have.
      content:
        application/x-yaml:
          schema: {type: object}
        application/json:
          schema: {type: object}
  responses:
    Text:
      description: Plain text.
      content:
        text/plain:
          schema: {type: string}
    Error:
      description: >-
        400 a bad request, 401 a missing or wrong token, 403 a route that is off or a page of another origin,
        408 a slow client, 409 no model, 413 a large body or batch, 415 a compressed body, 429 a full queue,
        500 a failed plugin, 503 not ready or out of time.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [version, status, message, reason, details, help, code]
            properties:
              version: {type: string}
              status: {type: string, enum: [failure]}
              message: {type: string}
              reason: {type: string}
              details: {type: object}
              help: {type: string, nullable: true}
              code: {type: integer}
  schemas:
    Context:
      type: object
      properties:
        allowed_intents: {type: array, nullable: true, items: {type: string}, description: "If any, only these are answered."}
        expected_slot: {type: string, nullable: true, description: 'The slot that was asked for, as "entity" or "entity:role".'}
        expected_intents: {type: array, nullable: true, items: {type: string}, description: "These are favoured; none is barred."}
        segments: {type: boolean, nullable: true, description: Also answer each request of the text apart.}
        explain: {type: boolean, nullable: true, description: Also say which words drove the intent.}
        reference_time: {type: string, nullable: true, format: date-time, description: The moment that "tomorrow" counts from.}
        timezone: {type: string, nullable: true, description: An IANA name such as Europe/Paris.}
        model: {type: string, nullable: true, description: "A loaded model's name, file name or id; by default the first."}
        message_id: {description: "A string or a number, for the log of unsure answers."}
    Request:
      allOf:
        - $ref: "#/components/schemas/Context"
        - type: object
          required: [text]
          properties:
            text: {type: string, maxLength: 10000}
    Confidence: {type: number, minimum: 0, maximum: 1}
    Fallback:
      type: object
      properties:
        threshold: {$ref: "#/components/schemas/Confidence"}
        ambiguity: {$ref: "#/components/schemas/Confidence"}
        intents: {type: object, additionalProperties: {$ref: "#/components/schemas/Confidence"}}
    Model:
      type: object
      description: With nothing loaded under a name, it has only that.
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        model_file: {type: string}
        model_id: {type: string}
        fallback: {$ref: "#/components/schemas/Fallback"}
    Intent:
      type: object
      additionalProperties: false
      required: [name, confidence]
      properties:
        name: {type: string, nullable: true}
        confidence: {$ref: "#/components/schemas/Confidence"}
    Entity:
      type: object
      additionalProperties: false
      required: [entity, start, end, value, extractor]
      properties:
        entity: {type: string}
        start: {type: integer}
        end: {type: integer}
        value: {nullable: true, description: "The text, its synonym, or a typed value."}
        role: {type: string}
        group: {type: string}
        confidence_entity: {$ref: "#/components/schemas/Confidence"}
        confidence_role: {$ref: "#/components/schemas/Confidence"}
        confidence_group: {$ref: "#/components/schemas/Confidence"}
        extractor: {type: string}
        processors: {type: array, items: {type: string}}
        text: {type: string, description: With a typed value only.}
        confidence: {$ref: "#/components/schemas/Confidence"}
        additional_info: {type: object, description: "With a typed value only, in Duckling's shape."}
    Segment:
      type: object
      description: One request of the text. All offsets count from the start of the whole text.
      additionalProperties: false
      required: [text, start, end, intent, entities, intent_ranking]
      properties:
        text: {type: string}
        start: {type: integer}
        end: {type: integer}
        intent: {$ref: "#/components/schemas/Intent"}
        entities: {type: array, items: {$ref: "#/components/schemas/Entity"}}
        intent_ranking: {type: array, maxItems: 11, items: {$ref: "#/components/schemas/Intent"}}
        response_selector: {type: object, description: With retrieval intents only.}
    Explanation:
      type: object
      additionalProperties: false
      required: [intent, words]
      properties:
        intent: {type: string, nullable: true, description: "The best guess, even where the answer is the fallback."}
        words:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [text, start, end, weight]
            properties:
              text: {type: string}
              start: {type: integer}
              end: {type: integer}
              weight: {type: number, minimum: -1, maximum: 1, description: "Its share of the evidence; below 0, against."}
    Frame:
      type: object
      additionalProperties: false
      required: [text, intent, entities, text_tokens, intent_ranking]
      properties:
        text: {type: string}
        intent: {$ref: "#/components/schemas/Intent"}
        entities: {type: array, items: {$ref: "#/components/schemas/Entity"}}
        text_tokens: {type: array, items: {type: array, minItems: 2, maxItems: 2, items: {type: integer}}}
        intent_ranking: {type: array, maxItems: 11, items: {$ref: "#/components/schemas/Intent"}}
        response_selector: {type: object, description: With retrieval intents only.}
        segments: {type: array, maxItems: 32, items: {$ref: "#/components/schemas/Segment"}}
        explanation: {$ref: "#/components/schemas/Explanation"}
        error: {type: string, description: "In a batch, why this text has no answer."}
