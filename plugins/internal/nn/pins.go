//go:build pins

package nn

// gorgonia asks for a genproto so old that it clashes with gRPC's in any module that imports nluhost.
// This import, which is never built, keeps a newer one in go.mod.
import _ "google.golang.org/genproto/protobuf/field_mask"
