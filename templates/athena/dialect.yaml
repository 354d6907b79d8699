extends: trino
title: Athena
max_statement_bytes: 262144
# Athena's DDL makes only timestamps without a zone, and its sessions are always in UTC.
type_names:
  VARCHAR: string
  BOOLEAN: bool
  INTEGER: int32
  BIGINT: int64
  DOUBLE: double
  DECIMAL: decimal
  DATE: date
  TIMESTAMP WITH TIME ZONE: timestamp
  TIMESTAMP: timestamp
