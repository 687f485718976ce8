package tunnel

import (
	"context"
	"strings"
	"time"

	"clibridge/internal/login"
)

// Check walks the route to address, and reports each step that works: every hop's connection, host key and login, then
// forwarding and the port. It returns the first failure. It uses the pool's logins, and leaves them open.
func (p *Pool) Check(ctx context.Context, route *Route, address string, report func(login.Step)) error {
	var walked stepLog
	err := p.use(ctx, route, login.StagePort, &walked, func(ctx context.Context, l *link) error {
		began := time.Now()
		conn, err := l.forward(ctx, address)
		hop := route.target().Name()
		// One request answers both questions: a server tries the address only if it allows forwarding.
		if err == nil || stageOf(err) == login.StagePort {
			walked.steps = append(walked.steps, login.Step{Hop: hop, Stage: login.StageForward, Detail: "allowed", Took: time.Since(began)})
		}
		if err != nil {
			return err
		}
		walked.steps = append(walked.steps, login.Step{Hop: hop, Stage: login.StagePort, Detail: address + " accepts connections", Took: time.Since(began)})
		return conn.Close()
	})
	for _, step := range walked.steps {
		report(step)
	}
	return err
}

const alreadyOpen = " (already open)"

// stepLog collects the steps of one walk along a route. A nil stepLog collects nothing.
type stepLog struct{ steps []login.Step }

func (s *stepLog) reset() {
	if s != nil {
		s.steps = nil
	}
}

// follow adds the steps of a and of the attempts before it, under the names that this route has for the hops.
func (s *stepLog) follow(h *login.Hop, a *attempt, began time.Time) {
	if s == nil || a == nil {
		return
	}
	s.follow(h.Previous, a.previous.Load(), began)
	for _, step := range a.Steps() {
		if step.Hop == a.Hop.Name() { // A holder's steps cover the earlier hops too.
			step.Hop = h.Name()
		}
		if step.Stage == login.StageLogin && a.endedBefore(began) && !strings.HasSuffix(step.Detail, alreadyOpen) {
			step.Detail += alreadyOpen
		}
		s.steps = append(s.steps, step)
	}
}
