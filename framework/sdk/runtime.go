package sdk

// Runtime is what the host gives a plugin beside its state. Embed it in the plugin's struct, and it is
// filled in before Load is called. In Fit, Train and Discover it has only Threads.
type Runtime struct {
	// Threads is how many cores the plugin may keep busy. Answers must not depend on it.
	Threads int
	// Assets are those that Fit or Train returned. They are mapped, not copied, and last as long as
	// the process. Like a state, they may come from a stranger's model file.
	Assets map[string][]byte
}

func (r *Runtime) setRuntime(given Runtime) { *r = given }

func giveRuntime(instance any, given Runtime) {
	if embedder, ok := instance.(interface{ setRuntime(Runtime) }); ok {
		embedder.setRuntime(given)
	}
}

// BatchSizer may be implemented by a featurizer or a tagger that is slow for each token, so that a
// short request does not wait long for the batch before it.
type BatchSizer interface {
	// BatchTokens is about how many tokens a batch should have at most. It is called after Load.
	// An utterance is never cut, so the last of a batch may take it past that.
	BatchTokens() int
}
