rules:
{{- range .Schemas}}
  - match: {schema: "iglu:com.example/thing{{.}}/jsonschema/1-0-1"}
    to: "iglu:com.example/thing{{.}}/jsonschema/1-0-0"
    {{- with and $.Growth $.Growth.RuleKey}}
    {{.}}
    {{- end}}
    {{- if and $.Growth $.Growth.Steps}}
    fix:
      {{- range $.Growth.Steps}}
      - {{.}}
      {{- end}}
    {{- else if $.Steps}}
    fix:
      - {rename: category, to: coupon}
      - {cast: quantity}
      - {truncate: name, length: 10}
      - {clamp: position}
    {{- end}}
{{- end}}
