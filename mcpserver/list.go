package mcpserver

import (
	"context"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"clibridge/internal/images"
	"clibridge/internal/ops"
)

// toolList leaves the tools that write out of the list while every image is read-only, and tells the client when an
// edit of the configuration has changed that. The library's own announcement ignores subscriptions over stdio.
type toolList struct {
	catalog *images.Catalog

	mu sync.Mutex
	// listed is true once the client has had a list, and the others are then the state that it last heard of.
	listed, readOnly, readsData bool
	// subscriptions are the open subscriptions/listen requests that asked for changes to the list.
	subscriptions []*mcp.RequestId
}

// refresh reports whether the state has changed. A broken configuration changes nothing; the calls report it.
func (l *toolList) refresh() (changed bool) {
	summaries, err := l.catalog.Summaries()
	if err != nil {
		return false
	}
	before := [2]bool{l.readOnly, l.readsData}
	l.readOnly = !slices.ContainsFunc(summaries, func(image images.Summary) bool { return !image.ReadOnly })
	l.readsData = l.readOnly && slices.ContainsFunc(summaries, func(image images.Summary) bool { return image.ReadData })
	return [2]bool{l.readOnly, l.readsData} != before
}

func (l *toolList) filter(_ context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refresh()
	l.listed = true
	for _, operation := range tools() {
		if l.readOnly && operation.Effect != ops.Reads && !operation.OfferedReadOnly && (!l.readsData || !operation.OfferedWithData) {
			result.Tools = slices.DeleteFunc(result.Tools, func(tool mcp.Tool) bool { return tool.Name == operation.Name })
		}
	}
}

func (l *toolList) subscribe(ctx context.Context, id any, request *mcp.SubscriptionsListenRequest) {
	if !request.Params.Notifications.ToolsListChanged {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	subscription := new(mcp.NewRequestId(id))
	l.subscriptions = append(l.subscriptions, subscription)
	context.AfterFunc(ctx, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.subscriptions = slices.DeleteFunc(l.subscriptions, func(other *mcp.RequestId) bool { return other == subscription })
	})
}

func (l *toolList) announceChange(ctx context.Context, _ any, _ *mcp.CallToolRequest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.listed || !l.refresh() {
		return
	}
	announce := func(meta map[string]any) {
		notification := mcp.Notification{Method: mcp.MethodNotificationToolsListChanged, Params: mcp.NotificationParams{Meta: meta}}
		select {
		case server.ClientSessionFromContext(ctx).NotificationChannel() <- mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION, Notification: notification}:
		default: // The client has stopped reading.
		}
	}
	if !server.IsModernRequest(ctx) {
		announce(nil)
	}
	for _, subscription := range l.subscriptions {
		announce(map[string]any{mcp.MetaKeySubscriptionID: subscription.Value()})
	}
}
