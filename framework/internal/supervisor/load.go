package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// mostStreams bounds what a plugin may ask for.
const mostStreams = 512

// firstInherited is the descriptor after standard input, output and error.
const firstInherited = 3

// State is what a plugin has learned.
type State struct {
	Data   assets.Blob
	Assets map[string]assets.Blob
}

// StateOf takes the state out of a plugin's reply to Fit or Train.
func StateOf(learned *pluginpb.State) State {
	state := State{Data: assets.Of(learned.Data), Assets: map[string]assets.Blob{}}
	for name, data := range learned.Assets {
		state.Assets[name] = assets.Of(data)
	}
	return state
}

// Load gives the plugin a state. It must return before Featurize or Tag is called.
func (p *Process) Load(ctx context.Context, state State) error {
	open, pack := p.client.Open, p.packOpening
	if p.Description.Revision == 0 {
		open, pack = p.client.Load, packBareState
	}
	request, err := pack(state)
	if err != nil {
		return fmt.Errorf("plugin %s: %w", p.name, err)
	}
	reply, err := p.longCall(ctx, open, request, nil)
	if err != nil {
		return err
	}
	loaded := &pluginpb.Loaded{}
	if err := proto.Unmarshal(reply, loaded); err != nil {
		return p.badReply(err)
	}
	p.batchTokens = int(loaded.BatchTokens)
	// The socket is offered until it is taken, and then serves every later state.
	p.direct = p.direct || loaded.Direct && p.dialer != nil
	p.streams = make(chan *pooledStream, min(max(loaded.Streams, 1), mostStreams))
	for range cap(p.streams) {
		p.streams <- &pooledStream{silence: watchdog{timeout: p.timeout, expired: p.freeze}}
	}
	return nil
}

// BatchTokens is the size of batch that the loaded plugin asks for, but no more than limit.
func (p *Process) BatchTokens(limit int) int { return min(cmp.Or(p.batchTokens, limit), limit) }

// packBareState is the request of revision 0, which has no room for assets.
func packBareState(state State) ([]byte, error) {
	if len(state.Assets) > 0 {
		return nil, errors.New("its state has assets, which this build of it cannot take; supply a later one")
	}
	return inline(state.Data)
}

func (p *Process) packOpening(state State) ([]byte, error) {
	data, err := p.packBlob(state.Data)
	if err != nil {
		return nil, err
	}
	opening := &pluginpb.Opening{State: data, Assets: map[string]*pluginpb.Blob{}, Threads: uint32(max(p.threads, 0))}
	if p.dialer != nil && !p.direct {
		opening.Socket = uint32(firstInherited + len(p.files))
	}
	for name, asset := range state.Assets {
		opening.Assets[name], err = p.packBlob(asset)
		if err != nil {
			return nil, err
		}
	}
	return proto.Marshal(opening)
}

// packBlob names the blob's file if the plugin was started with it, and otherwise sends its bytes.
func (p *Process) packBlob(b assets.Blob) (*pluginpb.Blob, error) {
	if i := slices.Index(p.files, b.File()); i >= 0 {
		return &pluginpb.Blob{File: inheritedName(p.files[i], i), Length: uint64(b.Size)}, nil
	}
	data, err := inline(b)
	return &pluginpb.Blob{Data: data}, err
}

func inline(b assets.Blob) ([]byte, error) {
	if b.Size > wire.MaxTransfer {
		return nil, wire.ErrTooLarge
	}
	return b.Bytes()
}
