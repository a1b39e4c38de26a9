// Package jsonschemas holds a JSON Schema for each public message, generated from its Go type.
package jsonschemas

import "embed"

//go:generate go test -run TestSchemasAreCurrent -update

// Files are the schemas, named like "event.json".
//
//go:embed *.json
var Files embed.FS
