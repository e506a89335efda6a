// Package pluginpb is the code generated from plugin.proto, the contract between the host and its
// plugins. Plugin authors import sdk instead.
package pluginpb

//go:generate protoc --go_out=. --go_opt=paths=source_relative plugin.proto
//go:generate protoc --go-grpc_out=. --go-grpc_opt=paths=source_relative plugin.proto
