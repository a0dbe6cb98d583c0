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
