{{define "carried"}}{{range .Atomic}}{{if eq .Name "load_tstamp"}}now(){{else}}{{.Name}}{{end}}, {{end}}{{range .Siblings}}contexts_com_example_sibling{{.}}_1, {{end}}{{end -}}
-- The manual method: a statement for each schema, which reads the first failure, extracts each field and checks nothing.
{{- $data := print .Failure "[1].data"}}
{{range $schema := .Schemas}}
INSERT INTO atomic.events
SELECT {{template "carried" $}}
  {{- range $.Schemas}}{{if ne . $schema}} NULL,{{else}}
  [{_schema_version: '1-0-0', category: {{$data}}->>'category', coupon: {{$data}}->>'coupon', currency: {{$data}}->>'currency',
    id: ({{$data}}->>'id')::BIGINT, in_stock: ({{$data}}->>'inStock')::BOOLEAN, name: {{$data}}->>'name', "position": ({{$data}}->>'position')::INTEGER,
    price: ({{$data}}->>'price')::DOUBLE, quantity: ({{$data}}->>'quantity')::INTEGER, sku: {{$data}}->>'sku'}],{{end}}{{end}}
FROM atomic_failed.events
WHERE load_tstamp >= TIMESTAMP '{{$.Start}}' AND {{$.Failure}}[1].schema = 'iglu:com.example/thing{{.}}/jsonschema/1-0-1';
{{end}}
