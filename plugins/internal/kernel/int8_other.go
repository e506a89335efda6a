//go:build noasm || !(amd64 || arm64)

package kernel

func int8LevelFor(string) *int8Level { return &portableInt8 }

func activationsFor(string) *activationLevel { return &portableActivations }
