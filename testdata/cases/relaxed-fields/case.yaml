# Version 1-0-1 allows NULLs that 1-0-0 does not. Trino does not show whether a loader has dropped those NOT NULL constraints.
only: [trino, athena]
schemas:
  item/1-0-0: &strict
    type: object
    required: [a, b]
    properties: {a: {type: string}, b: {type: string}, c: {type: string}, tags: {type: array, items: {type: string}}}
  item/1-0-1: &relaxed
    type: object
    properties: {a: {type: string}, b: {type: string}, c: {type: string}, tags: {type: array, items: {type: [string, "null"]}}}
  item/1-0-2: *relaxed
  sibling/1-0-0: *strict
  sibling/1-0-1: *relaxed
  click/1-0-0: *strict
  click/1-0-1: *relaxed
unpublished: [item/1-0-2]
anchors:
  - &repaired {item/1-0-2: {a: a, b: b}}
events:
  - name: the loader has stored NULL in b, c and tags
    event: {click/1-0-1: {a: a}}
    entities: [{item/1-0-1: {a: a}}, {sibling/1-0-1: {a: a}}]
  - name: repaired data lacks a field that has a NULL already
    entities: [{item/1-0-2: {a: a}}]
    mended: {}
  - name: repaired data lacks a field that may be NOT NULL
    entities: [{item/1-0-2: {b: b}}]
    held: required at a
  - name: repaired data has a null item where items may be NOT NULL
    entities: [{item/1-0-2: {a: a, tags: [null]}}]
    held: required at tags[*]
  - name: copied data lacks fields that have a NULL already
    event: {click/1-0-1: {a: a}}
    entities: [{sibling/1-0-1: {a: a}}, *repaired]
    mended: {}
  - name: a copied entity lacks a field that may be NOT NULL
    entities: [{sibling/1-0-1: {b: b}}, *repaired]
    held: required at contexts_com_acme_sibling_1[*].a
  - name: a copied event lacks a field that may be NOT NULL
    event: {click/1-0-1: {b: b}}
    entities: [*repaired]
    held: required at unstruct_event_com_acme_click_1.a
