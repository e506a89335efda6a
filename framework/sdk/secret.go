package sdk

import (
	"context"
	"crypto/subtle"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/nluhost/nluhost/framework/internal/wire"
)

// requireSecret refuses every call that does not carry the host's secret. A host of the first release has none.
func requireSecret(secret string) []grpc.ServerOption {
	check := func(ctx context.Context) error {
		given := strings.Join(metadata.ValueFromIncomingContext(ctx, wire.SecretKey), "")
		if subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 0 {
			return status.Error(codes.Unauthenticated, "only the host that started this plugin may call it")
		}
		return nil
	}
	unary := func(ctx context.Context, in any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		if err := check(ctx); err != nil {
			return nil, err
		}
		return next(ctx, in)
	}
	streaming := func(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
		if err := check(stream.Context()); err != nil {
			return err
		}
		return next(service, stream)
	}
	return []grpc.ServerOption{grpc.UnaryInterceptor(unary), grpc.StreamInterceptor(streaming)}
}
