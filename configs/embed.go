// Package configs embeds the configs that builtin:NAME refers to.
package configs

import "embed"

// Files holds every config of this folder under its path here.
//
//go:embed *
var Files embed.FS
