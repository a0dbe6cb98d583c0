version: v2
clean: true
inputs:
  - directory: ../../protos
plugins:
  - local: protoc-gen-ts_proto
    out: src/generated
    opt:
      - forceLong=bigint
      - importSuffix=.js
      - enumsAsLiterals=true
      - removeEnumPrefix=true
      - stringEnums=true
      - outputJsonMethods=false
      - outputPartialMethods=false
      - outputServices=false
      # The client writes requests, reads responses, and never calls Act or GetStats. The rest would only swell its bundle.
      - outputEncodeIncludeTypes=((?<!Act|GetStats)Request|Snapshot|Tensor|Truncations|Demonstrations|Statistics)$
      - outputDecodeIncludeTypes=^(?!.*(Request|Truncations|Demonstrations|Statistics|Act|Stats))
